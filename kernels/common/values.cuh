// A thread's batch of numbers, and the steps of an iterator on it. It gives the results of
// ops/apply.h, but branches once for the whole batch, and spends 64-bit arithmetic only on types
// that have 64 bits.
#pragma once

#include "ops/half.h"
#include "ops/lookup.h"
#include "units.cuh"
#include "warp.cuh"

namespace gc {

// Whether no value in the chain has more than 32 bits, nor any row that it reads.
inline bool is_narrow(const gc_input &in) {
    bool narrow = gc_is_number(in.source_type) && gc_size(in.source_type) <= 4;
    for (const gc_step *step = in.step; step < in.step + in.steps; step++) {
        narrow = narrow && gc_is_number(step->type) && gc_size(step->type) <= 4 &&
                 (step->kind != GC_STEP_LOOKUP || step->table.count <= INT32_MAX);
    }
    return narrow;
}

// Types of up to 32 bits are held in `low`, extended by their own signedness. A batch that is not
// `Wide` serves narrow chains alone, and so holds twice the values in as many registers.
template <int N, bool Wide = true> struct values {
    uint32_t low[N] = {};
    uint32_t high[N] = {};

    static GC_DEVICE bool has_64_bits(gpucoll_type type) { return Wide && gc_size(type) == 8; }

    template <class T> GC_DEVICE T get(int k) const {
        if constexpr (sizeof(T) == 4) {
            return bits_as<T>(low[k]);
        } else {
            return bits_as<T>((Wide ? (uint64_t)high[k] << 32 : 0) | low[k]);
        }
    }

    template <class T> GC_DEVICE void set(int k, T value) {
        if constexpr (sizeof(T) == 8) {
            low[k] = (uint32_t)bits_as<uint64_t>(value);
            high[k] = (uint32_t)(bits_as<uint64_t>(value) >> 32);
        } else if constexpr (sizeof(T) == 4) {
            low[k] = bits_as<uint32_t>(value);
        } else {
            low[k] = value;
        }
    }

    // Value k becomes make(k).
    template <class Make> GC_DEVICE void fill(Make make) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            set(k, make(k));
        }
    }

    // Cuts integers down to a type of 8 or 16 bits, and leaves other types alone.
    GC_DEVICE void wrap(gpucoll_type type) {
        if (gc_size(type) < 4) {
            const uint32_t selector = part_selector(type, 0);
            fill([&](int k) { return permute(low[k], selector); });
        }
    }

    // Extends integers to 64 bits.
    GC_DEVICE void widen(gpucoll_type type) {
        if (gc_size(type) < 8) {
            const uint32_t sign = gc_is_signed(type) ? UINT32_MAX : 0;
#pragma unroll
            for (int k = 0; k < N; k++) {
                high[k] = (uint32_t)((int32_t)low[k] >> 31) & sign;
            }
        }
    }
};

// The operand of a map, in the shape of a batch.
struct same_value {
    uint64_t bits;

    template <class T> GC_DEVICE T get(int) const {
        if constexpr (sizeof(T) == 4) {
            return bits_as<T>((uint32_t)bits);
        } else {
            return bits_as<T>(bits);
        }
    }
};

#define GC_EACH(expression)                                                                        \
    a.fill([&](int k) {                                                                            \
        [[maybe_unused]] const T x = a.template get<T>(k);                                         \
        [[maybe_unused]] const T y = b.template get<T>(k);                                         \
        return (expression);                                                                       \
    });                                                                                            \
    break

// `order` maps operands to values that compare as they should.
template <class T, class Values, class Operands, class Order>
GC_DEVICE void compare(gpucoll_op op, Values &a, const Operands &b, Order order) {
    switch (op) {
    case GPUCOLL_OP_LT: GC_EACH(order(x) < order(y));
    case GPUCOLL_OP_LE: GC_EACH(order(x) <= order(y));
    case GPUCOLL_OP_GT: GC_EACH(order(x) > order(y));
    case GPUCOLL_OP_GE: GC_EACH(order(x) >= order(y));
    default: GC_EACH((x == y) == (op == GPUCOLL_OP_EQ));
    }
}

