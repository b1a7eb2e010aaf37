// A warp lists the places that its masks mark, and writes an input's elements at those. It calls
// each function as a whole.
#pragma once

#include "evaluate.cuh"
#include "picking.cuh"
#include "pieces.cuh"

namespace gc {

// Lists the places in 32 words from number `first` on, of which each lane has one. Returns how many
// there are.
GC_DEVICE unsigned list_dense(uint32_t word, unsigned first, uint16_t *places) {
    const unsigned through = warp_prefix_sum(__popc(word));
    for (uint16_t *end = places + through; word;) {
        const unsigned bit = top_bit(word);
        *--end = (uint16_t)((first + lane()) * 32 + bit);
        word ^= 1U << bit;
    }
    __syncwarp();
    return from_lane(through, 31);
}

template <class T> constexpr int IN_FLIGHT = tuning::listed_at_once / (sizeof(T) == 16 ? 2 : 1);

// A warp's flagged places, which count from `origin`, and where their values go.
struct place_list {
    uint16_t *places;
    unsigned count;
    uint64_t origin;
    uint64_t to;
};

template <class T> GC_DEVICE void write_positions_as(const picking &plan, place_list list) {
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

GC_DEVICE void write_positions(const picking &plan, place_list list) {
    plan.unit == 8 ? write_positions_as<uint64_t>(plan, list)
                   : write_positions_as<uint32_t>(plan, list);
}

template <class T> GC_DEVICE void write_array(const picking &plan, place_list list) {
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

template <class Unit> GC_DEVICE void write_records(const picking &plan, place_list list) {
    const unsigned parts = gc_size(plan.in.type) / sizeof(Unit);
    const Unit *in = static_cast<const Unit *>(plan.in.data) + list.origin * parts;
    Unit *out = static_cast<Unit *>(plan.out) + list.to * parts;
    move_pieces<IN_FLIGHT<Unit>>(
        list.count * parts, parts, 0,
        [&](piece at) { return in[list.places[at.record] * parts + at.part]; },
        [&](piece at, Unit x) { out[at.i] = x; });
}

// Records go piece by piece, and numbers are one piece each.
GC_DEVICE gc_fault write_evaluated(const picking &plan, place_list list) {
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
template <value_form Most> GC_DEVICE gc_fault write_values(const picking &plan, place_list list) {
    if (plan.values == value_form::positions) {
        write_positions(plan, list);
    } else if (Most == value_form::array || plan.values == value_form::array) {
        with_unit(plan.unit, [&](auto unit) { write_array<decltype(unit)>(plan, list); });
    } else if (Most == value_form::records || plan.values == value_form::records) {
        with_unit(plan.unit, [&](auto unit) { write_records<decltype(unit)>(plan, list); });
    } else {
        return write_evaluated(plan, list);
    }
    return 0;
}

} // namespace gc
