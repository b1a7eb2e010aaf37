/* Makes view calls in a kernel, a thread for each. */
#include "perform.h"

extern "C" const char *kernel_error(void) {
    cudaError_t error = cudaGetLastError();
    error = error == cudaSuccess ? cudaDeviceSynchronize() : error;
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

extern "C" void launch_calls(struct views v, struct view_call *calls, uint64_t count) {
    /* Not a multiple of 32, so that every block has a partly filled warp. */
    const unsigned threads = 200;
    perform_kernel<<<(unsigned)((count + threads - 1) / threads), threads>>>(v, calls, count);
}
