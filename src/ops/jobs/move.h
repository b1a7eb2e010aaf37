/* The jobs that move elements: copy, zip and the scatters. */
#ifndef GC_OPS_JOBS_MOVE_H
#define GC_OPS_JOBS_MOVE_H

#include "move/scatter.h"
#include "ops/input.h"

/* out[i] = in[i]. It may be in place, but not through a lookup. Unless it `may_fail`, it takes no
 * scratch, and so cannot run out of memory. */
typedef struct gc_copy_job {
    gc_input in;
    gc_length length;
    void *out;
    bool may_fail;
} gc_copy_job;

/* out[i] = a[i] op b[i], perhaps in place. If `single`, b[0] serves every i, and nothing happens
 * when `b_length` is 0. */
typedef struct gc_zip_job {
    gc_input a;
    const void *b;
    gc_length length;
    gc_length b_length;
    gpucoll_op op;
    bool single;
    void *out;
} gc_zip_job;

/* `scatter_reduce` has the effect of gc_scatter_reduce_item on each item. */
#define GC_MOVE_OPERATIONS(X)                                                                      \
    X(copy, gc_copy_job)                                                                           \
    X(zip, gc_zip_job)                                                                             \
    X(scatter_reduce, gc_scatter_job)
#define GC_MOVE_ITEMS(X) X(scatter, gc_scatter_job)

typedef struct gc_move_ops {
    GC_MOVE_OPERATIONS(GC_ENTRY)
    GC_MOVE_ITEMS(GC_ENTRY)
} gc_move_ops;

#endif
