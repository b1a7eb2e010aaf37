// What every kernel starts from. Nothing under common/ launches, or knows a job.
#pragma once

#include "ops/base.h"
#include "tuning.h"

#define GC_DEVICE __device__ __forceinline__

// For a lambda so long that the compiler would call it, and so keep what it captures in memory.
#define GC_IN_LINE __attribute__((always_inline))

// A kernel's parameter that stays in constant memory, even where it is indexed or pointed to.
#define GC_PARAMETER const __grid_constant__

namespace gc {

constexpr unsigned THREADS = tuning::threads;
constexpr unsigned WARPS = THREADS / 32;
constexpr unsigned LINE_BYTES = 128;
constexpr unsigned SECTOR_BYTES = 32;

__host__ __device__ inline bool is_aligned(const void *address, uintptr_t bytes = 16) {
    return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

// Every kernel starts with this. Under programmatic dependent launch, it is launched as soon as the
// last block of the kernel before it ends, and this waits for that one's writes. To start it any
// earlier would crowd its blocks onto the first multiprocessors that have room.
GC_DEVICE void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// For a word that other threads may write meanwhile. These order no other access.
template <class U> GC_DEVICE U load_relaxed(const U *at) {
    if constexpr (sizeof(U) == 4) {
        return gpucoll_detail_load32(at);
    } else {
        return gpucoll_detail_load64(at);
    }
}

GC_DEVICE void store_relaxed(uint32_t *at, uint32_t value) {
    gpucoll_detail_store32(at, value);
}

GC_DEVICE void store_relaxed(uint64_t *at, uint64_t value) {
    gpucoll_detail_store64(at, value);
}

GC_DEVICE void prefetch_line(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

// Makes the compiler keep `value`, and nothing that it has derived from it, in a register.
GC_DEVICE void forget(uint32_t &value) {
    asm volatile("" : "+r"(value));
}

GC_DEVICE void forget(uint64_t &value) {
    asm volatile("" : "+l"(value));
}

} // namespace gc
