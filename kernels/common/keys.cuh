// The order of keys (ops/keys.h), in registers of the keys' own width.
#pragma once

#include "base.cuh"
#include "ops/keys.h"
#include <type_traits>

namespace gc {

// What holds a key of this type in a register.
template <class Raw> using held_key = std::conditional_t<sizeof(Raw) == 8, uint64_t, uint32_t>;

template <class Key> struct key_rule {
    Key sign;
    Key infinity;
    Key flip;

    __host__ __device__ explicit key_rule(gc_key_rule rule)
        : sign((Key)rule.sign), infinity((Key)rule.infinity), flip((Key)rule.flip) {}

    GC_DEVICE Key operator()(Key bits) const {
        return infinity ? GC_FLOAT_KEY(Key, *this, bits) : GC_INTEGER_KEY(Key, *this, bits);
    }

    template <int N> GC_DEVICE void of_integers(Key (&bits)[N]) const {
#pragma unroll
        for (Key &x : bits) {
            x = GC_INTEGER_KEY(Key, *this, x);
        }
    }

    // One branch serves them all.
    template <int N> GC_DEVICE void operator()(Key (&bits)[N]) const {
        if (!infinity) {
            return of_integers(bits);
        }
#pragma unroll
        for (Key &x : bits) {
            x = GC_FLOAT_KEY(Key, *this, x);
        }
    }
};

} // namespace gc
