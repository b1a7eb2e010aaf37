#include "segments.h"

#include "compose.h"

gc_extent gc_take_offsets(gc_call *call, const gpucoll_span *offsets, unsigned rules,
                          gc_segments *segments, gc_input *in) {
    *segments = (gc_segments){.length = GC_ANY_LENGTH};
    gc_take_input(call, "offsets", offsets, rules | GC_INDICES, &segments->length, in);
    if (!in->type) {
        segments->length = gc_fixed(2);
    }
    (void)GC_REQUIRE(call, !in->type || offsets->count,
                     "`offsets` has 0 elements, but needs at least 1");
    return (gc_extent){.length = &segments->length, .extra = -1};
}

/* The step of offsets that count from 0 to the input's end, or else 0. */
static uint64_t equal_length(const gc_input *in, const gc_length *offsets,
                             const gc_length *length) {
    const uint64_t step = gc_step_from_zero(in);
    return !gc_is_live(offsets) && !gc_is_live(length) && offsets->bound > 1 &&
                   gc_saturating(offsets->bound - 1, step, 0) == length->bound &&
                   length->bound <= gc_largest_number(in->type)
               ? step
               : 0;
}

void gc_open_segments(gc_call *call, gc_segments *segments, const gc_input *in, gc_length length) {
    if (in->type) {
        gc_explain(call, GC_BAD_OFFSETS, "offsets",
                   gc_is_live(&length)
                       ? "must start at 0, never fall, and end at the input's live length, at most"
                       : "must start at 0, never fall, and end at the input's length,",
                   length.bound);
        segments->each = equal_length(in, &segments->length, &length);
        segments->offsets = segments->each && !call->task.backend->needs_offsets
                                ? (gc_array){.type = in->type}
                                : gc_plain(call, in, segments->length);
    }
}

void gc_clear_staged(gc_call *call, const gc_segments *segments, gc_array out,
                     const gpucoll_span *given, gc_extent extent) {
    if (segments->offsets.type && out.type && out.data != given->data) {
        GC_DO(call, clear, out.data, gc_extent_count(extent) * gc_size(out.type));
    }
}
