// Writes the flagged elements of a warp tile, whose flags are masks in shared memory. The warp
// lists the flagged places, and reads values at those alone. It calls each function as a whole.
#pragma once

#include "common/flags.cuh"
#include "common/pieces.cuh"
#include "plan.cuh"

namespace gc {

constexpr unsigned TILE_PAGES = tuning::select_pages;
constexpr unsigned TILE_WORDS = TILE_PAGES * PAGE_WORDS;
constexpr unsigned TILE_FLAGS = TILE_PAGES * PAGE_FLAGS;
constexpr unsigned LIST_SIZE = tuning::select_list;
// A list may start with less than a stripe that the one before it held back.
constexpr unsigned LIST_ROOM = LIST_SIZE + 32;

constexpr int AT_ONCE = tuning::select_at_once;

template <class T> constexpr int IN_FLIGHT = sizeof(T) == 16 ? AT_ONCE / 2 : AT_ONCE;

// A warp's flagged places, which count from `origin`, and where their values go.
struct place_list {
    uint16_t *places;
    unsigned count;
    uint64_t origin;
    uint64_t to;
};

template <class T> GC_DEVICE void write_positions(const select_plan &plan, place_list list) {
    T *out = static_cast<T *>(plan.out) + list.to;
    const T step = (T)plan.in.value[1];
    const T start = (T)plan.in.value[0] + (T)(plan.in.first + list.origin) * step;
    // Stripes start on the cache's lines, so that only the list's two ends write part of one.
    const int shift = (int)(reinterpret_cast<uintptr_t>(out) / sizeof(T) % 32);
#pragma unroll 2
    for (int i = (int)fresh_lane() - shift; i < (int)list.count; i += 32) {
        if (i >= 0) {
            __stcs(out + i, (T)(start + list.places[i] * step));
        }
    }
}

template <class T> GC_DEVICE void write_array(const select_plan &plan, place_list list) {
    constexpr int N = IN_FLIGHT<T>;
    const T *in = static_cast<const T *>(plan.in.data) + list.origin;
    T *out = static_cast<T *>(plan.out) + list.to;
    const int shift = (int)(reinterpret_cast<uintptr_t>(out) / sizeof(T) % 32);
#pragma unroll 1
    for (int first = (int)fresh_lane() - shift; first < (int)list.count; first += N * 32) {
        T x[N] = {};
#pragma unroll
        for (int k = 0; k < N; k++) {
            const unsigned i = first + k * 32;
            if (i < list.count) {
                x[k] = in[list.places[i]];
            }
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            const unsigned i = first + k * 32;
            if (i < list.count) {
                out[i] = x[k];
            }
        }
    }
}

template <class Unit> GC_DEVICE void write_records(const select_plan &plan, place_list list) {
    const unsigned parts = gc_size(plan.in.type) / sizeof(Unit);
    const Unit *in = static_cast<const Unit *>(plan.in.data) + list.origin * parts;
    Unit *out = static_cast<Unit *>(plan.out) + list.to * parts;
    move_pieces<IN_FLIGHT<Unit>>(
        list.count * parts, parts, 0,
        [&](piece at) { return in[list.places[at.record] * parts + at.part]; },
        [&](piece at, Unit x) { out[at.i] = x; });
}

// Records go piece by piece, and numbers are one piece each.
GC_DEVICE gc_fault write_evaluated(const select_plan &plan, place_list list) {
    const gc_input &in = plan.in;
    const bool records = gc_is_record(in.type);
    const unsigned parts = gc_size(in.type) / plan.unit;
    const unsigned count = list.count * parts;
    gc_fault fault = 0;
#pragma unroll 1
    for (unsigned first = fresh_lane(); first < count; first += FEW * 32) {
        unsigned places[FEW];
#pragma unroll
        for (int k = 0; k < FEW; k++) {
            const unsigned i = min(first + k * 32, count - 1);
            places[k] = list.places[records ? i / parts : i];
        }
        values<FEW> v;
        fault |= evaluate(in, scattered_batch<FEW>{list.origin, places}, v);
        with_unit(plan.unit, [&](auto unit) {
            using Unit = decltype(unit);
            const Unit *__restrict__ rows = static_cast<const Unit *>(gc_rows(&in));
            Unit *__restrict__ out = static_cast<Unit *>(plan.out) + list.to * parts + first;
#pragma unroll
            for (int k = 0; k < FEW; k++) {
                const unsigned i = first + k * 32;
                const auto bits = v.get<uint64_t>(k);
                if (i < count && records) {
                    out[k * 32] = bits == GC_NO_INDEX ? Unit{} : rows[bits * parts + i % parts];
                } else if constexpr (sizeof(Unit) < 16) {
                    if (i < count) {
                        out[k * 32] = (Unit)bits;
                    }
                }
            }
        });
    }
    return fault;
}

// `Most` is the last value_form that the plan may have.
template <value_form Most>
GC_DEVICE gc_fault write_values(const select_plan &plan, place_list list) {
    const bool wide = plan.unit == 8;
    if (plan.values == value_form::positions) {
        wide ? write_positions<uint64_t>(plan, list) : write_positions<uint32_t>(plan, list);
    } else if (Most == value_form::array || plan.values == value_form::array) {
        with_unit(plan.unit, [&](auto unit) { write_array<decltype(unit)>(plan, list); });
    } else if (Most == value_form::records || plan.values == value_form::records) {
        with_unit(plan.unit, [&](auto unit) { write_records<decltype(unit)>(plan, list); });
    } else {
        return write_evaluated(plan, list);
    }
    return 0;
}

GC_DEVICE uint32_t count_bits(uint4 words) {
    return __popc(words.x) + __popc(words.y) + __popc(words.z) + __popc(words.w);
}

GC_DEVICE unsigned top_bit(uint32_t word) {
    return 31 - __clz((int)word);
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

// Lists the places in 32 words from `first` on, and returns how many there are.
GC_DEVICE unsigned list_dense(const uint32_t *masks, unsigned first, uint16_t *places) {
    uint32_t word = masks[first + lane()];
    const unsigned through = warp_prefix_sum(__popc(word));
    for (uint16_t *end = places + through; word;) {
        const unsigned bit = top_bit(word);
        *--end = (uint16_t)((first + lane()) * 32 + bit);
        word ^= 1U << bit;
    }
    __syncwarp();
    return from_lane(through, 31);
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
            listed = held + list_dense(masks, first, all.places + held);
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
