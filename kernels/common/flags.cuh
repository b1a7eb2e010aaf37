// Turns flags into masks in shared memory, with a bit for each flag. A warp takes a page at a time:
// 4096 flags, which leaves each lane one quad of masks.
//
// Flags that are plain bytes or bits are read in aligned quads. So that they can be, masks count
// from the aligned place below the first flag, and the `lead` bits before that flag are clear.
#pragma once

#include "tile.cuh"

namespace gc {

constexpr unsigned PAGE_WORDS = 128;
constexpr unsigned PAGE_FLAGS = PAGE_WORDS * 32;
constexpr unsigned LANE_FLAGS = PAGE_FLAGS / 32;

enum class flag_form { bits, bytes, other };

struct flag_reader {
    flag_form form;
    unsigned lead;

    static flag_reader of(const gc_input &flags) {
        if (flags.source == GC_SOURCE_BITS && !flags.steps) {
            return {flag_form::bits,
                    (unsigned)(reinterpret_cast<uintptr_t>(flags.data) % 16 * 8 + flags.first)};
        }
        if (gc_is_plain(&flags) && gc_size(flags.type) == 1) {
            return {flag_form::bytes, (unsigned)(reinterpret_cast<uintptr_t>(flags.data) % 16)};
        }
        return {flag_form::other, 0};
    }

    // Fills a page of `masks` from place `base` on. Flags end at place `end`. The whole warp calls.
    // Only `General` readers take the other form.
    template <bool General>
    GC_DEVICE gc_fault read(const gc_input &flags, uint64_t base, uint64_t end,
                            uint32_t *masks) const {
        const unsigned valid = (unsigned)gc_min(end - gc_min(end, base), PAGE_FLAGS);
        gc_fault fault = 0;
        if (form == flag_form::bits) {
            reinterpret_cast<uint4 *>(masks)[lane()] =
                bits_at(flags, base + lane() * LANE_FLAGS, end);
        } else if (!General || form == flag_form::bytes) {
            read_bytes(static_cast<const uint8_t *>(flags.data) - lead + base, base ? 0 : lead,
                       valid, masks);
        } else {
            fault = read_other(flags, base, valid, masks);
        }
        __syncwarp();
        return fault;
    }

    // Whether a range of places holds nothing but flags.
    GC_DEVICE bool is_inside(uint64_t base, uint64_t count, uint64_t end) const {
        return base >= lead && base + count <= end;
    }

    // The LANE_FLAGS flags from place `at` on, which are bits, and inside.
    GC_DEVICE uint4 inner_bits_at(const gc_input &flags, uint64_t at) const {
        const uint32_t flip = flags.value[0] & 1 ? UINT32_MAX : 0;
        const uint4 x = reinterpret_cast<const uint4 *>(words_of(flags))[at / LANE_FLAGS];
        return {x.x ^ flip, x.y ^ flip, x.z ^ flip, x.w ^ flip};
    }

    GC_DEVICE uint4 bits_at(const gc_input &flags, uint64_t at, uint64_t end) const {
        return is_inside(at, LANE_FLAGS, end) ? inner_bits_at(flags, at)
                                              : edge_bits_at(flags, at, end);
    }

  private:
    GC_DEVICE const uint32_t *words_of(const gc_input &flags) const {
        return static_cast<const uint32_t *>(flags.data) - lead / 32;
    }

    __device__ __noinline__ uint4 edge_bits_at(const gc_input &flags, uint64_t at,
                                               uint64_t end) const {
        const uint32_t flip = flags.value[0] & 1 ? UINT32_MAX : 0;
        uint32_t x[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const uint64_t place = at + k * 32;
            const uint32_t kept = (uint32_t)(gc_low_bits(end - gc_min(end, place)) &
                                             ~gc_low_bits(lead - gc_min(lead, place)));
            x[k] = kept ? (words_of(flags)[place / 32] ^ flip) & kept : 0;
        }
        return {x[0], x[1], x[2], x[3]};
    }

    // One bit for each byte that is not 0.
    static GC_DEVICE uint32_t nibble(uint32_t bytes) {
        const uint32_t tops = (((bytes & 0x7F7F7F7F) + 0x7F7F7F7F) | bytes) & 0x80808080;
        return tops * 0x00204081 >> 28;
    }

    static GC_DEVICE void read_bytes(const uint8_t *bytes, unsigned skip, unsigned valid,
                                     uint32_t *masks) {
        constexpr int N = PAGE_FLAGS / 16 / 32;
        const auto is_whole = [=](unsigned i) { return i * 16 >= skip && i * 16 + 16 <= valid; };
        uint16_t *halves = reinterpret_cast<uint16_t *>(masks);
        uint4 quads[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            const unsigned i = k * 32 + lane();
            quads[k] = is_whole(i) ? __ldcs(reinterpret_cast<const uint4 *>(bytes) + i) : uint4{};
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            halves[k * 32 + lane()] =
                (uint16_t)(nibble(quads[k].x) | nibble(quads[k].y) << 4 | nibble(quads[k].z) << 8 |
                           nibble(quads[k].w) << 12);
        }
        if (valid == PAGE_FLAGS && !skip) {
            return;
        }
        // Half of the warp reads the first quad byte by byte, and the other half the last.
        const unsigned quad = lane() < 16 ? 0 : min(valid, PAGE_FLAGS - 1) / 16;
        const unsigned i = quad * 16 + lane() % 16;
        const uint32_t ends = ballot(i >= skip && i < valid && bytes[i]);
        __syncwarp();
        if (lane() == 0 || (lane() == 16 && quad)) {
            halves[quad] = (uint16_t)(ends >> lane());
        }
    }

    static GC_DEVICE gc_fault read_other(const gc_input &flags, uint64_t base, unsigned valid,
                                         uint32_t *masks) {
        constexpr int N = tuning::evaluated_at_once;
        const uint64_t truth = gc_truth_mask(flags.type);
        gc_fault fault = 0;
#pragma unroll 1
        for (unsigned first = 0; first < PAGE_FLAGS; first += N * 32) {
            const auto place = [=](int k) { return first + k * 32 + lane(); };
            uint32_t mine = 0;
            if (first < valid) {
                uint64_t v[N];
                fault |= evaluate(flags, base, valid, place, v);
#pragma unroll
                for (int k = 0; k < N; k++) {
                    const uint32_t mask = ballot(place(k) < valid && v[k] & truth);
                    mine = lane() == (unsigned)k ? mask : mine;
                }
            }
            if (lane() < N) {
                masks[first / 32 + lane()] = mine;
            }
        }
        return fault;
    }
};

} // namespace gc
