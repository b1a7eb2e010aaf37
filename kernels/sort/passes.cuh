// What the kernels of the radix sort share, and what one pass reads and writes.
#pragma once

#include "common/ranks.cuh"
#include "common/zeros.cuh"
#include "plan.cuh"

namespace gc {

constexpr unsigned MAX_PASSES = 64 / DIGIT_BITS;

struct digit_rule {
    unsigned shift;
    unsigned mask;
    unsigned flip; // puts negative keys first, and reverses a descending order

    template <class Key> GC_DEVICE unsigned operator()(Key key) const {
        return ((unsigned)(key >> shift) & mask) ^ flip;
    }
};

// What the first kernel learns about all keys, or about one long segment. It starts as zeros, but
// for a segment's `origin`, `kept` and `first_tile`.
struct sort_survey {
    uint64_t origin;
    uint64_t kept;
    uint64_t first_tile;
    uint64_t ended;    // blocks of that kernel, or a segment's tiles
    uint64_t needed;   // a bit for each pass that is made, and at least one
    uint64_t has_ties; // some key is -0.0 or a NaN
    uint64_t tickets[MAX_PASSES];
    uint64_t starts[MAX_PASSES][DIGITS];

    static uint64_t words_for(unsigned passes) {
        return offsetof(sort_survey, starts) / sizeof(uint64_t) + passes * DIGITS;
    }
};

// The segments that are sorted in passes, in any order. Each has tiles of its own, and makes only
// the passes that it needs.
struct segment_list {
    // It starts as zeros.
    struct tally {
        uint64_t listed; // the segments, above 32 bits for their tiles
        uint64_t has_bad_offsets;
    } * counts;
    uint64_t *surveys;
    uint64_t survey_words;
    uint64_t most;
    unsigned tile;
    uint32_t *owners; // each tile's segment

    __host__ __device__ uint64_t *bad_offsets() const {
        return most ? &counts->has_bad_offsets : nullptr;
    }
    GC_DEVICE uint32_t segments() const { return (uint32_t)(counts->listed >> 32); }
    GC_DEVICE uint32_t tiles() const { return (uint32_t)counts->listed; }
    GC_DEVICE sort_survey *survey(uint64_t segment) const {
        return reinterpret_cast<sort_survey *>(surveys + segment * survey_words);
    }

    // One thread calls. Only bad offsets make more than `most`, and for those it returns NULL.
    GC_DEVICE sort_survey *add(gc_range keys) const {
        if (!most) {
            return nullptr;
        }
        const uint64_t length = keys.end - keys.begin;
        const uint64_t before =
            gpucoll_detail_add64(&counts->listed, 1ULL << 32 | gc_div_up(length, tile));
        sort_survey *added = before >> 32 < most ? survey(before >> 32) : nullptr;
        if (added) {
            added->origin = keys.begin;
            added->kept = length;
            added->first_tile = (uint32_t)before;
        }
        return added;
    }

    // Zeroes the rest of a survey. The whole block calls.
    GC_DEVICE void clear(sort_survey *added) const {
        constexpr unsigned FIRST = offsetof(sort_survey, ended) / sizeof(uint64_t);
        for (unsigned i = FIRST + threadIdx.x; i < survey_words; i += blockDim.x) {
            reinterpret_cast<uint64_t *>(added)[i] = 0;
        }
    }
};

struct sort_plan {
    key_filter from;
    gc_length length;
    const void *payload; // NULL for each key's place
    sort_outputs to;
    // The passes write to these in turn, so that the last is the first's turn.
    void *keys[2];
    void *values[2];
    // The bytes by which a value grows in the last pass. Until then, a segment's lie at the start
    // of its own part of the output.
    uint32_t growth;
    void *states[2]; // of the look-back; a pass uses one, and clears the other for the next
    zeros memory; // with segments, its survey has only the tickets, and the passes that any needs
    segment_list list; // all zeros without segments
    uint64_t infinity; // 0 for integers
    unsigned passes;
    digit_rule digit[MAX_PASSES];

    GC_DEVICE sort_survey *survey() const { return reinterpret_cast<sort_survey *>(memory.words); }
};

// Only the GPU knows which passes are made, and so where this one stands.
struct sort_pass {
    key_filter from;
    uint64_t origin;
    uint64_t end;
    uint64_t first_tile;
    uint64_t infinity;  // if some key is one that `tied` changes, and otherwise 0
    const void *values; // NULL for each key's place
    void *sorted;       // optional
    void *moved;
    uint32_t key_size; // in `sorted`
    bool is_made;
    bool unfolds;
    bool widens;     // `moved` has 64 bits, though the values have 32
    uint64_t *sizes; // if given, counts the keys
    void *states;
    void *next_states;
    const uint64_t *starts;

    template <class Key, class Place>
    static GC_DEVICE sort_pass of(const sort_plan &plan, const sort_survey *survey,
                                  unsigned number) {
        const auto needed = (uint32_t)survey->needed;
        const unsigned before = __popc(needed & ((1U << number) - 1));
        const unsigned after = __popc(needed >> number) - 1;
        const unsigned side = after % 2;
        const auto states = [&](unsigned turn) {
            return static_cast<Place *>(plan.states[turn % 2]) + survey->first_tile * DIGITS;
        };
        const auto values = [&](unsigned turn) -> void * {
            return static_cast<char *>(plan.values[turn]) +
                   (turn ? 0 : survey->origin * plan.growth);
        };
        return {before ? key_filter{plan.keys[!side], UINT64_MAX, sizeof(Key), false, false}
                       : plan.from,
                survey->origin,
                before || plan.list.most ? survey->origin + survey->kept
                                         : gc_length_now(&plan.length),
                survey->first_tile,
                survey->has_ties ? plan.infinity : 0,
                before ? values(!side) : plan.payload,
                after ? plan.keys[side] : plan.to.sorted,
                after ? values(side) : plan.to.values_for(survey->kept),
                after ? (uint32_t)sizeof(Key) : plan.to.key_size,
                (needed >> number & 1) != 0,
                !after && plan.from.folds,
                !after && gc_size(plan.to.moved.type) == 8,
                after ? nullptr : plan.to.sizes,
                states(before),
                states(before + 1),
                survey->starts[number]};
    }
};

} // namespace gc
