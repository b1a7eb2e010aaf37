// Floats in segments, for the rows that sort those or find their first keys.
#pragma once

#include "harness.cuh"

// Besides a length for all segments, there are these.
constexpr u32 WHOLE = 0;
constexpr u32 GIANT = 1; // half of the keys in one segment, and the others in segments of 32

struct cut_keys {
    u64 segments;
    buffer<float> keys;
    index_array offsets;

    cut_keys(const layout &at, u32 length)
        : segments(length == WHOLE   ? 1
                   : length == GIANT ? at.count / 64 + 1
                                     : (at.count + length - 1) / length),
          keys(at.room, at.input_skew), offsets(at, segments + 1, start{at.count, length}) {
        draw(at);
    }

    struct start {
        u64 n;
        u32 length;

        __device__ u32 operator()(u64 s) const {
            return u32(length == WHOLE   ? s * n
                       : length != GIANT ? min(s * length, n)
                       : s <= n / 128    ? s * 32
                                         : n - (n / 64 + 1 - s) * 32);
        }
    };

    // Normal numbers, or else the layout's pattern.
    void draw(const layout &at) const {
        const pattern kind = at.keys;
        const u64 n = at.count;
        fill(keys.data(), at.room, [=] __device__(u64 i) {
            const u64 r = random_at(i);
            return kind != pattern::uniform ? float(key_at(kind, i, n, 1 << 24))
                                            : sqrtf(-2 * logf((float(r >> 41) + 0.5f) * 0x1p-23f)) *
                                                  cospif((float(r & 0x3FFFFF) + 0.5f) * 0x1p-21f);
        });
    }
};
