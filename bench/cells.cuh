// The numbers in rows.
#pragma once

#include "harness.cuh"
#include <cuda_bf16.h>

template <> inline constexpr gpucoll_type type_of<__nv_bfloat16> = GPUCOLL_BF16;

// What one load moves.
template <class T, int V = 16 / sizeof(T)> struct alignas(V * sizeof(T)) cells { T at[V]; };

// Small whole numbers, whose sums are exact in any order.
template <class T> void fill_cells(const buffer<T> &numbers, u64 seed = 0) {
    fill(numbers.data(), numbers.size(),
         [=] __device__(u64 i) { return T(float(random_at(~i - seed) % 5) - 2); });
}
