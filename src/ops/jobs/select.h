/* The job that keeps flagged elements. It also lists bits, and appends to a vector. */
#ifndef GC_OPS_JOBS_SELECT_H
#define GC_OPS_JOBS_SELECT_H

#include "ops/family.h"
#include "ops/input.h"

/* Writes the flagged elements to `out`, from place *base (or 0) up to place `room`. Only those that
 * it writes are evaluated. `*count`, if given, gets the number flagged, and is not read, so it may
 * lie in the mailbox. Unless `quiet`, too little room is an overflow. The flags have any numeric
 * type. */
typedef struct gc_select_job {
    gc_input in;
    gc_input flags;
    gc_length length;
    gc_length room;
    const uint64_t *base;
    void *out;
    uint64_t *count;
    bool quiet;
} gc_select_job;

#define GC_SELECT_OPERATIONS(X) X(select, gc_select_job)

typedef struct gc_select_ops {
    GC_SELECT_OPERATIONS(GC_ENTRY)
} gc_select_ops;

#endif