template <class T, bool Unary, class Values, class Operands>
GC_DEVICE void apply_to_floats(gpucoll_op op, Values &a, const Operands &b) {
    using Bits = bits_of<T>;
    constexpr Bits SIGN = Bits{1} << (8 * sizeof(T) - 1);
    if (Unary && gc_op_is(op, GC_OP_UNARY)) {
        switch (op) {
        case GPUCOLL_OP_NEG: GC_EACH(bits_as<Bits>(x) ^ SIGN);
        case GPUCOLL_OP_ABS: GC_EACH(bits_as<Bits>(x) & ~SIGN);
        default: GC_EACH(GC_MUL(x, x));
        }
        return;
    }
    switch (op) {
    case GPUCOLL_OP_ADD: GC_EACH(GC_ADD(x, y));
    case GPUCOLL_OP_MUL: GC_EACH(GC_MUL(x, y));
    case GPUCOLL_OP_MIN: GC_EACH(GC_MIN(x, y));
    case GPUCOLL_OP_MAX: GC_EACH(GC_MAX(x, y));
    case GPUCOLL_OP_SUB: GC_EACH(x - y);
    case GPUCOLL_OP_DIV: GC_EACH(x / y);
    default: compare<T>(op, a, b, [](T x) { return x; });
    }
}

// As gc_divide.
template <class T> GC_DEVICE T divide_in_line(T x, T y, T sign, bool remainder) {
    const auto negated_if = [](T value, bool negative) { return negative ? 0 - value : value; };
    const T quotient =
        negated_if(negated_if(x, x & sign) / negated_if(y, y & sign), (x ^ y) & sign);
    return remainder ? x - quotient * y : quotient;
}

template <class T> __device__ __noinline__ T divide(T x, T y, T sign, bool remainder) {
    return y ? divide_in_line(x, y, sign, remainder) : 0;
}

// `T` is unsigned. Only a zip's operands can be bad, and only a map's operator can be `Unary`.
template <class T, bool Unary, class Values, class Operands>
GC_DEVICE gc_fault apply_to_integers(gpucoll_op op, gpucoll_type type, Values &a,
                                     const Operands &b) {
    using Signed = std::make_signed_t<T>;
    const T sign = (T)gc_is_signed(type) << (8 * sizeof(T) - 1);
    const unsigned width = 8 * gc_size(type);
    if (Unary && gc_op_is(op, GC_OP_UNARY)) {
        switch (op) {
        case GPUCOLL_OP_NEG: GC_EACH(0 - x);
        case GPUCOLL_OP_ABS: GC_EACH(x & sign ? 0 - x : x);
        case GPUCOLL_OP_SQUARE: GC_EACH(GC_MUL(x, x));
        default: GC_EACH((T)gc_popcount(x & (T)gc_low_bits(width)));
        }
        return 0;
    }
    bool bad = false;
    const auto checked = [&](bool good, T result) {
        bad |= !Unary && !good;
        return Unary || good ? result : 0;
    };
    switch (op) {
    case GPUCOLL_OP_ADD: GC_EACH(GC_ADD(x, y));
    case GPUCOLL_OP_MUL: GC_EACH(GC_MUL(x, y));
    case GPUCOLL_OP_MIN: GC_EACH(min(x ^ sign, y ^ sign) ^ sign);
    case GPUCOLL_OP_MAX: GC_EACH(max(x ^ sign, y ^ sign) ^ sign);
    case GPUCOLL_OP_AND: GC_EACH(GC_AND(x, y));
    case GPUCOLL_OP_OR: GC_EACH(GC_OR(x, y));
    case GPUCOLL_OP_XOR: GC_EACH(GC_XOR(x, y));
    case GPUCOLL_OP_ANDNOT: GC_EACH(x & ~y);
    case GPUCOLL_OP_SUB: GC_EACH(x - y);
    case GPUCOLL_OP_DIV:
    case GPUCOLL_OP_MOD:
        // The compiler finds the reciprocal of a map's divisor once.
        if constexpr (Unary && sizeof(T) == 4) {
            GC_EACH(divide_in_line(x, y, sign, op == GPUCOLL_OP_MOD));
        } else {
            GC_EACH(checked(y != 0, divide(x, y, sign, op == GPUCOLL_OP_MOD)));
        }
    case GPUCOLL_OP_SHL: GC_EACH(checked(y < width, x << y % (8 * sizeof(T))));
    case GPUCOLL_OP_SHR:
        GC_EACH(checked(y < width,
                        sign ? (T)((Signed)x >> y % (8 * sizeof(T))) : x >> y % (8 * sizeof(T))));
    default: compare<T>(op, a, b, [=](T x) { return x ^ sign; });
    }
    return bad ? GC_BAD_OPERAND : 0;
}

