// The operators of scans as functions of bits. A kernel is compiled once per width, and branches on
// the operator around its few lines of arithmetic.
#pragma once

#include "ops/operators.h"
#include "warp.cuh"
#include <type_traits>

namespace gc {

template <class To, class From> GC_DEVICE To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

#define GC_OPERATOR(NAME, T)                                                                       \
    [](U a, U b) { return bits_as<U, T>(GC_##NAME(bits_as<T>(a), bits_as<T>(b))); }
#define GC_OPERATOR_CASE(NAME, T)                                                                  \
    case GPUCOLL_OP_##NAME: body(GC_OPERATOR(NAME, T)); break

// A scan's operator on a type of U's width.
template <class U> struct monoid {
    gpucoll_op op;
    gpucoll_type type;
    U neutral;
    U identity;

    explicit monoid(gpucoll_op op, gpucoll_type type)
        : op(op), type(type), neutral((U)gc_neutral(op, type)), identity((U)gc_identity(op, type)) {
    }

    // Calls body(f), where f(a, b) applies the operator. `Sum` promises that it is ADD.
    template <bool Sum = false, class Body> GC_DEVICE void with(Body body) const {
        using Float = std::conditional_t<sizeof(U) == 4, float, double>;
        using Signed = std::make_signed_t<U>;
        if constexpr (Sum) {
            gc_is_float(type) ? body(GC_OPERATOR(ADD, Float)) : body(GC_OPERATOR(ADD, U));
        } else if (gc_is_float(type)) {
            switch (op) {
            default:
                GC_OPERATOR_CASE(ADD, Float);
                GC_OPERATOR_CASE(MUL, Float);
                GC_OPERATOR_CASE(MIN, Float);
                GC_OPERATOR_CASE(MAX, Float);
            }
        } else if (gc_is_signed(type) && (op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX)) {
            switch (op) {
            default: GC_OPERATOR_CASE(MIN, Signed); GC_OPERATOR_CASE(MAX, Signed);
            }
        } else {
            switch (op) {
            default:
                GC_OPERATOR_CASE(ADD, U);
                GC_OPERATOR_CASE(MUL, U);
                GC_OPERATOR_CASE(MIN, U);
                GC_OPERATOR_CASE(MAX, U);
                GC_OPERATOR_CASE(AND, U);
                GC_OPERATOR_CASE(OR, U);
                GC_OPERATOR_CASE(XOR, U);
            }
        }
    }
};

#undef GC_OPERATOR_CASE
#undef GC_OPERATOR

} // namespace gc
