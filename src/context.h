/* A context, which lives as long as its handle or anything that was made from it. */
#ifndef GC_CONTEXT_H
#define GC_CONTEXT_H

#include "backend.h"
#include <pthread.h>
#include <stdatomic.h>

enum { GC_MAX_CALL_NAMES = 128 };

struct gpucoll_context {
    const gc_backend *backend;
    gc_device device;
    unsigned generation;
    atomic_size_t holders;
    _Atomic(void *) stream;
    _Atomic(uint64_t) scratch_peak;

    pthread_mutex_t lock; /* held for a whole call; guards all that follows */
    gpucoll_alloc_fn alloc;
    gpucoll_free_fn release;
    void *user;
    bool has_allocated;

    /* A fault's tag holds the number of its call, and the place of the call's name here. */
    uint64_t calls;
    const char *names[GC_MAX_CALL_NAMES];
    uint64_t *fault_words; /* in the back end's memory: for queued calls, and for one that waits */
};

void gc_context_hold(gpucoll_context *ctx);
void gc_context_drop(gpucoll_context *ctx);
/* Whether it came from the parent of a fork. */
bool gc_context_inherited(const gpucoll_context *ctx);

/* Brackets every use of the back end. */
void gc_enter(const gc_backend *backend, gc_run *run);
void gc_leave(const gc_backend *backend, gc_run *run);
/* Waits for the run's stream, even if the run has failed. */
void gc_drain(const gc_backend *backend, gc_run *run);

#endif
