// Launching a kernel on a call's stream.
#pragma once

#include "common/zeros.cuh"
#include "core/memory.h"
#include "cuda/gpu.h"
#include "cuda/kept.h"
#include "cuda/launch.h"
#include "cuda/modules.h"
#include "cuda/stream.h"
#include "ops/length.h"

// For a family's list of operations: operation NAME is launched by gc::cuda_NAME.
#define GC_LAUNCHER(name, job) void cuda_##name(gc_task *, const job *);
#define GC_LAUNCHER_ENTRY(name, job) gc::cuda_##name,

namespace gc {

// Each file is a module of its own. This kernel stands for it, so that a context can load them all.
static __global__ void module_kernel() {}
static gc_module this_module = {reinterpret_cast<const void *>(module_kernel), nullptr};
__attribute__((constructor)) static void list_this_module() {
    gc_cuda_list_module(&this_module);
}

inline tuning tuned(const gc_task *task) {
    return tuning_for(gc_gpu_of(task)->generation);
}

constexpr uint64_t MAX_BLOCKS = 1U << 30;

// The most that a block may ask for.
inline size_t dynamic_shared_bytes(const gc_task *task) {
    return gc_gpu_of(task)->shared_bytes - GC_STATIC_SHARED_BYTES;
}

struct shape {
    uint64_t blocks;
    unsigned threads = THREADS;
    size_t shared = 0;
};

inline void launch_untyped(gc_task *task, const void *kernel, shape grid, void **arguments) {
    gc_cuda_launch(task, kernel, (unsigned)grid.blocks, grid.threads, (unsigned)grid.shared,
                   arguments);
}

template <class T> struct exactly { using type = T; };

template <class... Parameters>
void launch(gc_task *task, void (*kernel)(Parameters...), shape grid,
            const typename exactly<Parameters>::type &...arguments) {
    void *pointers[] = {const_cast<Parameters *>(&arguments)...};
    launch_untyped(task, reinterpret_cast<const void *>(kernel), grid, pointers);
}

inline uint64_t blocks_at_most(const gc_task *task, uint64_t tiles, uint64_t per_multiprocessor) {
    return gc_min(tiles, gc_gpu_of(task)->multiprocessors * per_multiprocessor);
}

// Blocks for a kernel that strides over `tiles` tiles. A live length may be far below its bound, so
// it gets only enough blocks to keep the device busy.
inline uint64_t blocks_for(const gc_task *task, uint64_t tiles, bool live) {
    return live ? blocks_at_most(task, tiles, tuned(task).striding_blocks)
                : gc_min(tiles, MAX_BLOCKS);
}

inline uint64_t blocks_for(const gc_task *task, const gc_length &length, uint64_t tile) {
    return blocks_for(task, gc_div_up(length.bound, tile), gc_is_live(&length));
}

template <class T> T *scratch(gc_task *task, uint64_t count) {
    return static_cast<T *>(gc_scratch(task, count, sizeof(T)));
}

inline void clear(gc_task *task, void *memory, uint64_t bytes) {
    if (!task->status) {
        gc_cuda_clear(task, memory, bytes);
    }
}

inline void transfer(gc_task *task, void *to, const void *from, uint64_t bytes) {
    if (!task->status) {
        gc_cuda_transfer(task, to, from, bytes);
    }
}

// Calls start(zeros), which launches a kernel that calls their `tidy`. There are no words if
// `words` is 0.
template <class Start> void with_zeros(gc_task *task, uint64_t words, Start start) {
    const gc_zeros taken = words ? gc_cuda_zeros(task, words) : gc_zeros{};
    start(zeros{taken.words, taken.stale, taken.stale_words});
    if (!task->status && taken.dirty) {
        *taken.dirty = 0;
    }
}

inline unsigned floor_log2(uint64_t x) {
    return 63 - __builtin_clzll(x);
}

} // namespace gc
