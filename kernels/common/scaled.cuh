// A float with an exponent of its own. The product of some neighbouring factors can leave the range
// of floats though a loop's running result never does, and 0 times its infinity would be NaN.
#pragma once

#include "base.cuh"
#include "units.cuh"
#include <cuda/std/limits>
#include <type_traits>

namespace gc {

template <class F> GC_DEVICE bool is_finite(F x) {
    return fabs(x) <= cuda::std::numeric_limits<F>::max();
}

// It is `fraction` * 2^`exponent`. The fraction's magnitude is in [1, 2), unless it is a zero, an
// infinity or a NaN that a factor brought.
template <class F> struct __attribute__((packed, aligned(4))) scaled {
    using limits = cuda::std::numeric_limits<F>;
    using Bits = bits_of<F>;

    // Scaling by this much makes any float overflow or vanish. An exponent that gets there becomes
    // one of two marks and stays, whatever factors follow, as a loop's result does. A sum of 32
    // exponents still shows a mark, and is above RARE if one of them is OVERFLOWED.
    static constexpr int LIMIT = limits::max_exponent * 11 / 4;
    static constexpr int VANISHED = -(1 << 17), RARE = 1 << 20, OVERFLOWED = 3 << 21;

    F fraction;
    int exponent;

    static GC_DEVICE scaled one() { return {1, 0}; }

    static GC_DEVICE scaled of(F x) {
        int exponent;
        const F fraction = frexp(x, &exponent);
        return {2 * fraction, exponent - 1};
    }

    // As `of`, for any number but a denormal.
    static GC_DEVICE scaled of_normal(F x) {
        constexpr int SHIFT = limits::digits - 1, BIAS = limits::max_exponent - 1;
        const int field = (int)(bits_as<Bits>(x) >> SHIFT) & (2 * BIAS + 1);
        const int exponent = (unsigned)(field - 1) < 2 * BIAS ? field - BIAS : 0;
        return {bits_as<F>(bits_as<Bits>(x) - ((Bits)exponent << SHIFT)), exponent};
    }

    // The product with factors that come `later`.
    GC_DEVICE scaled operator*(scaled later) const {
        const F product = fraction * later.fraction;
        const bool carries = fabs(product) >= 2;
        const int sum = exponent + (abs(exponent) > LIMIT ? 0 : later.exponent + carries);
        return {carries ? product * F(0.5) : product, bounded(sum)};
    }

    // The operator; see at_best_speed.
    struct multiply {
        struct quick {
            GC_DEVICE scaled operator()(scaled earlier, scaled later) const {
                return {earlier.fraction * later.fraction, earlier.exponent + later.exponent};
            }
        };

        GC_DEVICE scaled operator()(scaled earlier, scaled later) const { return earlier * later; }
    };

    GC_DEVICE bool is_rare() const { return exponent > RARE; }

    GC_DEVICE scaled settled() const {
        const scaled own = of_normal(fraction);
        return {own.fraction, bounded(exponent + own.exponent)};
    }

    // The product with a float. The scaling takes three steps, as no float holds 2^LIMIT.
    GC_DEVICE F times(F x) const {
        const int whole = max(-LIMIT, min(exponent, LIMIT)), third = whole * 85 >> 8;
        return x * (fraction * power(third)) * power(third) * power(whole - 2 * third);
    }

    GC_DEVICE F value() const { return times(1); }

  private:
    static GC_DEVICE int bounded(int n) {
        return n < -LIMIT ? VANISHED : n > LIMIT ? OVERFLOWED : n;
    }

    static GC_DEVICE F power(int n) {
        return bits_as<F>((Bits)(n + limits::max_exponent - 1) << (limits::digits - 1));
    }
};

// The product of a few factors, given as bits, in plain floats.
template <class F> struct plain_product {
    F value = 1;
    F least = 1; // of the partial products' magnitudes
    bool has_zero = false;

    template <class Bits, int N> GC_DEVICE explicit plain_product(const Bits (&factors)[N]) {
#pragma unroll
        for (const Bits bits : factors) {
            value *= bits_as<F>(bits);
            least = fmin(least, fabs(value));
            has_zero |= bits_as<F>(bits) == 0;
        }
    }

    // Whether it has lost nothing to overflow or underflow.
    GC_DEVICE bool is_sound() const {
        return is_finite(value) && (has_zero || least >= scaled<F>::limits::min());
    }
};

} // namespace gc