#undef GC_EACH

// a = a op b, where `b` is a batch or the same_value. `Held`, unless 0, promises that the type is
// held in 4 bytes or in 8.
template <int Held = 0, class Values, class Operands>
GC_DEVICE gc_fault apply(gpucoll_op op, gpucoll_type type, Values &a, const Operands &b) {
    constexpr bool UNARY = std::is_same_v<Operands, same_value>;
    gc_fault fault = 0;
    if (Held ? Held == 8 : a.has_64_bits(type)) {
        if (type == GPUCOLL_F64) {
            apply_to_floats<double, UNARY>(op, a, b);
        } else {
            fault = apply_to_integers<uint64_t, UNARY>(op, type, a, b);
        }
    } else if (type == GPUCOLL_F32) {
        apply_to_floats<float, UNARY>(op, a, b);
    } else {
        fault = apply_to_integers<uint32_t, UNARY>(op, type, a, b);
        if (!gc_op_is(op, GC_OP_COMPARES)) {
            a.wrap(type);
        }
    }
    return fault;
}

template <class To, class Values> GC_DEVICE void integers_to_floats(gpucoll_type from, Values &v) {
    if (v.has_64_bits(from) && from == GPUCOLL_U64) {
        v.fill([&](int k) { return (To)v.template get<uint64_t>(k); });
    } else if (v.has_64_bits(from)) {
        v.fill([&](int k) { return (To)v.template get<int64_t>(k); });
    } else if (from == GPUCOLL_U32) {
        v.fill([&](int k) { return (To)v.template get<uint32_t>(k); });
    } else {
        v.fill([&](int k) { return (To)v.template get<int32_t>(k); });
    }
}

// The GPU's conversions saturate, but do not all turn a NaN into 0.
template <class Values>
GC_DEVICE void floats_to_integers(gpucoll_type from, gpucoll_type to, Values &v) {
    const auto least = (int64_t)gc_neutral(GPUCOLL_OP_MAX, to);
    const auto most = (int64_t)gc_neutral(GPUCOLL_OP_MIN, to);
    if (!v.has_64_bits(from) && to == GPUCOLL_U32) {
        v.fill([&](int k) { return __float2uint_rz(v.template get<float>(k)); });
        return;
    }
    if (!v.has_64_bits(from) && !v.has_64_bits(to)) {
        v.fill([&](int k) {
            return max(min(__float2int_rz(v.template get<float>(k)), (int)most), (int)least);
        });
        return;
    }
    if (from == GPUCOLL_F32) {
        v.fill([&](int k) { return (double)v.template get<float>(k); });
    }
    if (to == GPUCOLL_U64) {
        v.fill([&](int k) { return __double2ull_rz(fmax(v.template get<double>(k), 0.0)); });
    } else {
        v.fill([&](int k) {
            const double x = v.template get<double>(k);
            return x == x ? max(min((int64_t)__double2ll_rz(x), most), least) : 0;
        });
    }
}

template <class Values>
GC_DEVICE void round_to_halves(gpucoll_type from, gpucoll_type to, Values &v) {
    if (from != GPUCOLL_F32) {
        v.fill([&](int k) { return gc_odd_f32(from, v.template get<uint64_t>(k)); });
    }
    if (to == GPUCOLL_F16) {
        v.fill([&](int k) { return gc_round_to_half(GPUCOLL_F16, v.low[k]); });
    } else {
        v.fill([&](int k) { return gc_round_to_half(GPUCOLL_BF16, v.low[k]); });
    }
}

