// Reads a thread's batch of an input.
#pragma once

#include "values.cuh"

namespace gc {

// A warp's N * 32 consecutive elements, of which the first `valid` exist. Lanes take turns with
// `Width` elements each, which one load or store moves where the addresses allow.
template <int N, int Width> struct warp_batch {
    static constexpr unsigned SIZE = N * 32;

    uint64_t base;
    unsigned valid; // not 0
    unsigned turn;  // this lane's

    GC_DEVICE warp_batch(uint64_t base, unsigned valid)
        : base(base), valid(valid), turn(fresh_lane()) {}

    GC_DEVICE unsigned place(int k) const { return (k / Width * 32 + turn) * Width + k % Width; }

    // Places past the end repeat the last element, and so add no fault.
    GC_DEVICE unsigned operator()(int k) const { return min(place(k), valid - 1); }

    template <class T> GC_DEVICE bool moves_in_groups(const T *first) const {
        return valid == SIZE && is_aligned(first, alignof(group<T, Width>));
    }

    // Extends the elements with zeros.
    template <class T, bool Wide> GC_DEVICE void load(const T *data, values<N, Wide> &v) const {
        const T *first = data + base;
        if (Width > 1 && moves_in_groups(first)) {
            // Narrow elements are loaded as words, and taken apart with one instruction each.
            constexpr int PARTS = sizeof(T) < 4 && sizeof(T) * Width >= 4 ? 4 / sizeof(T) : 1;
            using Words = group<std::conditional_t<PARTS == 1, T, uint32_t>, Width / PARTS>;
            const Words *mine = reinterpret_cast<const Words *>(first) + turn;
            Words x[N / Width];
#pragma unroll
            for (int k = 0; k < N / Width; k++) {
                x[k] = mine[k * 32];
            }
            v.fill([&](int k) {
                const auto word = x[k / Width].at[k % Width / PARTS];
                if constexpr (PARTS == 1) {
                    return word;
                } else {
                    return permute(word, part_selector(gc_unsigned(sizeof(T)), k % PARTS));
                }
            });
        } else {
            v.fill([&](int k) { return first[(*this)(k)]; });
        }
    }

    // The whole warp calls, and may store over what it loaded.
    template <class T, bool Wide> GC_DEVICE void store(const values<N, Wide> &v, T *data) const {
        using Held = bits_of<T>;
        T *first = data + base;
        if (moves_in_groups(first)) {
#pragma unroll
            for (int k = 0; k < N / Width; k++) {
                group<T, Width> x;
#pragma unroll
                for (int j = 0; j < Width; j++) {
                    x.at[j] = (T)v.template get<Held>(k * Width + j);
                }
                (reinterpret_cast<group<T, Width> *>(first) + turn)[k * 32] = x;
            }
        } else {
            __syncwarp();
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (place(k) < valid) {
                    first[place(k)] = (T)v.template get<Held>(k);
                }
            }
        }
    }
};

// The elements at base + places[k]. `base` may have wrapped below 0.
template <int N> struct scattered_batch {
    uint64_t base;
    const unsigned (&places)[N];

    GC_DEVICE unsigned operator()(int k) const { return places[k]; }

    template <class T, bool Wide> GC_DEVICE void load(const T *data, values<N, Wide> &v) const {
        v.fill([&](int k) { return (data + base)[places[k]]; });
    }
};

template <class Batch, int N, bool Wide>
GC_DEVICE void read_array(gpucoll_type type, const void *data, const Batch &batch,
                          values<N, Wide> &v) {
    with_number<Wide>(gc_size(type),
                      [&](auto unit) { batch.load(static_cast<const decltype(unit) *>(data), v); });
    if (gc_is_signed(type)) {
        v.wrap(type);
    }
}

// Indices, extended to 64 bits.
template <class Batch, int N>
GC_DEVICE void read_indices(const gc_array &indices, const Batch &batch, values<N> &v) {
    if (GC_IS_WIDE_INDEX(indices.type)) {
        batch.load(static_cast<const uint64_t *>(indices.data), v);
    } else {
        batch.load(static_cast<const uint32_t *>(indices.data), v);
        v.widen(indices.type);
    }
}

// Replaces those that are not below `count` by GC_NO_INDEX, with the fault that gc_miss gives.
template <int N> GC_DEVICE gc_fault mark_misses(gpucoll_type type, uint64_t count, values<N> &v) {
    gc_fault fault = 0;
    v.fill([&](int k) {
        const auto index = v.template get<uint64_t>(k);
        fault |= index < count ? 0 : gc_miss(type, index);
        return index < count ? index : GC_NO_INDEX;
    });
    return fault;
}

