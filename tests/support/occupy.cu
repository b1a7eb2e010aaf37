#include "device.h"

namespace {

__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void spin(unsigned long long duration) {
    const unsigned long long start = nanoseconds();
    while (nanoseconds() - start < duration) {
        __nanosleep(1000);
    }
}

} // namespace

void device_occupy(int blocks, unsigned milliseconds, void *stream) {
    int shared_bytes = 0;
    CUDA(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    CUDA(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    spin<<<blocks, 1024, shared_bytes, static_cast<cudaStream_t>(stream)>>>(milliseconds *
                                                                            1000000ULL);
    CUDA(cudaGetLastError());
}
