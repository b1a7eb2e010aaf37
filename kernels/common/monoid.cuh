// The operators of scans as functions of bits. A kernel is compiled once per width, and branches on
// the operator around its few lines of arithmetic. Products of floats are not among them: see
// scaled.cuh.
#pragma once

#include "ops/operators.h"
#include "units.cuh"
#include "warp.cuh"
#include <type_traits>

namespace gc {

// A scan's operator on a type of U's width. Each variant costs a kernel code, and a new context
// time to load it, so kindred operators share one, and differ by masks.
template <class U> struct monoid {
    using Float = std::conditional_t<sizeof(U) == 4, float, double>;
    static constexpr U SIGN = U{1} << (8 * sizeof(U) - 1);

    gpucoll_op op;
    gpucoll_type type;
    U neutral;
    U identity;
    U flip; // the bits whose flipping makes a MIN or MAX the MIN of floats or of unsigned integers

    explicit monoid(gpucoll_op op, gpucoll_type type)
        : op(op), type(type), neutral((U)gc_neutral(op, type)), identity((U)gc_identity(op, type)),
          flip(gc_is_float(type) ? neutral & SIGN : ~neutral) {}

    // Calls body(f), where f(a, b) applies the operator. `Sum` promises that it is ADD.
    template <bool Sum = false, class Body> GC_DEVICE void with(Body body) const {
        const auto number = [](U bits) { return bits_as<Float>(bits); };
        if (!gc_is_float(type)) {
            with_integers<Sum>(body);
        } else if (Sum || op == GPUCOLL_OP_ADD) {
            body([=](U a, U b) { return bits_as<U>(GC_ADD(number(a), number(b))); });
        } else if constexpr (!Sum) {
            body([=, flip = flip](U a, U b) {
                return bits_as<U>(GC_MIN(number(a ^ flip), number(b ^ flip))) ^ flip;
            });
        }
    }

    GC_DEVICE U operator()(U a, U b) const {
        with([&](auto op) { a = op(a, b); });
        return a;
    }

    // For a type that is known to be no float.
    template <bool Sum = false, class Body> GC_DEVICE void with_integers(Body body) const {
        if (Sum || op == GPUCOLL_OP_ADD) {
            body([](U a, U b) { return GC_ADD(a, b); });
        } else if constexpr (!Sum) {
            if (op == GPUCOLL_OP_MUL) {
                body([](U a, U b) { return GC_MUL(a, b); });
            } else if (op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX) {
                body([flip = flip](U a, U b) { return min(a ^ flip, b ^ flip) ^ flip; });
            } else {
                // What AND, OR and XOR give where both bits are set, and where one is.
                const U both = op == GPUCOLL_OP_XOR ? 0 : ~U{0};
                const U one = op == GPUCOLL_OP_AND ? 0 : ~U{0};
                body([=](U a, U b) { return (a & b & both) | ((a ^ b) & one); });
            }
        }
    }
};

} // namespace gc
