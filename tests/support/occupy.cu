// Kernels that stand for a program's other work.
#include "device.h"

namespace {

__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// In pinned memory.
struct signals {
    int started, released, timed_out;
};

__global__ void spin(unsigned long long duration, volatile signals *host) {
    const unsigned long long start = nanoseconds();
    if (host && threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x) {
        host->started = 1;
    }
    while (threadIdx.x == 0 && !(host && host->released) && nanoseconds() - start < duration) {
        __nanosleep(1000);
    }
    if (host && threadIdx.x == 0 && !host->released) {
        host->timed_out = 1;
    }
    __syncthreads();
}

void launch_spin(int blocks, bool fill, unsigned milliseconds, signals *host, void *stream) {
    int shared_bytes = 0;
    CUDA(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    CUDA(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    spin<<<blocks, fill ? 1024 : 32, fill ? shared_bytes : 0, static_cast<cudaStream_t>(stream)>>>(
        milliseconds * 1000000ULL, host);
    CUDA(cudaGetLastError());
}

signals *waiter;
cudaStream_t waiter_stream;

__global__ void end_loop(cudaGraphConditionalHandle condition) {
    cudaGraphSetConditional(condition, 0);
}

} // namespace

void device_occupy(int blocks, unsigned milliseconds, void *stream) {
    launch_spin(blocks, true, milliseconds, nullptr, stream);
}

void device_start_waiter(int blocks, bool fill, unsigned milliseconds) {
    if (!waiter) {
        CUDA(cudaMallocHost(&waiter, sizeof *waiter));
        CUDA(cudaStreamCreateWithFlags(&waiter_stream, cudaStreamNonBlocking));
    }
    *waiter = {};
    launch_spin(blocks, fill, milliseconds, waiter, waiter_stream);
    while (!static_cast<volatile signals *>(waiter)->started &&
           cudaStreamQuery(waiter_stream) == cudaErrorNotReady) {
    }
}

bool device_release_waiter(void) {
    static_cast<volatile signals *>(waiter)->released = 1;
    CUDA(cudaStreamSynchronize(waiter_stream));
    return !waiter->timed_out;
}

cudaGraph_t device_loop_once(cudaGraph_t body) {
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    cudaGraphNodeParams loop = {};
    loop.type = cudaGraphNodeTypeConditional;
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    CUDA(cudaGraphCreate(&graph, 0));
    CUDA(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                          cudaGraphCondAssignDefault));
#if CUDART_VERSION >= 13000
    CUDA(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
    CUDA(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
    const cudaGraph_t inside = loop.conditional.phGraph_out[0];
    void *arguments[] = {&loop.conditional.handle};
    const cudaKernelNodeParams last = {
        reinterpret_cast<void *>(end_loop), 1, 1, 0, arguments, nullptr};
    cudaGraphNode_t copy = nullptr;
    CUDA(cudaGraphAddChildGraphNode(&copy, inside, nullptr, 0, body));
    CUDA(cudaGraphAddKernelNode(&node, inside, &copy, 1, &last));
    return graph;
}
