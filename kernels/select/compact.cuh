// Writes the flagged elements of a warp tile, whose flags are masks in shared memory. The warp
// lists the flagged places, and reads values at those alone. It calls each function as a whole.
#pragma once

#include "common/flags.cuh"
#include "common/lists.cuh"
#include "plan.cuh"

namespace gc {

constexpr unsigned TILE_PAGES = tuning::select_pages;
constexpr unsigned TILE_WORDS = TILE_PAGES * PAGE_WORDS;
constexpr unsigned TILE_FLAGS = TILE_PAGES * PAGE_FLAGS;
constexpr unsigned LIST_SIZE = tuning::select_list;
// A list may start with less than a stripe that the one before it held back.
constexpr unsigned LIST_ROOM = LIST_SIZE + 32;

GC_DEVICE uint32_t count_bits(uint4 words) {
    return __popc(words.x) + __popc(words.y) + __popc(words.z) + __popc(words.w);
}

// Lists the places in `pages` pages. Each lane has consecutive words, and visits those that are not
// 0.
GC_DEVICE void list_sparse(const uint32_t *masks, unsigned pages, uint16_t *places) {
    const unsigned first = lane() * pages * 4;
    uint32_t occupied = 0;
    unsigned left = 0;
    for (unsigned turn = 0; turn < pages; turn++) {
        // Lanes start at different quads, so that they read different banks.
        const unsigned quad = (turn + lane() / 2) & (pages - 1);
        const uint4 words = reinterpret_cast<const uint4 *>(masks + first)[quad];
        left += count_bits(words);
        occupied |=
            (min(words.x, 1U) + min(words.y, 1U) * 2 + min(words.z, 1U) * 4 + min(words.w, 1U) * 8)
            << quad * 4;
    }
    uint16_t *end = places + warp_prefix_sum(left);
    uint32_t word = 0;
    unsigned at = 0;
#pragma unroll 1
    for (uint16_t *const begin = end - left; end != begin;) {
        if (!word) {
            at = top_bit(occupied);
            occupied ^= 1U << at;
            at += first;
            word = masks[at];
        }
        const unsigned bit = top_bit(word);
        *--end = (uint16_t)(at * 32 + bit);
        word ^= 1U << bit;
    }
    __syncwarp();
}

// Writes the flagged elements among `flags` flags, a power of two, up to place `room`. `all`
// describes them, and its `places` is room for LIST_ROOM.
template <value_form Most>
GC_DEVICE gc_fault write_pages(const select_plan &plan, const uint32_t *masks, unsigned flags,
                               place_list all, uint64_t room) {
    const uint64_t end = gc_min(all.to + all.count, room);
    gc_fault fault = 0;
    place_list list = all;
    for (unsigned first = 0, held = 0; list.to < end; first += 32) {
        unsigned listed = all.count;
        // Less than a page would leave most lanes of list_sparse idle.
        if (all.count <= LIST_SIZE && flags >= PAGE_FLAGS) {
            list_sparse(masks, flags / PAGE_FLAGS, all.places);
        } else {
            listed = held + list_dense(masks[first + lane()], first, all.places + held);
        }
        // Positions are limited by their writes, and those to part of a line are slow. So a stripe
        // that is not full waits for the next list.
        const auto left = (unsigned)(end - list.to);
        const bool holds = listed < left && plan.values == value_form::positions;
        held = holds ? min(listed, (plan.lead + (unsigned)list.to + listed) % 32) : 0;
        list.count = min(listed - held, left);
        fault |= write_values<Most>(plan, list);
        __syncwarp();
        if (holds) {
            const uint16_t place = lane() < held ? all.places[list.count + lane()] : 0;
            __syncwarp();
            all.places[lane()] = place;
            __syncwarp();
        }
        list.to += list.count;
    }
    return fault;
}

} // namespace gc
