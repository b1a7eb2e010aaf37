// The table of operators, as types.
#pragma once

#include "common/units.cuh"
#include "ops/machine/instructions.h"

namespace gc::machine {

#define GC_DEFINE_OPERATOR(name, spelling, precedence, kind, types, expression)                    \
    struct op_##name {                                                                             \
        static constexpr gc_operator OP = GC_DO_##name;                                            \
        static constexpr gc_form FORM = GC_FORM_##kind;                                            \
        template <class T> static GC_DEVICE auto of(T x, [[maybe_unused]] T y) {                   \
            return expression;                                                                     \
        }                                                                                          \
    };
// An expression that serves signed and unsigned types has comparisons that are constant for some.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 68, 186, 514
GC_ARITHMETIC(GC_DEFINE_OPERATOR)
#pragma nv_diagnostic pop
#undef GC_DEFINE_OPERATOR

// One copy of a long operator serves all rounds. It takes a few at once, whose steps then overlap.
template <class Op, class T, int Count>
__device__ __noinline__ group<T, Count> call(group<T, Count> x, group<T, Count> y) {
#pragma unroll
    for (int k = 0; k < Count; k++) {
        x.at[k] = Op::of(x.at[k], y.at[k]);
    }
    return x;
}

// The operator and the type of a total.
template <class Operator, class Type, gpucoll_op NAME, gpucoll_type TYPE> struct fold {
    using Op = Operator;
    using T = Type;
    using Bits = bits_of<T>;

    static GC_DEVICE T neutral() { return bits_as<T>((Bits)gc_neutral(NAME, TYPE)); }
    GC_DEVICE T operator()(T x, T y) const { return Op::of(x, y); }
};

// Calls body(fold{}) for a port's code.
template <class Body> GC_DEVICE void with_fold(unsigned code, Body body) {
#define GC_CASE(type, name)                                                                        \
    case GC_CODE_##name##_##type:                                                                  \
        return body(fold<op_##name, gc_##type, GPUCOLL_OP_##name, GPUCOLL_##type>{});
#define GC_CASES(name, spelling, precedence, form, types, expression) types(GC_CASE, name)
    switch (code) {
        GC_FOLDS(GC_CASES)
    default: __builtin_unreachable();
    }
#undef GC_CASES
#undef GC_CASE
}

} // namespace gc::machine
