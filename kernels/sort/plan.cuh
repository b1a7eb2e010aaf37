// A sort's job as its kernels take it.
#pragma once

#include "common/warp.cuh"
#include "ops/jobs/sort.h"

namespace gc {

// The passes hold a float of `size` bytes folded, which orders it as a signed integer, and keeps
// all its bits. This is its own inverse. A half is extended by its sign first.
template <class Key> GC_DEVICE Key folded(Key bits, uint32_t size) {
    const Key magnitude = sizeof(Key) == 4 && size == 2 ? INT16_MAX : ~Key{0} >> 1;
    return bits ^ ((Key)((std::make_signed_t<Key>)bits >> (8 * sizeof(Key) - 1)) & magnitude);
}

// Makes folded keys equal that count as equal. It changes only -0.0 and the NaNs.
template <class Key> GC_DEVICE Key tied(Key key, Key infinity) {
    return key + infinity + 1 > 2 * infinity + 1 ? infinity + 1 : key == ~Key{0} ? 0 : key;
}

// An array of keys, and which of them are kept.
struct key_filter {
    const void *keys;
    uint64_t largest; // of the bits of a kept key
    uint32_t size;
    bool folds;
    bool drops_all;

    static key_filter of(const gc_sort_job &job) {
        const uint64_t most = job.bounded ? gc_max(job.limit, 1) - 1 : UINT64_MAX;
        const uint64_t held = job.bounded && job.keys.type == GPUCOLL_I32
                                  ? INT32_MAX
                                  : gc_low_bits(8ULL * gc_size(job.keys.type));
        return {job.keys.data, gc_min(most, held), gc_size(job.keys.type),
                gc_is_float(job.keys.type), job.bounded && !job.limit};
    }
};

// Where the results go.
struct sort_outputs {
    void *sorted; // NULL if the keys are not wanted
    uint32_t key_size;
    gc_array moved;
    gc_array home;
    uint64_t *count;
    uint64_t *sizes;

    static sort_outputs of(const gc_sort_job &job) {
        return {job.drops_keys ? nullptr : job.sorted.data,
                gc_size(job.sorted.type),
                job.moved,
                job.home,
                job.count,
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
        const Raw *keys = static_cast<const Raw *>(from.keys) + base + first;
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

    template <class Raw>
    GC_DEVICE void load_narrow(const key_filter &from, uint64_t base, unsigned valid) {
        const unsigned first = first_place();
        const Raw *keys = static_cast<const Raw *>(from.keys) + base + first;
#pragma unroll
        for (int k = 0; k < N; k++) {
            key[k] = first + k * 32 < valid ? keys[k * 32] : 0;
        }
        kept = (uint32_t)gc_low_bits(min((valid - min(valid, first) + 31) / 32, N));
    }

    // Only a sort with `Limited` keys has indices of another width than its own.
    template <bool Limited>
    GC_DEVICE gc_fault load(const key_filter &from, uint64_t base, unsigned valid) {
        gc_fault fault = 0;
        if (sizeof(Key) == 4 && from.size < 4) {
            from.size == 2 ? load_narrow<int16_t>(from, base, valid)
                           : load_narrow<uint8_t>(from, base, valid);
        } else if (Limited ? from.size == 8 : sizeof(Key) == 8) {
            fault = load_as<uint64_t>(from, base, valid);
        } else {
            fault = load_as<uint32_t>(from, base, valid);
        }
        if (from.folds) {
#pragma unroll
            for (Key &x : key) {
                x = folded(x, from.size);
            }
        }
        return fault;
    }
};

} // namespace gc
