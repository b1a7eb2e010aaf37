// Writes the flagged elements of a strip, whose flags a warp holds as masks in shared memory. The
// warp lists the flagged places, and reads values at those alone. It calls each function as a
// whole.
#pragma once

#include "masks.cuh"

namespace gc {

constexpr unsigned STRIP_ROWS = 4;
constexpr unsigned STRIP_WORDS = STRIP_ROWS * ROW_WORDS;
constexpr unsigned STRIP_BITS = STRIP_ROWS * ROW_BITS;
constexpr unsigned LIST_SIZE = 1024;
// A list may start with less than a row that the one before it held back.
constexpr unsigned LIST_ROOM = LIST_SIZE + 32;

enum class value_form { positions, array, iterator, records };

// The places of the output that a select fills, and where it says how many it needed.
struct output_range {
    gc_length limit;
    const uint64_t *base;
    uint64_t *count;
    bool quiet;
    bool compact; // the output starts at place 0, though `base` still counts against the room

    GC_DEVICE uint64_t skipped() const { return base ? *base : 0; }
    GC_DEVICE uint64_t start() const { return compact ? 0 : skipped(); }
    GC_DEVICE uint64_t room() const { return gc_length_now(&limit) - (compact ? skipped() : 0); }

    // One thread calls, with the number flagged.
    GC_DEVICE gc_fault close(uint64_t total) const {
        if (count) {
            *count = total;
        }
        return !quiet && start() + total > room() ? GC_OVERFLOW : 0;
    }
};

struct value_writer : output_range {
    gc_select_job job;
    value_form values;
    uint32_t unit; // of records
    uint32_t lead; // the place of the output's first element in its row of 32
};

// In select_bits.cu, for flags that are bits and values that are positions or an array.
void select_by_bits(gc_run *run, const value_writer &writer);

// In select_short.cu, for such values and up to SHORT_FLAGS flags that are bits or bytes.
constexpr unsigned SHORT_FLAGS = 4096;
void select_short(gc_run *run, const value_writer &writer);

constexpr int BATCH = 8;

// A warp's flagged places, which count from `origin`, and where their values go.
struct listing {
    uint16_t *places;
    unsigned count;
    uint64_t origin;
    uint64_t to;
};

template <class T> GC_DEVICE void write_positions(const gc_select_job &job, listing list) {
    T *out = static_cast<T *>(job.out) + list.to;
    const T step = (T)job.in.value[1];
    const T start = (T)job.in.value[0] + (T)(job.in.first + list.origin) * step;
    // Rows start on the cache's lines, so that only the listing's two ends write part of one.
    const int shift = (int)(reinterpret_cast<uintptr_t>(out) / sizeof(T) % 32);
#pragma unroll 2
    for (int i = (int)lane() - shift; i < (int)list.count; i += 32) {
        if (i >= 0) {
            __stcs(out + i, (T)(start + list.places[i] * step));
        }
    }
}

template <class T> GC_DEVICE void write_array(const gc_select_job &job, listing list) {
    const T *in = static_cast<const T *>(job.in.data) + list.origin;
    T *out = static_cast<T *>(job.out) + list.to;
    const int shift = (int)(reinterpret_cast<uintptr_t>(out) / sizeof(T) % 32);
#pragma unroll 1
    for (int first = (int)lane() - shift; first < (int)list.count; first += BATCH * 32) {
        T x[BATCH];
        GC_FOR(
            BATCH, const unsigned i = first + k * 32;
            if (i < list.count) { x[k] = in[list.places[i]]; })
        GC_FOR(
            BATCH, const unsigned i = first + k * 32; if (i < list.count) { out[i] = x[k]; })
    }
}

// Records go piece by piece, and numbers are one piece each.
GC_DEVICE gc_fault write_evaluated(const value_writer &plan, listing list) {
    const gc_input &in = plan.job.in;
    const bool records = plan.values == value_form::records;
    const unsigned pieces = records ? gc_size(in.type) / plan.unit : 1;
    const unsigned count = list.count * pieces;
    gc_fault fault = 0;
#pragma unroll 1
    for (unsigned first = lane(); first < count; first += BATCH * 32) {
        uint64_t v[BATCH];
        GC_FOR(BATCH, const unsigned i = min(first + k * 32, count - 1);
               v[k] = list.origin + list.places[records ? i / pieces : i])
        fault |= gc_evaluate(&in, v, BATCH);
        const uint64_t to = list.to * pieces + first;
        if (!records) {
            GC_BY_SIZE(gc_size(in.type), GC_FOR(
                                             BATCH, if (first + k * 32 < count) {
                                                 gc_store_bits(plan.job.out, size, to + k * 32,
                                                               v[k]);
                                             }))
            continue;
        }
        with_unit(plan.unit, [&](auto unit) {
            using Unit = decltype(unit);
            const Unit *__restrict__ rows = static_cast<const Unit *>(gc_rows(&in));
            Unit *__restrict__ out = static_cast<Unit *>(plan.job.out) + to;
            GC_FOR(
                BATCH, const unsigned i = first + k * 32; if (i < count) {
                    out[k * 32] = v[k] == GC_NO_INDEX ? Unit{} : rows[v[k] * pieces + i % pieces];
                })
        });
    }
    return fault;
}

// Without `General`, values are positions or an array.
template <bool General> GC_DEVICE gc_fault write_values(const value_writer &plan, listing list) {
    const bool wide = gc_size(plan.job.in.type) == 8;
    if (plan.values == value_form::positions) {
        wide ? write_positions<uint64_t>(plan.job, list)
             : write_positions<uint32_t>(plan.job, list);
    } else if (!General || plan.values == value_form::array) {
        wide ? write_array<uint64_t>(plan.job, list) : write_array<uint32_t>(plan.job, list);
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

// Lists the places in `rows` rows. Each lane has a run of words, and visits those that are not 0.
GC_DEVICE void list_sparse(const uint32_t *masks, unsigned rows, uint16_t *places) {
    const unsigned first = lane() * rows * 4;
    uint32_t occupied = 0;
    unsigned left = 0;
    for (unsigned turn = 0; turn < rows; turn++) {
        // Lanes start at different pieces, so that they read different banks.
        const unsigned piece = (turn + lane() / 2) & (rows - 1);
        const uint4 words = reinterpret_cast<const uint4 *>(masks + first)[piece];
        left += count_bits(words);
        occupied |=
            (min(words.x, 1U) + min(words.y, 1U) * 2 + min(words.z, 1U) * 4 + min(words.w, 1U) * 8)
            << piece * 4;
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

// Writes the flagged elements of `rows` rows, a power of two, up to place `room`. `all` describes
// them, and its `places` is room for LIST_ROOM.
template <bool General>
GC_DEVICE gc_fault write_rows(const value_writer &plan, const uint32_t *masks, unsigned rows,
                              listing all, uint64_t room) {
    const uint64_t end = gc_min(all.to + all.count, room);
    gc_fault fault = 0;
    listing list = all;
    for (unsigned first = 0, held = 0; list.to < end; first += 32) {
        unsigned listed = all.count;
        if (all.count <= LIST_SIZE) {
            list_sparse(masks, rows, all.places);
        } else {
            listed = held + list_dense(masks, first, all.places + held);
        }
        // Positions are limited by their writes, and those to part of a line are slow. So a row
        // that is not full waits for the next list.
        const auto left = (unsigned)(end - list.to);
        const bool holds = listed < left && plan.values == value_form::positions;
        held = holds ? min(listed, (plan.lead + (unsigned)list.to + listed) % 32) : 0;
        list.count = min(listed - held, left);
        fault |= write_values<General>(plan, list);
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
