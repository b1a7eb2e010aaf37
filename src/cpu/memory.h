/* The CPU back end's memory, as the seam asks for it. */
#ifndef GC_CPU_MEMORY_H
#define GC_CPU_MEMORY_H

#include "core/task.h"
#include "ops/respace.h"

void *gc_cpu_acquire(gc_task *task, uint64_t bytes, gc_purpose purpose);
void gc_cpu_release(gc_task *task, void *memory, gc_purpose purpose);
void gc_cpu_clear(gc_task *task, void *memory, uint64_t bytes);
void gc_cpu_transfer(gc_task *task, void *to, const void *from, uint64_t bytes);
void gc_cpu_respace(gc_task *task, const gc_respace_job *job);

#endif
