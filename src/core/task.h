/* A task: one call in progress, as much of it as a back end sees. */
#ifndef GC_CORE_TASK_H
#define GC_CORE_TASK_H

#include "ops/fault.h"
#include <gpucoll/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A context's fault words: one for a call that waits, and then one for each channel. */
enum { GC_OWN_FAULTS, GC_FIRST_CHANNEL, GC_FAULT_WORDS = GC_FIRST_CHANNEL + GPUCOLL_CHANNELS };

/* Host memory that a back end's operations can store to, which saves a wait the fetch of a word.
 * It is slow for them to read or to add to. */
typedef struct gc_mailbox {
    uint64_t alarms[GC_FAULT_WORDS]; /* a gc_faults alarm for each fault word */
    uint64_t count;
} gc_mailbox;

/* What a back end knows of the processor that a context runs on. */
typedef struct gc_device {
    int number; /* -1 on the CPU */
    char name[256];
    void *state;         /* the back end's own */
    gc_mailbox *mailbox; /* NULL if the back end's memory is the host's */
    void *own_stream;    /* for work that is no part of a call, and that no capture may see */
} gc_device;

typedef enum gc_capture {
    GC_CAPTURE_NONE,
    GC_CAPTURE_HERE,
    GC_CAPTURE_ELSEWHERE /* work on this stream, the legacy one, would break another's capture */
} gc_capture;

/* What memory is for, which decides how it is freed. */
typedef enum gc_purpose {
    GC_FOR_SCRATCH,   /* in the order of the task's stream */
    GC_FOR_CONTAINER, /* after its users */
    GC_FOR_ANYONE     /* after all work on the device */
} gc_purpose;

/* Who may still be using a container's memory. */
typedef struct gc_users {
    struct gc_use *uses;    /* the back end's record of the queued calls on it */
    bool by_default_stream; /* which has none there */
    bool unknown;           /* a view, a span or a graph has had it, and so any stream may be */
} gc_users;

typedef struct gc_task {
    const char *name;
    gpucoll_status status; /* the first failure; nothing more runs after one */
    const struct gc_backend *backend;
    const gc_device *device;
    void *stream;
    gc_capture capture;    /* known once the call has started */
    bool device_is_absent; /* `open` failed only for lack of hardware */
    gc_faults faults;
    struct gc_memory *memory; /* NULL outside a call */
    struct {
        void *context;
        int capture_mode;
    } outer; /* the thread's own, which the back end's `enter` keeps for its `leave` */
} gc_task;

/* Fails the call, unless it has failed already. The message gets the call's name in front. */
void gc_fail(gc_task *task, gpucoll_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Whether the task is still good, after failing it with a bad argument unless `condition` holds.
 * Neither the condition nor the figures are evaluated after a failure. */
#define GC_TASK_REQUIRE(task, condition, ...)                                                      \
    (!(task)->status &&                                                                            \
     ((condition) || (gc_fail(task, GPUCOLL_ERROR_INVALID_ARGUMENT, __VA_ARGS__), false)))

#ifdef __cplusplus
}
#endif

#endif
