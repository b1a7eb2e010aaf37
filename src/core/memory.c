#include "memory.h"

#include "backend.h"
#include <inttypes.h>

uint64_t gc_saturating(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t result = 0;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? UINT64_MAX
               : result;
}

void gc_release(gc_task *task, void *memory, uint64_t bytes, gc_purpose purpose) {
    const gc_allocator *allocator = task->memory->allocator;
    if (allocator->release) {
        allocator->release(allocator->user, memory, bytes, task->stream);
    } else {
        task->backend->release(task, memory, purpose);
    }
}

void *gc_acquire(gc_task *task, uint64_t bytes, gc_purpose purpose) {
    if (task->status) {
        return NULL;
    }
    gc_allocator *allocator = task->memory->allocator;
    void *memory = NULL;
    if (bytes <= GC_MAX_BYTES) {
        memory = allocator->alloc ? allocator->alloc(allocator->user, bytes, task->stream)
                                  : task->backend->acquire(task, bytes, purpose);
    }
    if (!memory) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "could not allocate %s%" PRIu64 " bytes%s on %s",
                bytes == UINT64_MAX ? "more than " : "", bytes,
                purpose == GC_FOR_SCRATCH ? " of scratch" : "", task->device->name);
        return NULL;
    }
    if (!GC_TASK_REQUIRE(task, (uintptr_t)memory % GC_ALIGNMENT == 0,
                         "the allocator returned %p, which is not aligned to %d bytes", memory,
                         GC_ALIGNMENT)) {
        gc_release(task, memory, bytes, purpose);
        return NULL;
    }
    allocator->used = true;
    return memory;
}

void *gc_scratch(gc_task *task, uint64_t count, uint64_t size) {
    gc_memory *held = task->memory;
    if (held->pieces == GC_MAX_SCRATCH) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "it needs more than %d pieces of scratch",
                GC_MAX_SCRATCH);
        return NULL;
    }
    const uint64_t bytes = gc_max(gc_saturating(count, size, 0), 1);
    void *memory = task->capture && !task->status ? task->backend->lease(task, bytes)
                                                  : gc_acquire(task, bytes, GC_FOR_SCRATCH);
    if (memory) {
        held->piece[held->pieces].address = memory;
        held->piece[held->pieces++].bytes = bytes;
    }
    return memory;
}

uint64_t gc_scratch_release(gc_task *task) {
    gc_memory *held = task->memory;
    uint64_t bytes = 0;
    while (held->pieces) {
        held->pieces--;
        bytes += held->piece[held->pieces].bytes;
        if (!task->capture) {
            gc_release(task, held->piece[held->pieces].address, held->piece[held->pieces].bytes,
                       GC_FOR_SCRATCH);
        }
    }
    if (task->capture) {
        task->backend->end_lease(task);
    }
    return bytes;
}
