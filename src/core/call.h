/* The life of one public call:
 *
 *     gc_begin    locks the context
 *     gc_take_*   check each argument, and note the memory that it touches (arguments.h)
 *     gc_start    checks overlaps, and stages host memory by redirecting what gc_take_* filled in
 *     GC_DO       runs operations on the back end
 *     gc_finish   brings results back, waits if it must, frees scratch and unlocks
 *
 * The first failure sticks, and every later step but gc_finish then does nothing. A call takes all
 * its scratch before it changes anything. What gc_take_* filled in must outlive gc_finish. */
#ifndef GC_CALL_H
#define GC_CALL_H

#include "context.h"
#include "staging.h"
#include <inttypes.h>

enum { GC_MAX_CONTAINERS = 3 };

typedef struct gc_call {
    gc_task task;
    gpucoll_context *ctx; /* NULL if it could not be entered */
    uint64_t number;      /* among the calls of its context */
    unsigned lookups;
    struct {
        const gc_length *length;
        const char *name;
    } leader; /* the latest input that began a length */
    bool waits;
    bool started;
    int containers;
    gc_users *users[GC_MAX_CONTAINERS];
    gc_staging staging;
    gc_regions regions;
    gc_memory memory;
} gc_call;

/* `handle` names the argument that `ctx` came from. */
bool gc_begin(gc_call *call, const char *name, gpucoll_context *ctx, const char *handle);
bool gc_start(gc_call *call);
gpucoll_status gc_finish(gc_call *call);

static inline bool gc_ok(const gc_call *call) {
    return call->task.status == GPUCOLL_OK;
}

/* Checks an argument; see GC_TASK_REQUIRE. */
#define GC_REQUIRE(call, ...) GC_TASK_REQUIRE(&(call)->task, __VA_ARGS__)

/* Runs an entry of the back end, such as `clear` or `move->zip`, unless the call has failed. */
#define GC_DO(call, ...) GC_TASK_DO(&(call)->task, __VA_ARGS__)

/* Moves `lookups` on to the next bit of a fault, and returns whether there was one left. */
static inline bool gc_next_lookup(gc_call *call) {
    const bool has_room = (gc_fault)GC_BAD_INDEX << (call->lookups + 1) >> GC_FAULT_BITS == 0;
    call->lookups += has_room;
    return has_room;
}

/* Says what `fault` would mean in this call, for the message "`argument` phrase limit". The
 * phrase is a constant. */
void gc_explain(gc_call *call, gc_fault fault, const char *argument, const char *phrase,
                uint64_t limit);
/* The commonest causes. */
void gc_explain_indices_as(gc_call *call, gc_fault fault, const char *argument, uint64_t count);
static inline void gc_explain_indices(gc_call *call, const char *argument, uint64_t count) {
    gc_explain_indices_as(call, GC_BAD_INDEX, argument, count);
}
void gc_explain_room(gc_call *call, const char *argument, uint64_t room);
/* For an output of an index type, which may have been left out. */
void gc_explain_narrow(gc_call *call, const char *argument, gpucoll_type type);

/* Fails the call if its stream is being captured. */
bool gc_may_wait(gc_call *call);
/* gc_start, for a call that waits wherever its arguments lie. It comes after the queued calls on
 * its containers, whatever their streams. */
bool gc_start_waiting(gc_call *call);
void gc_wait(gc_call *call);

#endif
