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
    unsigned flip; // puts negative keys first

    template <class Key> GC_DEVICE unsigned operator()(Key key) const {
        return ((unsigned)(key >> shift) & mask) ^ flip;
    }
};

// What the first kernel learns. It starts as zeros.
struct sort_survey {
    uint64_t ended;  // blocks of that kernel
    uint64_t needed; // a bit for each pass that is made, and at least one
    uint64_t kept;
    uint64_t tickets[MAX_PASSES];
    uint64_t starts[MAX_PASSES][DIGITS];

    static uint64_t words_for(unsigned passes) {
        return offsetof(sort_survey, starts) / sizeof(uint64_t) + passes * DIGITS;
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
    void *states[2]; // of the look-back; a pass uses one, and clears the other for the next
    zeros memory;
    unsigned passes;
    digit_rule digit[MAX_PASSES];

    GC_DEVICE sort_survey *survey() const { return reinterpret_cast<sort_survey *>(memory.words); }
};

// Only the GPU knows which passes are made, and so where this one stands.
struct sort_pass {
    key_filter from;
    uint64_t length;
    const void *values; // NULL for each key's place
    void *sorted;       // optional
    void *moved;
    bool widens;     // `moved` has 64 bits, though the values have 32
    uint64_t *sizes; // if given, counts the keys
    void *states;
    void *next_states;
    const uint64_t *starts;

    static GC_DEVICE sort_pass of(const sort_plan &plan, unsigned number, gpucoll_type key_type) {
        const sort_survey *survey = plan.survey();
        const auto needed = (uint32_t)survey->needed;
        const unsigned before = __popc(needed & ((1U << number) - 1));
        const unsigned after = __popc(needed >> number) - 1;
        const unsigned side = after % 2;
        return {before ? key_filter{{plan.keys[!side], 0, key_type}, UINT64_MAX, false} : plan.from,
                before ? survey->kept : gc_length_now(&plan.length),
                before ? plan.values[!side] : plan.payload,
                after ? plan.keys[side] : plan.to.sorted,
                after ? plan.values[side] : plan.to.values_for(survey->kept),
                !after && gc_size(plan.to.moved.type) == 8,
                after ? nullptr : plan.to.sizes,
                plan.states[before % 2],
                plan.states[!(before % 2)],
                survey->starts[number]};
    }
};

} // namespace gc