template <class Values> GC_DEVICE void convert(gpucoll_type from, gpucoll_type to, Values &v) {
    if (from == GPUCOLL_F16) {
        v.fill([&](int k) { return gc_widen_half(GPUCOLL_F16, v.low[k]); });
    } else if (from == GPUCOLL_BF16) {
        v.fill([&](int k) { return gc_widen_half(GPUCOLL_BF16, v.low[k]); });
    }
    from = gc_work_type(from);
    if (gc_is_half(to)) {
        round_to_halves(from, to, v);
    } else if (!gc_is_float(from)) {
        if (to == GPUCOLL_F32) {
            integers_to_floats<float>(from, v);
        } else if (v.has_64_bits(to) && to == GPUCOLL_F64) {
            integers_to_floats<double>(from, v);
        } else if (v.has_64_bits(to)) {
            v.widen(from);
        } else {
            v.wrap(to);
        }
    } else if (!gc_is_float(to)) {
        floats_to_integers(from, to, v);
    } else if (from == GPUCOLL_F32 && v.has_64_bits(to)) {
        v.fill([&](int k) { return (double)v.template get<float>(k); });
    } else if (v.has_64_bits(from) && to == GPUCOLL_F32) {
        v.fill([&](int k) { return (float)v.template get<double>(k); });
    }
}

// The row that an index reads, as in gc_bound.
static __device__ __noinline__ uint64_t row_by_rule(const gc_step &step, gpucoll_type type,
                                                    uint64_t index) {
    index = gc_wrap(type, index);
    gc_bound((gpucoll_bounds)step.rule, type, step.table.count, &index, 1);
    return index;
}

template <int N, bool Wide>
GC_DEVICE gc_fault look_up(const gc_step &step, gpucoll_type type, values<N, Wide> &v) {
    using Row = std::conditional_t<Wide, uint64_t, uint32_t>;
    using Signed = std::make_signed_t<Row>;
    const auto row = [&](int k) { return v.template get<Row>(k); };
    const gc_table &table = step.table;
    v.widen(type);
    bool outside = false;
#pragma unroll
    for (int k = 0; k < N; k++) {
        outside |= row(k) >= (Row)table.count;
    }
    if (outside) {
        v.fill([&](int k) { return (Row)row_by_rule(step, type, row(k)); });
    }
    const bool reads = !Wide || !gc_is_record(step.type);
    if (reads && table.reach) {
        v.fill([&](int k) { return gc_table_bits(&table, gc_size(step.type), (Signed)row(k)); });
    } else if (reads) {
        with_number<Wide>(gc_size(step.type), [&](auto unit) {
            const auto *rows = static_cast<const decltype(unit) *>(table.data);
            v.fill([&](int k) { return (Signed)row(k) < 0 ? unit : rows[row(k)]; });
        });
    }
    if (gc_is_signed(step.type)) {
        v.wrap(step.type);
    }
    const bool faults =
        step.rule == GPUCOLL_BOUNDS_REPORT || (!table.count && step.rule != GPUCOLL_BOUNDS_ZERO);
    return outside && faults ? GC_BAD_INDEX << step.site : 0;
}

// Takes values of the source through every step. For records the results are rows; see gc_rows.
template <class Values> GC_DEVICE gc_fault apply_steps(const gc_input &in, Values &v) {
    gpucoll_type type = in.source_type;
    gc_fault fault = 0;
#pragma unroll 1
    for (uint32_t s = 0; s < in.steps; s++) {
        const gc_step &step = in.step[s];
        if (step.kind == GC_STEP_MAP) {
            apply((gpucoll_op)step.rule, type, v, same_value{step.operand});
        } else if (step.kind == GC_STEP_CAST) {
            convert(type, step.type, v);
        } else {
            fault |= look_up(step, type, v);
        }
        type = step.type;
    }
    return fault;
}

} // namespace gc
