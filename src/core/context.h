/* A context, which lives as long as its handle or anything that was made from it. */
#ifndef GC_CONTEXT_H
#define GC_CONTEXT_H

#include "backend.h"
#include "fault.h"
#include "memory.h"
#include <pthread.h>
#include <stdatomic.h>

enum { GC_KEPT_BODIES = 64 };

struct gpucoll_context {
    const gc_backend *backend;
    gc_device device;
    unsigned generation;
    atomic_size_t holders;
    _Atomic(void *) stream;
    _Atomic(uint64_t) scratch_peak;

    pthread_mutex_t lock; /* held for a whole call; guards all that follows */
    gc_allocator allocator;
    gc_fault_log faults;
    struct gc_body *bodies[GC_KEPT_BODIES]; /* compiled loop bodies, each from malloc */
};

/* 0 if the build lacks CUDA, or after failing the task. */
int gc_count_gpus(gc_task *task);
/* A new context with one holder, or NULL after failing the task. */
gpucoll_context *gc_context_open(gc_task *task, gpucoll_backend kind, int device);
void gc_context_hold(gpucoll_context *ctx);
void gc_context_drop(gpucoll_context *ctx);
/* Whether it came from the parent of a fork. */
bool gc_context_inherited(const gpucoll_context *ctx);

#endif
