// One warp's tile of a scan, in shared memory. Global memory is read and written with
// neighbouring lanes on neighbouring addresses, while each lane computes on 64 consecutive bytes.
// Quads of 16 bytes are swizzled so that neither pattern has bank conflicts.
#pragma once

#include "evaluate.cuh"
#include <cuda_pipeline_primitives.h>

namespace gc {

constexpr unsigned WARP_QUADS = tuning::scan_warp_quads;
constexpr size_t WARP_BYTES = WARP_QUADS * sizeof(uint4);

// What each warp tile asks about an input, which the host works out once.
struct input_form {
    uint32_t width; // of the source's elements, or 0 if it is no array
    bool narrow;

    explicit input_form(const gc_input &in)
        : width(in.source == GC_SOURCE_ARRAY ? gc_size(in.source_type) : 0), narrow(is_narrow(in)) {
    }
};

// The whole warp calls each function. Elements past `valid` hold anything.
template <class U, unsigned Quads = WARP_QUADS> struct warp_tile {
    static constexpr unsigned PER_QUAD = sizeof(uint4) / sizeof(U);
    static constexpr unsigned SIZE = Quads * PER_QUAD;
    static constexpr unsigned PER_LANE = SIZE / 32;
    static constexpr unsigned STRIPES = Quads / 32;

    uint4 *quads;
    uint64_t base; // the position of its first element
    unsigned valid;

    // Of an input of n elements.
    static GC_DEVICE warp_tile at(uint4 *quads, uint64_t base, uint64_t n) {
        const auto left = (int64_t)(n - base);
        return {quads, base, left >= SIZE ? SIZE : left < 0 ? 0 : (unsigned)left};
    }

    static GC_DEVICE unsigned slot(unsigned quad) { return quad ^ (quad / 8 % 4); }
    static GC_DEVICE unsigned place(unsigned i) { return i ^ (i / PER_QUAD / 8 % 4 * PER_QUAD); }
    GC_DEVICE U &operator[](unsigned i) const { return reinterpret_cast<U *>(quads)[place(i)]; }

    // Starts to copy the source, or where it has another width, to bring it into the cache.
    template <bool Plain> GC_DEVICE void request(const gc_input &in, input_form form) const {
        const U *from = static_cast<const U *>(in.data) + base;
        if (!Plain && form.width != sizeof(U)) {
            if (form.width) {
                prefetch_elements(in.data, form.width, base, valid);
            }
        } else if (valid == SIZE && is_aligned(from)) {
            // The swizzle repeats every stripe of quads.
            uint4 *to = quads + slot(lane());
            from += lane() * PER_QUAD;
#pragma unroll
            for (int k = 0; k < STRIPES; k++) {
                __pipeline_memcpy_async(to + k * 32, from + k * 32 * PER_QUAD, 16);
            }
        } else {
            const unsigned first = fresh_lane();
#pragma unroll
            for (unsigned k = 0; k < PER_LANE; k++) {
                // The swizzle repeats every four stripes.
                U *to = &(*this)[k % 4 * 32 + first] + k / 4 * 128;
                if (k * 32 + first < valid) {
                    __pipeline_memcpy_async(to, from + k * 32 + first, sizeof(U));
                }
            }
        }
    }

    // Evaluates N elements for each lane, from element `first` on.
    template <int N, bool Wide>
    GC_DEVICE gc_fault evaluate_part(const gc_input &in, input_form form, unsigned first) const {
        using elements = group<U, PER_QUAD>;
        const warp_batch<N, PER_QUAD> at = {base + first, min(valid - first, N * 32)};
        const auto quad = [&](int k) -> uint4 & {
            return quads[slot(first / PER_QUAD + k * 32 + at.turn)];
        };
        values<N, Wide> v;
        if (form.width != sizeof(U)) {
            read_source(in, at, v);
        } else if (at.valid == at.SIZE) {
            elements x[N / PER_QUAD];
#pragma unroll
            for (int k = 0; k < N / (int)PER_QUAD; k++) {
                x[k] = bits_as<elements>(quad(k));
            }
            v.fill([&](int k) { return x[k / PER_QUAD].at[k % PER_QUAD]; });
        } else {
            v.fill([&](int k) { return (*this)[first + at(k)]; });
        }
        const gc_fault fault = apply_steps(in, v);
        __syncwarp();
#pragma unroll
        for (int k = 0; k < N / (int)PER_QUAD; k++) {
            elements x;
#pragma unroll
            for (int j = 0; j < PER_QUAD; j++) {
                x.at[j] = v.template get<U>(k * PER_QUAD + j);
            }
            quad(k) = bits_as<uint4>(x);
        }
        return fault;
    }

    // Once the request has arrived, turns the source into the iterator's values.
    GC_DEVICE gc_fault evaluate(const gc_input &in, input_form form) const {
        constexpr int N = sizeof(U) == 4 ? FEW : PER_LANE;
        gc_fault fault = 0;
        if constexpr (sizeof(U) == 4) {
            if (form.narrow && valid) {
                fault = evaluate_part<PER_LANE, false>(in, form, 0);
            }
        }
#pragma unroll 1
        for (unsigned first = 0; !form.narrow && first < valid; first += N * 32) {
            fault |= evaluate_part<N, true>(in, form, first);
        }
        __syncwarp();
        return fault;
    }

    GC_DEVICE void read(U (&mine)[PER_LANE]) const {
#pragma unroll
        for (int k = 0; k < STRIPES; k++) {
            const uint4 quad = quads[slot(lane() * STRIPES + k)];
            memcpy(mine + k * PER_QUAD, &quad, sizeof quad);
        }
    }

    GC_DEVICE void write(const U (&mine)[PER_LANE]) const {
#pragma unroll
        for (int k = 0; k < STRIPES; k++) {
            uint4 quad;
            memcpy(&quad, mine + k * PER_QUAD, sizeof quad);
            quads[slot(lane() * STRIPES + k)] = quad;
        }
        __syncwarp();
    }

    GC_DEVICE void store(U *out) const {
        U *to = out + base;
        if (valid == SIZE && is_aligned(to)) {
#pragma unroll
            for (int k = 0; k < STRIPES; k++) {
                (reinterpret_cast<uint4 *>(to) + lane())[k * 32] = (quads + slot(lane()))[k * 32];
            }
            return;
        }
        // Stripes start on the cache's lines, so that only the warp tile's two ends write part of
        // one.
        const unsigned shift = reinterpret_cast<uintptr_t>(to) / sizeof(U) % 32;
#pragma unroll
        for (int k = 0; k < PER_LANE + 1; k++) {
            const unsigned i = k * 32 + lane() - shift;
            if (i < valid) {
                to[i] = (*this)[i];
            }
        }
    }
};

// A bit for each element of a warp's tile, in shared memory. The whole warp calls `clear`.
template <unsigned Size> struct tile_marks {
    static constexpr unsigned PER_LANE = Size / 32;

    uint32_t words[PER_LANE];

    GC_DEVICE void clear() {
        __syncwarp();
        if (lane() < PER_LANE) {
            words[lane()] = 0;
        }
        __syncwarp();
    }

    GC_DEVICE void set(unsigned i) { atomicOr(words + i / 32, 1U << i % 32); }

    GC_DEVICE uint32_t of_lane(unsigned number) const {
        return words[number * PER_LANE / 32] >> number * PER_LANE % 32 & ((1U << PER_LANE) - 1);
    }
};

} // namespace gc
