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
#include <inttypes.h>

typedef enum gc_role {
    GC_ROLE_READ,      /* an input's source, or a table */
    GC_ROLE_LIVE,      /* a live count */
    GC_ROLE_CONTAINER, /* a container that the call only reads */
    GC_ROLE_CHANGED,   /* a container that it changes; this and the roles below write */
    GC_ROLE_WRITTEN,   /* an output that is written in full */
    GC_ROLE_COUNTED,   /* an output that is written up to the call's count */
    GC_ROLE_UPDATED    /* an output that is written here and there */
} gc_role;

/* How many elements a length n calls for: n / per rounded up, plus `extra`. */
typedef struct gc_extent {
    gc_length *length; /* NULL for the whole span */
    uint32_t per;      /* 0 counts as 1 */
    int extra;
} gc_extent;

/* Memory that an argument touches. */
typedef struct gc_region {
    const char *name;
    gc_role role;
    void *data;
    uint64_t count;
    uint32_t size;
    gc_extent extent;
    void **user;   /* the pointer through which the back end will reach it */
    uint64_t skip; /* of a live count */
    bool in_place; /* it may coincide with another such region */
    bool posted;   /* a count that is staged in the mailbox */
    bool on_host;  /* on a GPU's context */
    void *staged;
} gc_region;

enum { GC_MAX_REGIONS = 40, GC_MAX_SCRATCH = 64 };

typedef struct gc_call {
    gc_run run;           /* first, so that gc_scratch can find the call */
    gpucoll_context *ctx; /* NULL if it could not be entered */
    bool waits;
    bool started;
    bool unstaged;         /* the call moves host memory itself */
    const uint64_t *count; /* how far GC_ROLE_COUNTED outputs are written */
    uint64_t *posted;      /* where the count in the mailbox belongs, if there is one */
    int regions;
    int scratches;
    gc_region region[GC_MAX_REGIONS];
    struct {
        void *memory;
        uint64_t bytes;
    } scratch[GC_MAX_SCRATCH];
} gc_call;

/* `handle` names the argument that `ctx` came from. */
bool gc_begin(gc_call *call, const char *name, gpucoll_context *ctx, const char *handle);
bool gc_start(gc_call *call);
gpucoll_status gc_finish(gc_call *call);

static inline bool gc_ok(const gc_call *call) {
    return call->run.status == GPUCOLL_OK;
}

/* Whether the call is still good, after failing it with a bad argument unless `condition` holds.
 * Neither the condition nor the figures are evaluated after a failure. */
#define GC_REQUIRE(call, condition, ...)                                                           \
    (gc_ok(call) &&                                                                                \
     ((condition) || (gc_fail(&(call)->run, GPUCOLL_ERROR_INVALID_ARGUMENT, __VA_ARGS__), false)))

/* Runs an entry of the back end, unless the call has failed. */
#define GC_DO(call, entry, ...)                                                                    \
    (gc_ok(call) ? (call)->ctx->backend->entry(&(call)->run, __VA_ARGS__) : (void)0)

/* Fails the call if its stream is being captured. */
bool gc_may_wait(gc_call *call);
/* gc_start, for a call that waits wherever its arguments lie. */
bool gc_start_waiting(gc_call *call);
void gc_wait(gc_call *call);
/* Reads the back end's memory, and waits. */
void gc_read(gc_call *call, void *to, const void *from, uint64_t bytes);

#endif
