/* The seam between the front and a back end. The front has checked every argument, and holds the
 * context's lock, whenever it calls through it. */
#ifndef GC_BACKEND_H
#define GC_BACKEND_H

#include "common/items.h"
#include "common/jobs.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Host memory that a back end's operations can store to, which saves a wait the fetch of a word.
 * It is slow for them to read or to add to. */
typedef struct gc_mailbox {
    uint64_t alarms[2]; /* a gc_faults alarm for each fault word */
    uint64_t count;
} gc_mailbox;

/* What a back end knows of the processor that a context runs on. */
typedef struct gc_device {
    int number; /* -1 on the CPU */
    char name[256];
    void *state;         /* the back end's own */
    gc_mailbox *mailbox; /* NULL if the back end's memory is the host's */
} gc_device;

/* One call in progress, as much of it as a back end sees. */
typedef struct gc_run {
    const char *name;
    gpucoll_status status; /* the first failure; nothing more runs after one */
    const gc_device *device;
    void *stream;
    gc_faults faults;
    struct {
        void *context;
        int capture_mode;
    } outer; /* the thread's own, which `enter` keeps for `leave` */
} gc_run;

/* Fails the call, unless it has failed already. The message gets the call's name in front. */
void gc_fail(gc_run *run, gpucoll_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Room for `count` elements, aligned to 256 bytes, until the call ends. On failure it fails the
 * call and returns NULL. An operation takes all its scratch before it writes any output. */
void *gc_scratch(gc_run *run, uint64_t count, uint64_t size);

/* Whether this process was forked from one that ran other threads, whose OpenMP team is gone. */
bool gc_lost_threads(void);

typedef enum gc_place { GC_PLACE_OURS, GC_PLACE_HOST, GC_PLACE_OTHER_GPU } gc_place;

/* A function that fails says so through gc_fail. */
typedef struct gc_backend {
    gpucoll_backend kind;
    /* `device` comes with the number that was asked for. */
    void (*open)(gc_run *run, gc_device *device);
    void (*close)(gc_device *device);
    /* Each of these five may be NULL: for nothing to do, and for memory that is all GC_PLACE_OURS.
     */
    void (*enter)(gc_run *run);
    void (*leave)(gc_run *run);
    gc_place (*locate)(gc_run *run, const void *address);
    bool (*capturing)(gc_run *run);
    void (*wait)(gc_run *run);

    /* Memory aligned to 256 bytes, or NULL; `bytes` is not 0. Scratch is stream-ordered. */
    void *(*acquire)(gc_run *run, uint64_t bytes, bool scratch);
    void (*release)(gc_run *run, void *memory, bool scratch);
    void (*clear)(gc_run *run, void *memory, uint64_t bytes);
    /* Between any two of the back end's memory and the host's, which do not overlap. */
    void (*transfer)(gc_run *run, void *to, const void *from, uint64_t bytes);

    /* Optional. `bind` fills the texture fields of a view, and `unbind` waits for its readers. */
    void (*bind)(gc_run *run, gpucoll_texture_view *view);
    void (*unbind)(gc_run *run, const gpucoll_texture_view *view);

#define GC_ENTRY(name, job) void (*name)(gc_run *, const job *);
    GC_OPERATIONS(GC_ENTRY)
    GC_ITEM_OPERATIONS(GC_ENTRY)
#undef GC_ENTRY
} gc_backend;

extern const gc_backend gc_cpu_backend;

#ifdef GC_WITH_CUDA
extern const gc_backend gc_cuda_backend;
/* Whether only a GPU can read `address`. It is false until a CUDA context has been opened. */
bool gc_cuda_owns(const void *address);
#endif

#ifdef __cplusplus
}
#endif
#endif
