/* Makes the job for a body and its bindings, from a program that the context keeps or a new one. */
#ifndef GC_API_LOOP_BODIES_H
#define GC_API_LOOP_BODIES_H

#include "compiler/body.h"
#include "core/call.h"
#include "core/recipe.h"
#include "ops/jobs/machine.h"
#include <gpucoll/loop.h>

typedef struct gc_loop {
    const gpucoll_binding *bindings;
    size_t binding_count;
    const gc_body *body; /* lasts until the call ends */
    /* For each of the body's spans. */
    const gpucoll_binding *binding[GC_MAX_SPANS];
    const gc_recipe *recipe[GC_MAX_SPANS];
    gc_machine_job job;
    gc_spaced arrays[GC_MAX_PORTS];
    uint64_t uniforms[GC_MAX_UNIFORMS];
} gc_loop;

/* Fills in all of `loop` but its arrays' faults. Returns whether the call is still good. */
bool gc_open_loop(gc_call *call, const char *text, const gpucoll_binding *bindings,
                  size_t binding_count, gc_length length, gc_loop *loop);

#endif
