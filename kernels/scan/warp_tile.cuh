// One warp's share of a scan's tile, in shared memory. Global memory is read and written with
// neighbouring lanes on neighbouring addresses, while each lane computes on 64 consecutive bytes.
// Quads of 16 bytes are swizzled so that neither pattern has bank conflicts.
#pragma once

#include "common/warp.cuh"
#include "ops/evaluate.h"
#include <cuda_pipeline_primitives.h>

namespace gc {

constexpr unsigned WARP_QUADS = tuning::scan_warp_quads;
constexpr size_t WARP_BYTES = WARP_QUADS * sizeof(uint4);

// The whole warp calls each function. Elements past `valid` hold anything.
template <class U> struct warp_tile {
    static constexpr unsigned PER_QUAD = sizeof(uint4) / sizeof(U);
    static constexpr unsigned SIZE = WARP_QUADS * PER_QUAD;
    static constexpr unsigned PER_LANE = SIZE / 32;
    static constexpr unsigned STRIPES = WARP_QUADS / 32;

    uint4 *quads;
    uint64_t base; // the position of its first element
    unsigned valid;

    static GC_DEVICE unsigned slot(unsigned quad) { return quad ^ (quad / 8 % 4); }
    static GC_DEVICE unsigned place(unsigned i) { return i ^ (i / PER_QUAD / 8 % 4 * PER_QUAD); }
    GC_DEVICE U &operator[](unsigned i) const { return reinterpret_cast<U *>(quads)[place(i)]; }

    static GC_DEVICE bool holds_source(const gc_input &in) {
        return in.source == GC_SOURCE_ARRAY && gc_size(in.source_type) == sizeof(U);
    }

    // Starts to copy the source, or where it has another width, to bring it into the cache.
    template <bool Plain> GC_DEVICE void request(const gc_input &in) const {
        const U *from = static_cast<const U *>(in.data) + base;
        if (!Plain && !holds_source(in)) {
            prefetch(in);
        } else if (valid == SIZE && is_aligned(from)) {
#pragma unroll
            for (int k = 0; k < STRIPES; k++) {
                __pipeline_memcpy_async(quads + slot(k * 32 + lane()),
                                        from + (k * 32 + lane()) * PER_QUAD, 16);
            }
        } else {
            // Or the compiler would work out every place once, ahead of the pipeline's loop, and
            // spill them.
            uint32_t first = lane();
            forget(first);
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

    GC_DEVICE void prefetch(const gc_input &in) const {
        const unsigned size = gc_size(in.source_type);
        const unsigned offset = lane() * 128;
        if (in.source == GC_SOURCE_ARRAY && offset < valid * size) {
            prefetch_line(static_cast<const char *>(in.data) + base * size + offset);
        }
    }

    // Once the request has arrived, turns the source into the iterator's values.
    GC_DEVICE gc_fault evaluate(const gc_input &in) const {
        constexpr int N = tuning::evaluated_at_once;
        gc_fault fault = 0;
#pragma unroll 1
        for (unsigned first = 0; first < valid; first += N * 32) {
            unsigned at[N];
            uint64_t v[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                at[k] = min(first + k * 32 + lane(), valid - 1);
            }
            if (holds_source(in)) {
#pragma unroll
                for (int k = 0; k < N; k++) {
                    v[k] = (*this)[at[k]];
                }
                gc_extend(in.source_type, v, N);
            } else {
#pragma unroll
                for (int k = 0; k < N; k++) {
                    v[k] = base + at[k];
                }
                gc_read_source(&in, in.data, v, N);
            }
            fault |= gc_apply_steps(&in, v, N);
            __syncwarp();
#pragma unroll
            for (int k = 0; k < N; k++) {
                (*this)[first + k * 32 + lane()] = (U)v[k];
            }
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
                reinterpret_cast<uint4 *>(to)[k * 32 + lane()] = quads[slot(k * 32 + lane())];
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

} // namespace gc
