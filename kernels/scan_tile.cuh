// One warp's share of a scan's tile, in shared memory. Global memory is read and written with
// neighbouring lanes on neighbouring addresses, while each lane computes on 64 bytes in a row.
// Chunks of 16 bytes are swizzled so that neither pattern has bank conflicts.
#pragma once

#include "warp.cuh"
#include <cuda_pipeline_primitives.h>

namespace gc {

constexpr unsigned STRIP_CHUNKS = 128;
constexpr size_t STRIP_BYTES = STRIP_CHUNKS * sizeof(uint4);

// The whole warp calls each function. Elements past `valid` hold anything.
template <class U> struct strip {
    static constexpr unsigned PER_CHUNK = sizeof(uint4) / sizeof(U);
    static constexpr unsigned SIZE = STRIP_CHUNKS * PER_CHUNK;
    static constexpr unsigned PER_LANE = SIZE / 32;
    static constexpr unsigned ROWS = STRIP_CHUNKS / 32;

    uint4 *chunks;
    uint64_t base; // the position of its first element
    unsigned valid;

    static GC_DEVICE unsigned slot(unsigned chunk) { return chunk ^ (chunk / 8 % 4); }
    static GC_DEVICE unsigned place(unsigned i) { return i ^ (i / PER_CHUNK / 8 % 4 * PER_CHUNK); }
    GC_DEVICE U &operator[](unsigned i) const { return reinterpret_cast<U *>(chunks)[place(i)]; }

    static GC_DEVICE bool holds_source(const gc_input &in) {
        return in.source == GC_SOURCE_ARRAY && gc_size(in.source_type) == sizeof(U);
    }

    // Starts to copy the source, or where it has another width, to bring it into the cache.
    template <bool Plain> GC_DEVICE void request(const gc_input &in) const {
        const U *from = static_cast<const U *>(in.data) + base;
        if (!Plain && !holds_source(in)) {
            prefetch(in);
        } else if (valid == SIZE && is_aligned(from)) {
            GC_FOR(ROWS, __pipeline_memcpy_async(chunks + slot(k * 32 + lane()),
                                                 from + (k * 32 + lane()) * PER_CHUNK, 16))
        } else {
            GC_FOR(
                PER_LANE, const unsigned i = k * 32 + lane();
                if (i < valid) { __pipeline_memcpy_async(&(*this)[i], from + i, sizeof(U)); })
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
        constexpr int BATCH = 8;
        gc_fault fault = 0;
#pragma unroll 1
        for (unsigned first = 0; first < valid; first += BATCH * 32) {
            unsigned at[BATCH];
            uint64_t v[BATCH];
            GC_FOR(BATCH, at[k] = min(first + k * 32 + lane(), valid - 1))
            if (holds_source(in)) {
                GC_FOR(BATCH, v[k] = (*this)[at[k]])
                gc_extend(in.source_type, v, BATCH);
            } else {
                GC_FOR(BATCH, v[k] = base + at[k])
                gc_read_source(&in, in.data, v, BATCH);
            }
            fault |= gc_run_steps(&in, v, BATCH);
            __syncwarp();
            GC_FOR(BATCH, (*this)[first + k * 32 + lane()] = (U)v[k])
        }
        __syncwarp();
        return fault;
    }

    GC_DEVICE void read(U (&mine)[PER_LANE]) const {
        GC_FOR(ROWS, const uint4 chunk = chunks[slot(lane() * ROWS + k)];
               memcpy(mine + k * PER_CHUNK, &chunk, sizeof chunk))
    }

    GC_DEVICE void write(const U (&mine)[PER_LANE]) const {
        GC_FOR(ROWS, uint4 chunk; memcpy(&chunk, mine + k * PER_CHUNK, sizeof chunk);
               chunks[slot(lane() * ROWS + k)] = chunk)
        __syncwarp();
    }

    GC_DEVICE void store(U *out) const {
        U *to = out + base;
        if (valid == SIZE && is_aligned(to)) {
            GC_FOR(ROWS,
                   reinterpret_cast<uint4 *>(to)[k * 32 + lane()] = chunks[slot(k * 32 + lane())])
            return;
        }
        // Rows start on the cache's lines, so that only the strip's two ends write part of one.
        const unsigned shift = reinterpret_cast<uintptr_t>(to) / sizeof(U) % 32;
        GC_FOR(
            PER_LANE + 1, const unsigned i = k * 32 + lane() - shift;
            if (i < valid) { to[i] = (*this)[i]; })
    }
};

} // namespace gc
