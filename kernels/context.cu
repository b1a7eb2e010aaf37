// The kernel that serves a context, and belongs to no family.
#include "kernels.h"
#include "launch.cuh"

namespace gc {
namespace {

__global__ void withdraw_kernel(gc_faults faults) {
    if (*faults.word >> GC_FAULT_BITS == faults.tag >> GC_FAULT_BITS) {
        *faults.word = 0;
    }
}

} // namespace
} // namespace gc

void gc_cuda_withdraw_faults(gc_task *task) {
    gc::launch(task, gc::withdraw_kernel, {1, 1}, task->faults);
}
