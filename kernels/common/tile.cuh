// How a block strides over tiles of an array, and shares out the elements of one.
#pragma once

#include "units.cuh"
#include "warp.cuh"

namespace gc {

// Calls body(base, valid) for this block's tiles of `Size` elements.
template <unsigned Size, class Body> GC_DEVICE void for_tiles(uint64_t n, Body body) {
    for (uint64_t base = (uint64_t)blockIdx.x * Size; base < n;
         base += (uint64_t)gridDim.x * Size) {
        body(base, (unsigned)gc_min(n - base, Size));
    }
}

// This warp's number in the grid, and how many there are.
GC_DEVICE uint64_t grid_warp() {
    return (uint64_t)blockIdx.x * WARPS + warp();
}

GC_DEVICE uint64_t grid_warps() {
    return (uint64_t)gridDim.x * WARPS;
}

// The striped arrangement: a thread's element k of a tile, when the threads take turns with `Width`
// elements each.
template <unsigned Width = 1> GC_DEVICE unsigned striped(int k) {
    return (k / Width * THREADS + threadIdx.x) * Width + k % Width;
}

} // namespace gc
