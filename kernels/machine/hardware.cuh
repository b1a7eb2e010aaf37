// What the machine needs that CUDA C++ has no words for.
#pragma once

#include "common/units.cuh"

namespace gc::machine {

// The block's shared memory. The compiler would work its address out anew in every instruction.
GC_DEVICE char *shared_memory(uint32_t offset) {
    extern __shared__ __align__(128) char memory[];
    uint32_t address = (uint32_t)__cvta_generic_to_shared(memory) + offset;
    forget(address);
    return static_cast<char *>(__cvta_shared_to_generic(address));
}

// These tell the compiler where an address lies.
template <class T> GC_DEVICE T *in_global(T *address) {
    return static_cast<T *>(__cvta_global_to_generic(__cvta_generic_to_global(address)));
}

template <class T> GC_DEVICE T *in_shared(T *address) {
    return static_cast<T *>(__cvta_shared_to_generic(__cvta_generic_to_shared(address)));
}

// Ends the thread. After a `return`, the compiler would first gather the lanes of every open loop.
[[noreturn]] GC_DEVICE void leave() {
    asm volatile("exit;");
    __builtin_unreachable();
}

// A barrier for the block's first `threads`, which are whole warps.
GC_DEVICE void sync_threads(unsigned threads) {
    asm volatile("barrier.sync.aligned 1, %0;" ::"r"(threads) : "memory");
}

GC_DEVICE void set_lower_half(uint64_t &pair, uint32_t half) {
    asm("{ .reg .b32 upper; mov.b64 {_, upper}, %0; mov.b64 %0, {%1, upper}; }"
        : "+l"(pair)
        : "r"(half));
}

// From global to shared memory. It may go on until `await_copies`.
template <class Unit> GC_DEVICE void start_copy(char *to, const char *from) {
#if __CUDA_ARCH__ >= 800
    const auto address = (uint32_t)__cvta_generic_to_shared(to);
    if constexpr (sizeof(Unit) == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from));
        return;
    } else if constexpr (sizeof(Unit) >= 4) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                     "n"(sizeof(Unit)));
        return;
    } else
#endif
    {
        *reinterpret_cast<Unit *>(to) = *in_global(reinterpret_cast<const Unit *>(from));
    }
}

// For those of the whole warp, all of which calls.
GC_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncwarp();
}

} // namespace gc::machine
