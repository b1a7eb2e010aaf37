/* The CPU back end's entries in the seam. */
#ifndef GC_CPU_CPU_H
#define GC_CPU_CPU_H

#include "backend.h"

void *gc_cpu_acquire(gc_run *run, uint64_t bytes, bool scratch);
void gc_cpu_release(gc_run *run, void *memory, bool scratch);
void gc_cpu_clear(gc_run *run, void *memory, uint64_t bytes);
void gc_cpu_transfer(gc_run *run, void *to, const void *from, uint64_t bytes);

#define GC_DECLARE(name, type) void gc_cpu_##name(gc_run *run, const type *job);
GC_OPERATIONS(GC_DECLARE)
GC_ITEM_OPERATIONS(GC_DECLARE)
#undef GC_DECLARE

/* gc_cpu_scatter_reduce, but without atomics wherever that is faster. */
void gc_cpu_scatter_reduce_unshared(gc_run *run, const gc_scatter_job *job);

#endif
