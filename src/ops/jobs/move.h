/* The jobs that move elements: copy, zip and the scatters. */
#ifndef GC_OPS_JOBS_MOVE_H
#define GC_OPS_JOBS_MOVE_H

#include "ops/family.h"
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
    gpucoll_type type;
    const void *a;
    const void *b;
    gc_length length;
    gc_length b_length;
    gpucoll_op op;
    bool single;
    void *out;
} gc_zip_job;

/* out[indices[i]] = in[i]. An index outside `out` has the fault that gc_miss gives. `may_fail` is
 * as for a copy.
 *
 * With `collides`, the elements take several stores each and their indices may repeat, yet two must
 * not mix. A back end that `needs_winners` is then given flags that mark one element for each
 * place. */
typedef struct gc_scatter_job {
    gc_length length;
    const void *in;
    gc_array indices;
    gc_array out;
    bool may_fail;
    bool collides;
    const uint8_t *winners;
} gc_scatter_job;

/* out[indices[i]] op= in[i], in any order and with the same faults. Types have 32 or 64 bits.
 * It takes the jobs that `can_accumulate` accepts, and others go by way of `rows`. */
typedef struct gc_accumulate_job {
    gc_input in;
    gc_input indices;
    gc_length length;
    gc_array out;
    gpucoll_op op;
} gc_accumulate_job;

#define GC_MOVE_OPERATIONS(X)                                                                      \
    X(copy, gc_copy_job)                                                                           \
    X(zip, gc_zip_job)                                                                             \
    X(scatter, gc_scatter_job)                                                                     \
    X(scatter_reduce, gc_accumulate_job)

typedef struct gc_move_ops {
    GC_MOVE_OPERATIONS(GC_ENTRY)
    bool (*can_accumulate)(const gc_accumulate_job *job);
    /* Optional: whether a loop body does it better, by not writing an iterator out. */
    bool (*prefers_fusing)(const gc_accumulate_job *job);
    bool needs_winners;
} gc_move_ops;

#endif
