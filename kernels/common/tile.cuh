// How a block strides over tiles of an array, and moves a thread's elements of one.
#pragma once

#include "ops/evaluate.h"
#include "warp.cuh"

namespace gc {

// Calls body(base, valid) for this block's tiles of `Size` elements.
template <unsigned Size, class Body> GC_DEVICE void for_tiles(uint64_t n, Body body) {
    for (uint64_t base = (uint64_t)blockIdx.x * Size; base < n;
         base += (uint64_t)gridDim.x * Size) {
        body(base, (unsigned)gc_min(n - base, Size));
    }
}

// The striped arrangement: a thread's element k of a tile, when the threads take turns with `Width`
// elements each.
template <unsigned Width = 1> GC_DEVICE unsigned striped(int k) {
    return (k / Width * THREADS + threadIdx.x) * Width + k % Width;
}

// The values of an input at place(k) of a tile. Places past its end repeat the last element, and so
// add no fault.
template <int N, class Place>
GC_DEVICE gc_fault evaluate(const gc_input &in, uint64_t base, unsigned valid, Place place,
                            uint64_t (&v)[N]) {
#pragma unroll
    for (int k = 0; k < N; k++) {
        v[k] = base + min(place(k), valid - 1);
    }
    return gc_evaluate(&in, v, N);
}

// Moves `Bytes`, a multiple of 16, between registers and aligned memory that is used once.
template <unsigned Bytes> GC_DEVICE void load_quads(void *to, const void *from) {
#pragma unroll
    for (int k = 0; k < (int)Bytes / 16; k++) {
        const uint4 quad = __ldcs(static_cast<const uint4 *>(from) + k);
        memcpy(static_cast<char *>(to) + 16 * k, &quad, 16);
    }
}

template <unsigned Bytes> GC_DEVICE void store_quads(void *to, const void *from) {
#pragma unroll
    for (int k = 0; k < (int)Bytes / 16; k++) {
        uint4 quad;
        memcpy(&quad, static_cast<const char *>(from) + 16 * k, 16);
        __stcs(static_cast<uint4 *>(to) + k, quad);
    }
}

// Calls body(Unit{}) with the type of `bytes`: 1, 2, 4, 8 or 16.
#pragma nv_exec_check_disable
template <class Body>
__host__ __device__ __forceinline__ void with_unit(uint32_t bytes, Body body) {
    switch (bytes) {
    case 1: body(uint8_t{}); break;
    case 2: body(uint16_t{}); break;
    case 4: body(uint32_t{}); break;
    case 8: body(uint64_t{}); break;
    default: body(uint4{}); break;
    }
}

} // namespace gc
