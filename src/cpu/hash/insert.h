#ifndef GC_CPU_HASH_INSERT_H
#define GC_CPU_HASH_INSERT_H

#include "core/task.h"
#include "ops/jobs/hash.h"

void gc_cpu_insert(gc_task *task, const gc_hash_job *job);

#endif
