// Scans and reductions: out[i] = in[0] op ... op in[i], over the whole input or over each segment.
//
// Global memory is read once and written once. A warp keeps its warp tile of 2 KiB in shared
// memory, and each lane scans 64 bytes of it in registers (common/warp_tile.cuh, scanner.cuh). The
// variants differ in how a warp learns what came before it:
//
//   one_block.cuh     sums of arrays that fit one block's shared memory; warps meet at a barrier
//   scan_segments.cu  groups no longer than a warp tile, and totals of segments; no warp waits
//   many_blocks.cuh   everything else, in pipeline.cuh; blocks trade totals through global memory
//   affine.cu         recurrences, in the same pipeline
//   products.cu       products of floats, likewise
//   reduce.cu         a total alone, which needs no order among the blocks
//
// Each adds in an order that depends on positions alone, so floats repeat bit for bit. Kernels are
// compiled for each width, and once more for the sum of a plain array.
#include "items.cuh"
#include "scan.cuh"

namespace gc {

void cuda_scan(gc_task *task, const gc_scan_job *job) {
    if (gc_is_float_product(job->op, job->in.type)) {
        scan_products(task, *job);
    } else if (job->width || job->segments.offsets.type) {
        scan_segments(task, *job);
    } else {
        scan_whole(task, *job, nullptr);
    }
}

} // namespace gc

extern "C" const gc_scan_ops gc_cuda_scan_ops = {GC_SCAN_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_SCAN_ITEMS(GC_ITEM_ENTRY)};
