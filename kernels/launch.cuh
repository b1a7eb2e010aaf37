// Launching a kernel on a call's stream.
#pragma once

#include "kernels.h"

// A kernel's parameter that stays in constant memory, even where it is indexed or pointed to.
#define GC_PARAMETER const __grid_constant__

namespace gc {

constexpr unsigned THREADS = 256;

// For launch bounds: so many blocks of THREADS on a multiprocessor, or the 4 that Turing holds.
constexpr unsigned resident(unsigned blocks) {
#if __CUDA_ARCH__ == 750
    return blocks < 4 ? blocks : 4;
#else
    return blocks;
#endif
}

constexpr uint64_t MAX_BLOCKS = 1U << 30;
// The most static shared memory in a kernel that sizes its dynamic shared memory to the device.
constexpr size_t STATIC_SHARED_BYTES = 2048;

struct shape {
    uint64_t blocks;
    unsigned threads = THREADS;
    size_t shared = 0;
    bool cooperative = false; // all blocks run at once
};

// Does nothing for no blocks, or once the call has failed.
void launch_untyped(gc_run *run, const void *kernel, shape grid, void **arguments);

template <class T> struct exactly { using type = T; };

template <class... Parameters>
void launch(gc_run *run, void (*kernel)(Parameters...), shape grid,
            const typename exactly<Parameters>::type &...arguments) {
    void *pointers[] = {const_cast<Parameters *>(&arguments)...};
    launch_untyped(run, reinterpret_cast<const void *>(kernel), grid, pointers);
}

// Blocks for a kernel that strides over `tiles` tiles. A live length may be far below its bound, so
// it gets only enough blocks to keep the device busy.
uint64_t blocks_for(const gc_run *run, uint64_t tiles, bool live);

inline uint64_t blocks_for(const gc_run *run, const gc_length &length, uint64_t tile) {
    return blocks_for(run, gc_div_up(length.bound, tile), gc_is_live(&length));
}

inline uint64_t blocks_at_most(const gc_run *run, uint64_t tiles, uint64_t per_multiprocessor) {
    return gc_min(tiles, gc_gpu_of(run)->multiprocessors * per_multiprocessor);
}

template <class T> T *scratch(gc_run *run, uint64_t count) {
    return static_cast<T *>(gc_scratch(run, count, sizeof(T)));
}

inline void clear(gc_run *run, void *memory, uint64_t bytes) {
    if (!run->status) {
        gc_cuda_clear(run, memory, bytes);
    }
}

inline void transfer(gc_run *run, void *to, const void *from, uint64_t bytes) {
    if (!run->status) {
        gc_cuda_transfer(run, to, from, bytes);
    }
}

inline unsigned floor_log2(uint64_t x) {
    return 63 - __builtin_clzll(x);
}

__host__ __device__ inline bool is_aligned(const void *address, uintptr_t bytes = 16) {
    return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

} // namespace gc
