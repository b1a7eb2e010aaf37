// The kernels that serve a context, and belong to no family.
#include "items.cuh"
#include "kernels.h"

namespace gc {
namespace {

__global__ void withdraw_kernel(gc_faults faults) {
    await_earlier_work();
    if (*faults.word >> GC_FAULT_BITS == faults.tag >> GC_FAULT_BITS) {
        *faults.word = 0;
    }
}

} // namespace
} // namespace gc

void gc_cuda_withdraw_faults(gc_task *task) {
    gc::launch(task, gc::withdraw_kernel, {1, 1}, task->faults);
}

void gc_cuda_respace(gc_task *task, const gc_respace_job *job) {
    gc::launch_items<gc_respace_job, gc_respace_item>(task, job);
}
