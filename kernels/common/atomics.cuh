// Atomics on numbers of 32 or 64 bits.
#pragma once

#include "base.cuh"
#include <type_traits>

namespace gc {

template <class U>
using atomic_word = std::conditional_t<sizeof(U) == 4, unsigned, unsigned long long>;

GC_DEVICE void add_in_shared(uint32_t *at, uint32_t value) {
    atomicAdd(at, value);
}

// Shared memory has instructions for 32 bits alone, from which a sum carries.
GC_DEVICE void add_in_shared(uint64_t *at, uint64_t value) {
    auto *halves = reinterpret_cast<uint32_t *>(at);
    if (const auto high = (uint32_t)((atomicAdd(halves, (uint32_t)value) + value) >> 32)) {
        atomicAdd(halves + 1, high);
    }
}

} // namespace gc
