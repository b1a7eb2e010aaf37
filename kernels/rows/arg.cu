// Extremes with their places, as a reduction of rows whose cells carry the number of their term.
#include "reducer.cuh"
#include "rows.cuh"

namespace gc {

void cuda_arg_rows(gc_task *task, const gc_rows_job *job) {
    if (gc_size(job->in.type) == 8) {
        reduce_rows_by<placed_rows<uint64_t, 1, uint64_t>>(task, *job);
    } else if (job->width == 1 || job->most_terms >= UINT32_MAX) {
        reduce_rows_by<placed_rows<uint32_t, 1, uint64_t>>(task, *job);
    } else {
        reduce_rows_by<placed_rows<uint32_t, 4, uint32_t>>(task, *job);
    }
}

} // namespace gc
