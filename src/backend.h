/* The seam between the front and a back end. The front has checked every argument, and holds the
 * context's lock, whenever it calls through it. */
#ifndef GC_BACKEND_H
#define GC_BACKEND_H

#include "core/task.h"
#include "ops/respace.h"
#include <gpucoll/detail/layout.h>

typedef enum gc_place { GC_PLACE_OURS, GC_PLACE_HOST, GC_PLACE_OTHER_GPU } gc_place;

/* A function that fails says so through gc_fail. */
typedef struct gc_backend {
    gpucoll_backend kind;
    int (*count_devices)(gc_task *task); /* only where there are GPUs to count */
    /* `device` comes with the number that was asked for. */
    void (*open)(gc_task *task, gc_device *device);
    void (*close)(gc_task *task, gc_device *device);
    /* Where an argument lies. */
    gc_place (*locate)(gc_task *task, const void *address);
    bool has_own_memory; /* and so is handed copies of the host's */
    bool needs_offsets;  /* see gc_segments */

    /* A back end that works in host memory, and has finished when it returns, has none of these. */
    void (*enter)(gc_task *task);
    void (*leave)(gc_task *task);
    gc_capture (*capture)(gc_task *task);
    void (*wait)(gc_task *task);
    /* `lease` gives a captured call scratch that lasts as long as the graph, and `end_lease` ends
     * such a call. `collect` frees the scratch of graphs that are gone, and `trim` all that is
     * idle. */
    void *(*lease)(gc_task *task, uint64_t bytes);
    void (*end_lease)(gc_task *task);
    void (*collect)(gc_task *task);
    void (*trim)(gc_task *task);
    /* Queues the clearing of the task's fault word, if that holds the task's own tag. */
    void (*withdraw_faults)(gc_task *task);
    /* `note_use` adds the work that the task has queued to a container's users. `follow` puts the
     * task's stream behind the known ones, and forgets them. `retire` takes the place of `release`
     * for a container, and does not touch the task's stream, which may have been destroyed. */
    void (*note_use)(gc_task *task, gc_users *users);
    void (*follow)(gc_task *task, gc_users *users);
    void (*retire)(gc_task *task, void *memory, uint64_t bytes, gc_users *users);

    /* Memory aligned to 256 bytes, or NULL; `bytes` is not 0. */
    void *(*acquire)(gc_task *task, uint64_t bytes, gc_purpose purpose);
    void (*release)(gc_task *task, void *memory, gc_purpose purpose);
    void (*clear)(gc_task *task, void *memory, uint64_t bytes);
    /* Between any two of the back end's memory and the host's, which do not overlap. */
    void (*transfer)(gc_task *task, void *to, const void *from, uint64_t bytes);
    /* Within the back end's memory. */
    void (*respace)(gc_task *task, const gc_respace_job *job);

    /* Optional. `bind` fills the texture fields of a view, and returns a token for `unbind`, which
     * waits for the view's readers. */
    void *(*bind)(gc_task *task, gpucoll_texture_view *view);
    void (*unbind)(gc_task *task, const gpucoll_texture_view *view, void *token);

    /* The families of operations; see ops/family.h. Only the code that uses one needs its jobs. */
    const struct gc_bitset_ops *bitset;
    const struct gc_hash_ops *hash;
    const struct gc_machine_ops *machine;
    const struct gc_move_ops *move;
    const struct gc_rows_ops *rows;
    const struct gc_runs_ops *runs;
    const struct gc_scan_ops *scan;
    const struct gc_select_ops *select;
    const struct gc_sort_ops *sort;
    const struct gc_vectors_ops *vectors;
} gc_backend;

extern const gc_backend gc_cpu_backend;
extern const gc_backend gc_cuda_backend; /* in a build with CUDA */

/* These two bracket every use of the back end. */
static inline void gc_enter(gc_task *task) {
    if (task->backend->enter) {
        task->backend->enter(task);
    }
}

static inline void gc_leave(gc_task *task) {
    if (task->backend->leave) {
        task->backend->leave(task);
    }
}

/* Waits for the task's stream, even if the task has failed. */
static inline void gc_drain(gc_task *task) {
    if (task->backend->wait) {
        task->backend->wait(task);
    }
}

/* Runs an entry of the back end, unless the task has failed. */
#define GC_TASK_DO(task, entry, ...)                                                               \
    ((task)->status ? (void)0 : (task)->backend->entry(task, __VA_ARGS__))

/* Copies to the host and waits, unless the task has failed. */
static inline void gc_read(gc_task *task, void *to, const void *from, uint64_t bytes) {
    GC_TASK_DO(task, transfer, to, from, bytes);
    if (!task->status) {
        gc_drain(task);
    }
}

#endif