// One element of a counting source of floats.
static __device__ __noinline__ uint64_t counted_float(const gc_input &in, uint64_t position) {
    const uint64_t i = in.first + position;
    return in.source_type == GPUCOLL_F32
               ? gc_of_f32(gc_f32(in.value[0]) + (float)i * gc_f32(in.value[1]))
               : gc_of_f64(gc_f64(in.value[0]) + (double)i * gc_f64(in.value[1]));
}

template <class Batch, int N, bool Wide>
GC_DEVICE void read_source(const gc_input &in, const Batch &batch, values<N, Wide> &v) {
    const gpucoll_type type = in.source_type;
    const bool records = Wide && gc_is_record(type);
    const uint64_t first = in.first + batch.base;
    if (in.source == GC_SOURCE_ARRAY && !records) {
        read_array(type, in.data, batch, v);
    } else if (in.source == GC_SOURCE_CONSTANT) {
        v.fill([&](int) { return records ? 0 : in.value[0]; });
    } else if (in.source == GC_SOURCE_BITS) {
        const uint32_t *words = static_cast<const uint32_t *>(in.data) + ((int64_t)first >> 5);
        v.fill([&](int k) {
            const unsigned bit = (unsigned)first % 32 + batch(k);
            return (words[bit / 32] >> bit % 32 ^ (uint32_t)in.value[0]) & 1;
        });
    } else if (gc_is_float(type)) {
        v.fill([&](int k) { return counted_float(in, batch.base + batch(k)); });
    } else {
        // The rows of an array of records count too.
        const uint64_t step = records ? 1 : in.value[1];
        const uint64_t start = records ? batch.base : in.value[0] + first * step;
        v.fill([&](int k) { return start + batch(k) * step; });
        if (!records) {
            v.wrap(type);
        }
    }
}

template <class Batch, int N, bool Wide>
GC_DEVICE gc_fault evaluate(const gc_input &in, const Batch &batch, values<N, Wide> &v) {
    read_source(in, batch, v);
    return apply_steps(in, v);
}

// Starts to bring `count` elements of an array into L2. Only 32 lines are
// fetched. The whole warp calls.
GC_DEVICE void prefetch_elements(const void *data, unsigned size, uint64_t first, unsigned count) {
    const unsigned offset = fresh_lane() * LINE_BYTES;
    if (offset < count * size) {
        prefetch_line(static_cast<const char *>(data) + first * size + offset);
    }
}

// Those that lie below `n`.
GC_DEVICE void prefetch_elements(const void *data, unsigned size, uint64_t first, unsigned count,
                                 uint64_t n) {
    prefetch_elements(data, size, first, (unsigned)gc_min(n - gc_min(n, first), count));
}

GC_DEVICE void prefetch_source(const gc_input &in, uint64_t first, unsigned count, uint64_t n) {
    if (in.source == GC_SOURCE_ARRAY) {
        prefetch_elements(in.data, gc_size(in.source_type), first, count, n);
    }
}

// The batches of a narrow chain and of a wide one. An evaluator's code grows with its batch, and a
// new context takes time to load it, so kernels that seldom meet a wide chain take FEW at a time.
constexpr int NARROW = tuning::evaluated_at_once;
constexpr int WIDE = NARROW / 2;
constexpr int FEW = NARROW / 4;

// Evaluates a narrow chain at once, and a wide one in parts. word(v, k) makes 32 bits of a wide
// chain's value.
template <class Word>
GC_DEVICE gc_fault evaluate_words(const gc_input &in, bool narrow, const warp_batch<NARROW, 4> &at,
                                  uint32_t (&x)[NARROW], Word word) {
    gc_fault fault = 0;
    if (narrow) {
        values<NARROW, false> v;
        fault = evaluate(in, at, v);
#pragma unroll
        for (int k = 0; k < NARROW; k++) {
            x[k] = v.low[k];
        }
        return fault;
    }
    using part = warp_batch<FEW, 4>;
    prefetch_source(in, at.base, at.valid, at.base + at.valid);
#pragma unroll 1
    for (unsigned first = 0; first < at.SIZE; first += part::SIZE) {
        const unsigned lead = min(first, at.valid - 1);
        values<FEW> v;
        fault |= evaluate(in, part(at.base + lead, min(at.valid - lead, part::SIZE)), v);
        // Each part shifts in from the end, since registers cannot be indexed by `first`.
#pragma unroll
        for (int k = 0; k < NARROW; k++) {
            x[k] = k + FEW < NARROW ? x[(k + FEW) % NARROW] : word(v, k % FEW);
        }
    }
    return fault;
}

} // namespace gc
