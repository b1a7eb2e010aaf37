// Turns flags into masks in shared memory, with a bit for each flag. A warp takes a page at a time:
// 4096 flags, which leaves each lane one quad of masks.
//
// Flags that are plain bytes or bits are read in aligned quads. So that they can be, masks count
// from the aligned place below the first flag, and the `lead` bits before that flag are clear.
#pragma once

#include "evaluate.cuh"

namespace gc {

constexpr unsigned PAGE_WORDS = 128;
constexpr unsigned PAGE_FLAGS = PAGE_WORDS * 32;
constexpr unsigned LANE_FLAGS = PAGE_FLAGS / 32;

enum class flag_form { bits, bytes, narrow, wide };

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
        return evaluating(flags);
    }

    // Takes any flags, with no lead.
    static flag_reader evaluating(const gc_input &flags) {
        return {is_narrow(flags) ? flag_form::narrow : flag_form::wide, 0};
    }

    bool evaluates() const { return form >= flag_form::narrow; }

    // Fills a page of `masks` from place `base` on. Flags end at place `end`. The whole warp calls.
    // Only `General` readers evaluate.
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
            fault = read_evaluated(flags, base, valid, masks);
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

    // A lane evaluates groups of four flags, and two lanes' groups make a byte of the masks.
    GC_DEVICE gc_fault read_evaluated(const gc_input &flags, uint64_t base, unsigned valid,
                                      uint32_t *masks) const {
        constexpr int N = NARROW;
        static_assert(N == 16, "a lane's four groups fill the low halves of a word's bytes");
        using batch = warp_batch<N, 4>;
        const uint64_t truth = gc_truth_mask(flags.type);
        gc_fault fault = 0;
        reinterpret_cast<uint4 *>(masks)[lane()] = {};
        __syncwarp();
#pragma unroll 1
        for (unsigned first = 0; first < valid; first += batch::SIZE) {
            const batch at = {base + first, min(valid - first, batch::SIZE)};
            prefetch_source(flags, at.base + at.SIZE, at.SIZE, base + valid);
            uint32_t x[N] = {};
            fault |=
                evaluate_words(flags, form == flag_form::narrow, at, x, [=](const auto &v, int k) {
                    return (v.template get<uint64_t>(k) & truth) != 0;
                });
            uint32_t groups = 0;
#pragma unroll
            for (int k = 0; k < N; k++) {
                groups |= x[k] & (uint32_t)truth ? 1U << (k / 4 * 8 + k % 4) : 0;
            }
            if (at.valid < at.SIZE) {
#pragma unroll 1
                for (int k = 0; k < N; k++) {
                    groups &= at.place(k) < at.valid ? UINT32_MAX : ~(1U << (k / 4 * 8 + k % 4));
                }
            }
            groups <<= lane() % 2 * 4;
            groups |= __shfl_xor_sync(ALL_LANES, groups, 1);
            uint8_t *bytes = reinterpret_cast<uint8_t *>(masks) + first / 8 + lane() / 2;
            bytes[lane() % 2 * 32] = (uint8_t)(groups >> lane() % 2 * 16);
            bytes[lane() % 2 * 32 + 16] = (uint8_t)(groups >> (lane() % 2 * 16 + 8));
        }
        return fault;
    }
};

} // namespace gc
