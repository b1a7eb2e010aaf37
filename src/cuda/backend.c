#include "backend.h"
#include "device.h"
#include "driver.h"
#include "graph.h"
#include "kernels.h"
#include "memory.h"
#include "stream.h"
#include "texture.h"
#include "users.h"

extern const struct gc_bitset_ops gc_cuda_bitset_ops;
extern const struct gc_hash_ops gc_cuda_hash_ops;
extern const struct gc_machine_ops gc_cuda_machine_ops;
extern const struct gc_move_ops gc_cuda_move_ops;
extern const struct gc_rows_ops gc_cuda_rows_ops;
extern const struct gc_runs_ops gc_cuda_runs_ops;
extern const struct gc_scan_ops gc_cuda_scan_ops;
extern const struct gc_select_ops gc_cuda_select_ops;
extern const struct gc_sort_ops gc_cuda_sort_ops;
extern const struct gc_vectors_ops gc_cuda_vectors_ops;

const gc_backend gc_cuda_backend = {
    .kind = GPUCOLL_BACKEND_CUDA,
    .count_devices = gc_cuda_start,
    .open = gc_cuda_open,
    .close = gc_cuda_close,
    .enter = gc_cuda_enter,
    .leave = gc_cuda_leave,
    .locate = gc_cuda_locate,
    .has_own_memory = true,
    .capture = gc_cuda_capture,
    .wait = gc_cuda_wait,
    .lease = gc_cuda_lease,
    .end_lease = gc_cuda_end_lease,
    .collect = gc_cuda_collect,
    .trim = gc_cuda_trim,
    .withdraw_faults = gc_cuda_withdraw_faults,
    .note_use = gc_cuda_note_use,
    .follow = gc_cuda_follow,
    .retire = gc_cuda_retire,
    .acquire = gc_cuda_acquire,
    .release = gc_cuda_release,
    .clear = gc_cuda_clear,
    .transfer = gc_cuda_transfer,
    .respace = gc_cuda_respace,
    .bind = gc_cuda_bind,
    .unbind = gc_cuda_unbind,
    .bitset = &gc_cuda_bitset_ops,
    .hash = &gc_cuda_hash_ops,
    .machine = &gc_cuda_machine_ops,
    .move = &gc_cuda_move_ops,
    .rows = &gc_cuda_rows_ops,
    .runs = &gc_cuda_runs_ops,
    .scan = &gc_cuda_scan_ops,
    .select = &gc_cuda_select_ops,
    .sort = &gc_cuda_sort_ops,
    .vectors = &gc_cuda_vectors_ops,
};
