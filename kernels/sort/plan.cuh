// A sort's job as its kernels take it.
#pragma once

#include "common/warp.cuh"
#include "ops/jobs/sort.h"

namespace gc {

// Which keys of an array are kept.
struct key_filter {
    gc_array keys;
    uint64_t largest; // of the bits of a kept key
    bool drops_all;

    static key_filter of(const gc_sort_job &job) {
        const uint64_t most = job.bounded ? gc_max(job.limit, 1) - 1 : UINT64_MAX;
        const uint64_t held = job.bounded && job.keys.type == GPUCOLL_I32
                                  ? INT32_MAX
                                  : gc_low_bits(8ULL * gc_size(job.keys.type));
        return {job.keys, gc_min(most, held), job.bounded && !job.limit};
    }
};

// Where the results go.
struct sort_outputs {
    void *sorted; // NULL if the keys are not wanted
    gc_array moved;
    gc_array home;
    uint64_t *count;
    uint64_t *sizes;

    static sort_outputs of(const gc_sort_job &job) {
        return {job.drops_keys ? nullptr : job.sorted.data, job.moved, job.home, job.count,
                job.sizes};
    }

    GC_DEVICE void *values_for(uint64_t kept) const {
        return home.type && kept <= home.count ? home.data : moved.data;
    }
};

// A thread's keys of one tile. A warp's are consecutive, and its lanes take turns.
template <class Key, unsigned Threads, int N> struct tile_keys {
    static constexpr unsigned TILE = Threads * N;
    static constexpr uint32_t ALL = UINT32_MAX >> (32 - N);

    Key key[N];
    uint32_t kept = ALL;

    static GC_DEVICE unsigned first_place() { return warp() * N * 32 + fresh_lane(); }

    template <class Raw>
    GC_DEVICE gc_fault load_as(const key_filter &from, uint64_t base, unsigned valid) {
        const unsigned first = first_place();
        const Raw *keys = static_cast<const Raw *>(from.keys.data) + base + first;
        const Raw largest = (Raw)gc_min(from.largest, ~Raw{0});
        Raw raw[N];
        if (valid == TILE) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                raw[k] = keys[k * 32];
            }
        } else {
#pragma unroll
            for (int k = 0; k < N; k++) {
                raw[k] = first + k * 32 < valid ? keys[k * 32] : ~Raw{0};
            }
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            key[k] = (Key)raw[k];
        }
        Raw highest = 0;
        if (largest != ~Raw{0}) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                highest = max(highest, raw[k]);
            }
        }
        gc_fault fault = 0;
        if (highest > largest || valid < TILE || from.drops_all) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (raw[k] > largest || first + k * 32 >= valid || from.drops_all) {
                    kept ^= 1U << k;
                    fault |= raw[k] == ~Raw{0} ? 0 : GC_BAD_INDEX;
                }
            }
        }
        return fault;
    }

    // Only a sort with `Limited` keys has any of another width than its own.
    template <bool Limited>
    GC_DEVICE gc_fault load(const key_filter &from, uint64_t base, unsigned valid) {
        if constexpr (Limited) {
            return GC_IS_WIDE_INDEX(from.keys.type) ? load_as<uint64_t>(from, base, valid)
                                                    : load_as<uint32_t>(from, base, valid);
        } else {
            return load_as<Key>(from, base, valid);
        }
    }
};

} // namespace gc
