// Combines a thread's values with places of a table that other threads update too.
#pragma once

#include "common/atomics.cuh"
#include "common/monoid.cuh"

namespace gc {

constexpr uint32_t NO_PLACE = UINT32_MAX;

// Combines the values of the lanes in `here` that have the same `key`. Returns whether this lane is
// the first of its kind, which gets the result.
template <class Op, class Key, class U>
GC_DEVICE bool combine_peers(Op op, uint32_t here, Key key, U &value) {
    const uint32_t peers = __match_any_sync(here, key);
    // Each lane takes in what the next peer holds, and then skips it.
    int next = __ffs((int)(peers & ~lanes_below() << 1)) - 1;
#pragma unroll 1
    while (__any_sync(here, next >= 0)) {
        const int source = next >= 0 ? next : (int)lane();
        const U theirs = __shfl_sync(here, value, source);
        value = next >= 0 ? op(value, theirs) : value;
        next = __shfl_sync(here, next, source);
    }
    return !(peers & lanes_below());
}

// By compare-and-swap. Lanes that keep losing combine their values, so that a crowd takes one turn
// and not one each.
template <bool Shared, class U>
__device__ __noinline__ void update_by_swaps(monoid<U> math, U *at, U value) {
    __builtin_assume(Shared ? __isShared(at) : __isGlobal(at));
    U seen = load_relaxed(at);
    math.with([&](auto op) {
#pragma unroll 1
        for (unsigned tries = 0;; tries++) {
            if (tries == tuning::lone_swaps &&
                !combine_peers(op, __activemask(), reinterpret_cast<uintptr_t>(at), value)) {
                return;
            }
            const U old = seen;
            const U wanted = op(old, value);
            if (wanted == old ||
                (seen = atomicCAS(reinterpret_cast<atomic_word<U> *>(at), old, wanted)) == old) {
                return;
            }
        }
    });
}

// Whether the GPU has an instruction for it in global memory.
__host__ __device__ inline bool has_atomic(gpucoll_op op, gpucoll_type type) {
    return gc_is_float(type) ? op == GPUCOLL_OP_ADD : op != GPUCOLL_OP_MUL;
}

// table[place[k]] op= x[k], but for NO_PLACE. `Shared` says where the table lies.
template <bool Shared, class U, int N>
GC_DEVICE void update(const monoid<U> &math, U *table, const uint32_t (&place)[N],
                      const U (&x)[N]) {
    using Word = atomic_word<U>;
    using Signed = std::make_signed_t<Word>;
    const auto each = [&](auto atomic) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (place[k] != NO_PLACE) {
                atomic(reinterpret_cast<Word *>(table) + place[k], (Word)x[k]);
            }
        }
    };
    const bool integers = !gc_is_float(math.type);
    const bool is_signed = gc_is_signed(math.type);
    if constexpr (Shared && sizeof(U) == 8) {
        if (integers && math.op == GPUCOLL_OP_ADD) {
            return each(
                [](Word *at, Word value) { add_in_shared(reinterpret_cast<U *>(at), (U)value); });
        }
    } else if (integers) {
        switch (math.op) {
        case GPUCOLL_OP_ADD: return each([](Word *at, Word value) { atomicAdd(at, value); });
        case GPUCOLL_OP_AND: return each([](Word *at, Word value) { atomicAnd(at, value); });
        case GPUCOLL_OP_OR: return each([](Word *at, Word value) { atomicOr(at, value); });
        case GPUCOLL_OP_XOR: return each([](Word *at, Word value) { atomicXor(at, value); });
        case GPUCOLL_OP_MIN:
            return is_signed
                       ? each([](Word *at, Word value) { atomicMin((Signed *)at, (Signed)value); })
                       : each([](Word *at, Word value) { atomicMin(at, value); });
        case GPUCOLL_OP_MAX:
            return is_signed
                       ? each([](Word *at, Word value) { atomicMax((Signed *)at, (Signed)value); })
                       : each([](Word *at, Word value) { atomicMax(at, value); });
        default: break;
        }
    }
    using Float = std::conditional_t<sizeof(U) == 4, float, double>;
    const bool adds = !integers && math.op == GPUCOLL_OP_ADD;
    each([&](Word *at, Word value) {
        const Float addend = bits_as<Float>(value);
        if (adds && (Shared || sizeof(U) == 8 || !may_be_flushed((float)addend))) {
            atomicAdd(reinterpret_cast<Float *>(at), addend);
        } else {
            update_by_swaps<Shared>(math, reinterpret_cast<U *>(at), (U)value);
        }
    });
}

} // namespace gc
