// The order of keys (ops/keys.h), in registers of the keys' own width.
#pragma once

#include "base.cuh"
#include "ops/keys.h"

namespace gc {

template <class Key> struct key_rule {
    Key sign;
    Key infinity;

    __host__ __device__ explicit key_rule(gc_key_rule rule)
        : sign((Key)rule.sign), infinity((Key)rule.infinity) {}

    GC_DEVICE Key operator()(Key bits) const { return (Key)gc_key({sign, infinity}, bits); }

    // One branch serves them all.
    template <int N> GC_DEVICE void operator()(Key (&bits)[N]) const {
        if (infinity) {
#pragma unroll
            for (Key &x : bits) {
                x = (*this)(x);
            }
        } else {
#pragma unroll
            for (Key &x : bits) {
                x ^= sign;
            }
        }
    }
};

} // namespace gc
