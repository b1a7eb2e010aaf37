// What some steps of a float recurrence do to the value before them: x -> a * x + b.
#pragma once

#include "scaled.cuh"

namespace gc {

// `a` is a scaled number. If the steps overflow, a loop's result is infinite from there on, and
// only its sign is in question. The map is then x -> (a * x + b) * infinity.
template <class F> struct __attribute__((packed, aligned(4))) float_map {
    enum : uint32_t { OVERFLOWS = 1, HAS_INFINITE_FACTOR = 2 };
    static constexpr int KIND_SHIFT = 24;

    F fraction;
    F b;
    int32_t scale; // the sum of a's exponent and the shifted kind

    static GC_DEVICE float_map of(scaled<F> a, F b, uint32_t kind = 0) {
        return {a.fraction, b, a.exponent + (int32_t)(kind << KIND_SHIFT)};
    }

    static GC_DEVICE float_map of_step(F a, F b) {
        return isinf(a) && is_finite(b) ? of({copysign(F(1), a), 0}, 0, HAS_INFINITE_FACTOR)
                                        : of(scaled<F>::of(a), b);
    }

    // Of a few steps, which take 0 to `b`. Plain floats mostly serve for so few, and always where
    // the map `restarts`. step(k) gives the map of one.
    template <class Bits, int N, class Step>
    static GC_DEVICE float_map of_steps(const Bits (&factors)[N], F b, bool restarts, Step step) {
        const plain_product<F> product(factors);
        if (restarts || (product.is_sound() && is_finite(b))) {
            return of(scaled<F>::of_normal(product.value), b);
        }
        float_map map = {1, -F(0)};
#pragma unroll 1
        for (unsigned k = 0; k < N; k++) {
            map = compose{}(map, step(k));
        }
        return map;
    }

    GC_DEVICE scaled<F> a() const {
        return {fraction, scale - (int32_t)(kind() << KIND_SHIFT)};
    }
    GC_DEVICE uint32_t kind() const {
        return (scale + (1 << (KIND_SHIFT - 1))) >> KIND_SHIFT;
    }

    // The result of a map that starts from a known value. Steps that overflowed from 0 may have
    // cancelled against that value.
    GC_DEVICE F value() const {
        return kind() && (b != 0 || kind() != OVERFLOWS) ? b * scaled<F>::limits::infinity() : b;
    }

    GC_DEVICE bool is_rare() const {
        return plain_a().is_rare() || !is_finite(b);
    }
    GC_DEVICE float_map settled() const {
        return of(plain_a().settled(), b);
    }

    // The operator; see at_best_speed.
    struct compose {
        struct quick {
            GC_DEVICE float_map operator()(float_map earlier, float_map later) const {
                return {earlier.fraction * later.fraction,
                        later.plain_a().times(earlier.b) + later.b, earlier.scale + later.scale};
            }
        };

        GC_DEVICE float_map operator()(float_map earlier, float_map later) const {
            const F sum = later.a().times(earlier.b) + later.b;
            return __builtin_expect(earlier.kind() || !is_finite(sum), 0)
                       ? earlier.then_unbounded(later, sum)
                       : of(earlier.a() * later.a(), sum, later.kind());
        }
    };

    // As `compose`, where only the result's value will be asked for.
    struct advance {
        GC_DEVICE float_map operator()(float_map known, float_map later) const {
            const F sum = later.plain_a().times(known.b) + later.b;
            const bool is_plain =
                max(known.scale, later.scale) <= scaled<F>::RARE && is_finite(sum);
            return __builtin_expect(is_plain, 1) ? float_map{0, sum, 0} : compose{}(known, later);
        }
    };

  private:
    // For a map of no kind. For any other, the number is rare.
    GC_DEVICE scaled<F> plain_a() const {
        return {fraction, scale};
    }

    GC_DEVICE float_map then_unbounded(float_map later, F sum) const {
        const bool is_ordinary =
            is_finite(later.fraction) && later.fraction != 0 && is_finite(later.b);
        if (kind() && is_ordinary) {
            const F sign = copysign(F(1), later.fraction);
            return {fraction * sign, b * sign, scale};
        }
        if (kind() || !is_ordinary || !is_finite(b)) {
            return of(a() * later.a(), kind() ? value() * later.fraction + later.b : sum,
                      later.kind());
        }
        // The sum has overflowed, so both terms are divided by about its size.
        const scaled<F> own = scaled<F>::of(b);
        return of(a() * scaled<F>{later.fraction, -own.exponent},
                  own.fraction * later.fraction +
                      ldexp(later.b, -own.exponent - later.a().exponent),
                  later.kind() | OVERFLOWS);
    }
};

} // namespace gc
