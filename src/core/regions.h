/* The memory that a call's arguments touch. */
#ifndef GC_CORE_REGIONS_H
#define GC_CORE_REGIONS_H

#include "ops/length.h"
#include "task.h"

typedef enum gc_role {
    GC_ROLE_READ,      /* an input's source, or a table */
    GC_ROLE_LIVE,      /* a live count */
    GC_ROLE_CONTAINER, /* a container that the call only reads */
    GC_ROLE_CHANGED,   /* a container that it changes; this and the roles below write */
    GC_ROLE_WRITTEN,   /* an output that is written in full */
    GC_ROLE_COUNTED, /* an output that is written up to the call's count, plus its extent's extra */
    GC_ROLE_UPDATED  /* an output that is written here and there */
} gc_role;

/* How many elements a length n calls for: n / per rounded up, plus `extra`, and all that
 * `times` over. */
typedef struct gc_extent {
    gc_length *length; /* NULL for the whole span */
    uint32_t per;      /* 0 counts as 1 */
    int extra;
    uint64_t times; /* likewise */
} gc_extent;

uint64_t gc_extent_count(gc_extent extent);

static inline gc_extent gc_one_each(gc_length *length) {
    return (gc_extent){.length = length};
}

typedef struct gc_region {
    const char *name;
    gc_role role;
    void *data;
    uint64_t count;
    uint32_t size;
    uint64_t stride; /* 0 if it has no gaps */
    /* If the back end can take its gaps: where it is told of them, and what there means none. */
    uint64_t *spacing;
    uint64_t no_gaps;
    gc_extent extent;
    void **user;   /* the pointer through which the back end will reach it */
    int64_t skip;  /* of a live count */
    bool in_place; /* it may coincide with another such region */
    bool posted;   /* a count that is staged in the mailbox */
    bool on_host;  /* on a GPU's context */
    void *staged;
    void *packed; /* host memory for what is staged, if it has gaps */
} gc_region;

static inline void gc_space_region(gc_region *region, uint64_t stride, uint64_t *spacing,
                                   uint64_t no_gaps) {
    region->stride = stride;
    region->spacing = spacing;
    region->no_gaps = no_gaps;
}

/* Enough for a loop body's arrays, and a live count for each of its spans. */
enum { GC_MAX_REGIONS = 96 };

typedef struct gc_regions {
    int count;
    gc_region at[GC_MAX_REGIONS + 1]; /* the last takes what a failed task adds */
} gc_regions;

/* Returns its entry in the list, or one that counts for nothing if the task has failed or the list
 * is full, which fails it. */
gc_region *gc_add_region(gc_task *task, gc_regions *regions, const char *name, gc_role role,
                         void *data, uint64_t count, uint32_t size);

/* Fails the task if what it writes overlaps anything else, other than in place. */
void gc_check_overlaps(gc_task *task, const gc_regions *regions);

#endif
