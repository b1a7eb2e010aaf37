#include "graph.h"

#include "core/memory.h"
#include "gpu.h"
#include "memory.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* CUDA 13 gave these two an argument for the edges' data. */
#if CUDART_VERSION >= 13000
#define AND_NO_EDGES , NULL
#else
#define AND_NO_EDGES
#endif

typedef struct piece {
    struct piece *next;
    char *memory;
    uint64_t bytes;
    uint64_t used; /* by the call in progress */
} piece;

typedef struct gc_lease {
    struct gc_lease *next;
    atomic_bool ended;
    unsigned long long capture;
    cudaGraphNode_t last_user;
    piece *pieces;
    /* For an orphan: */
    int device;
    cudaMemPool_t pool;
    unsigned long long context_id;
} gc_lease;

/* The leases that have outlived their contexts. Any other context frees them, and with the last of
 * them their pool: the driver crashes on freeing memory whose pool has been destroyed. */
static gc_lease *orphans;
static pthread_mutex_t orphans_lock = PTHREAD_MUTEX_INITIALIZER;
/* Spares most calls a look at the leases. */
static atomic_uint graphs_ended;

static void mark_ended(void *lease) {
    ((gc_lease *)lease)->ended = true;
    graphs_ended++;
}

typedef struct capture {
    unsigned long long id;
    cudaGraph_t graph;
    const cudaGraphNode_t *nodes; /* that the stream's next node will follow */
    size_t count;
} capture;

static bool read_capture(gc_task *task, capture *now) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return gc_cuda_check(task,
                         cudaStreamGetCaptureInfo(task->stream, &status, &now->id, &now->graph,
                                                  &now->nodes AND_NO_EDGES, &now->count)) &&
           gc_cuda_check(task, status == cudaStreamCaptureStatusActive
                                   ? cudaSuccess
                                   : cudaErrorStreamCaptureInvalidated);
}

/* A lease whose last user the graph runs before the next node, or NULL. Streams that fork from a
 * capture run side by side, so it is the edges that tell. The search goes back breadth first, and
 * giving up only costs memory. */
static gc_lease *find_free_lease(const gc_gpu *gpu, const capture *now) {
    enum { REACH = 256 };
    cudaGraphNode_t earlier[REACH];
    size_t count = gc_min(now->count, REACH);
    for (size_t i = 0; i < count; i++) {
        earlier[i] = now->nodes[i];
    }
    for (size_t i = 0; i < count; i++) {
        for (gc_lease *lease = gpu->leases; lease; lease = lease->next) {
            if (lease->capture == now->id && lease->last_user == earlier[i]) {
                return lease;
            }
        }
        size_t found = REACH - count;
        if (found && cudaGraphNodeGetDependencies(earlier[i], earlier + count AND_NO_EDGES,
                                                  &found) == cudaSuccess) {
            count = gc_min(count + found, REACH);
        }
    }
    return NULL;
}

static gc_lease *new_lease(gc_task *task, const capture *now) {
    gc_gpu *gpu = gc_gpu_of(task);
    gc_lease *lease = calloc(1, sizeof *lease);
    if (!lease) {
        gc_cuda_check(task, cudaErrorMemoryAllocation);
        return NULL;
    }
    cudaUserObject_t object = NULL;
    if (!gc_cuda_check(task, cudaUserObjectCreate(&object, lease, mark_ended, 1,
                                                  cudaUserObjectNoDestructorSync))) {
        free(lease);
        return NULL;
    }
    lease->capture = now->id;
    lease->next = gpu->leases;
    gpu->leases = lease;
    if (!gc_cuda_check(task,
                       cudaGraphRetainUserObject(now->graph, object, 1, cudaGraphUserObjectMove))) {
        cudaUserObjectRelease(object, 1);
        return NULL;
    }
    return lease;
}

/* The task as it would be on the context's own stream, which nothing captures or holds up. */
static gc_task on_own_stream(const gc_task *task) {
    gc_task own = *task;
    own.stream = task->device->own_stream;
    return own;
}

static piece *add_piece(gc_task *task, gc_lease *lease, uint64_t bytes) {
    gc_task own = on_own_stream(task);
    piece *added = malloc(sizeof *added);
    char *memory = gc_cuda_check(&own, added ? cudaSuccess : cudaErrorMemoryAllocation)
                       ? gc_acquire(&own, bytes, GC_FOR_SCRATCH)
                       : NULL;
    if (added && memory) {
        *added = (piece){lease->pieces, memory, bytes, 0};
        lease->pieces = added;
        gc_cuda_check(&own, cudaStreamSynchronize(own.stream));
    } else {
        free(added);
    }
    task->status = own.status;
    return task->status ? NULL : lease->pieces;
}

