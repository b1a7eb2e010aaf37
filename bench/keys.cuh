// The patterns of keys that the sweep tries.
#pragma once

#include "data.cuh"

enum class pattern { uniform, equal, two_values, sorted, strided, zipf };

// Key i of n, below `places`.
__device__ inline u32 key_at(pattern keys, u64 i, u64 n, u64 places) {
    switch (keys) {
    case pattern::equal: return u32(places / 3);
    case pattern::two_values: return u32(random_at(i) >> 63 ? places / 3 : places - 1);
    case pattern::sorted: return u32(i * places / n);
    case pattern::strided: return u32((i * 1024 + i * 1024 / places) % places);
    case pattern::zipf: return u32(random_at(zipf_at(i, min(63 - __clzll(places), 31))) % places);
    default: return u32(random_at(i) % places);
    }
}