void *gc_cuda_lease(gc_task *task, uint64_t bytes) {
    gc_gpu *gpu = gc_gpu_of(task);
    capture now;
    if (!gpu->leasing && read_capture(task, &now)) {
        gpu->leasing = find_free_lease(gpu, &now);
        gpu->leasing = gpu->leasing ? gpu->leasing : new_lease(task, &now);
    }
    if (!gpu->leasing) {
        return NULL;
    }
    bytes = bytes > GC_MAX_BYTES ? bytes : gc_padded(bytes);
    piece *tightest = NULL;
    for (piece *each = gpu->leasing->pieces; each; each = each->next) {
        const uint64_t room = each->bytes - each->used;
        if (room >= bytes && (!tightest || room < tightest->bytes - tightest->used)) {
            tightest = each;
        }
    }
    if (!tightest && !(tightest = add_piece(task, gpu->leasing, bytes))) {
        return NULL;
    }
    tightest->used += bytes;
    return tightest->memory + tightest->used - bytes;
}

void gc_cuda_end_lease(gc_task *task) {
    gc_lease *lease = gc_gpu_of(task)->leasing;
    gc_gpu_of(task)->leasing = NULL;
    if (!lease) {
        return;
    }
    for (piece *each = lease->pieces; each; each = each->next) {
        each->used = 0;
    }
    /* Unless there is just one node, the call has added none. */
    capture now;
    if (read_capture(task, &now) && now.count == 1) {
        lease->last_user = now.nodes[0];
    }
}

static void release_pieces(gc_task *task, gc_lease *lease) {
    gc_task own = on_own_stream(task);
    while (lease->pieces) {
        piece *first = lease->pieces;
        lease->pieces = first->next;
        gc_release(&own, first->memory, first->bytes, GC_FOR_SCRATCH);
        free(first);
    }
}

static bool has_orphans(cudaMemPool_t pool) {
    const gc_lease *orphan = orphans;
    while (orphan && !(orphan->pool == pool && orphan->pieces)) {
        orphan = orphan->next;
    }
    return orphan != NULL;
}

/* Any context on the device can free a pool's memory. Other memory goes with its driver context. */
static bool adopt(const gc_task *task, gc_lease *orphan) {
    const bool reaches = orphan->pool ? orphan->device == task->device->number
                                      : orphan->context_id == gc_gpu_of(task)->context_id;
    if (!reaches || !orphan->pieces) {
        return !orphan->pieces;
    }
    while (orphan->pieces) {
        piece *first = orphan->pieces;
        orphan->pieces = first->next;
        orphan->pool ? cudaFreeAsync(first->memory, task->device->own_stream)
                     : cudaFree(first->memory);
        free(first);
    }
    if (orphan->pool && !has_orphans(orphan->pool)) {
        cudaStreamSynchronize(task->device->own_stream);
        cudaMemPoolDestroy(orphan->pool);
    }
    return true;
}

static void collect_orphans(const gc_task *task) {
    pthread_mutex_lock(&orphans_lock);
    for (gc_lease **link = &orphans; *link;) {
        gc_lease *orphan = *link;
        if (orphan->ended && adopt(task, orphan)) {
            *link = orphan->next;
            free(orphan);
        } else {
            link = &orphan->next;
        }
    }
    pthread_mutex_unlock(&orphans_lock);
}

void gc_cuda_collect(gc_task *task) {
    gc_gpu *gpu = gc_gpu_of(task);
    const unsigned ended = graphs_ended;
    if (gpu->graphs_ended == ended) {
        return;
    }
    gpu->graphs_ended = ended;
    /* The caller's allocator may call us, so the list is whole again before anything is freed. */
    gc_lease *gone = NULL;
    for (gc_lease **link = &gpu->leases; *link;) {
        gc_lease *lease = *link;
        if (lease->ended && lease != gpu->leasing) {
            *link = lease->next;
            lease->next = gone;
            gone = lease;
        } else {
            link = &lease->next;
        }
    }
    while (gone) {
        gc_lease *first = gone;
        gone = first->next;
        release_pieces(task, first);
        free(first);
    }
    if (!gpu->lost) {
        collect_orphans(task);
    }
}

void gc_cuda_trim(gc_task *task) {
    gc_cuda_collect(task);
    gc_cuda_check(task, cudaStreamSynchronize(task->device->own_stream));
    gc_cuda_check(task, cudaStreamSynchronize(gc_gpu_of(task)->free_stream));
    gc_cuda_trim_scratch(gc_gpu_of(task));
}

void gc_cuda_close_leases(gc_task *task) {
    gc_gpu *gpu = gc_gpu_of(task);
    gc_cuda_collect(task);
    for (gc_lease *lease = gpu->leases; lease; lease = lease->next) {
        if (task->memory->allocator->release) {
            release_pieces(task, lease);
        }
    }
    pthread_mutex_lock(&orphans_lock);
    while (gpu->leases) {
        gc_lease *lease = gpu->leases;
        gpu->leases = lease->next;
        lease->device = task->device->number;
        lease->pool = gpu->pool;
        lease->context_id = gpu->context_id;
        lease->next = orphans;
        orphans = lease;
        /* It may have ended since the collection above. */
        graphs_ended++;
    }
    if (gpu->pool && has_orphans(gpu->pool)) {
        gc_cuda_trim_scratch(gpu);
        gpu->pool = NULL;
    }
    pthread_mutex_unlock(&orphans_lock);
}
