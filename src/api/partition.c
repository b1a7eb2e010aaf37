/* A partition is a sort by bins that knows their limit. */
#include "api/shared/compose.h"
#include "ops/jobs/move.h"
#include "ops/jobs/sort.h"
#include <gpucoll/order.h>

/* The scatter may take scratch, and so comes before any output is written. */
static void invert(gc_call *call, gc_array order, gc_length kept, gc_array places) {
    const gc_input counting = gc_counting_input(places.type);
    const gc_scatter_job job = {.length = kept,
                                .in = gc_plain(call, &counting, kept).data,
                                .indices = order,
                                .out = places,
                                .may_fail = true};
    GC_DO(call, move->scatter, &job);
}

static void partition(gc_call *call, gc_array bins, gc_length length, gc_array order,
                      gc_array places, gc_array offsets) {
    const uint64_t n = length.bound;
    const uint64_t limit = offsets.count - 1;
    const gpucoll_type position = order.type ? order.type : gc_position_type(n);
    const gc_sort_job sort = {
        .keys = bins,
        .length = length,
        .bounded = true,
        .drops_keys = true,
        .limit = limit,
        .sorted = gc_scratch_array(call, gc_position_type(limit), n),
        .moved = order.type && !places.type ? order : gc_scratch_array(call, position, n),
        .count = gc_count_word(call, NULL, true),
        .starts = gc_scratch_words(call, limit),
        .sizes = gc_scratch_words(call, limit)};
    GC_DO(call, sort->sort, &sort);
    const gc_length kept = gc_live(n, sort.count);
    if (places.type) {
        invert(call, sort.moved, kept, places);
    }
    if (places.type && order.type) {
        const gc_input sorted = gc_array_input(position, sort.moved.data);
        gc_do_copy(call, &sorted, kept, order.data);
    }
    const gc_bins_job rest = {
        {length, places.type != 0, offsets.count}, bins, sort.starts, sort.count, places, offsets};
    GC_DO(call, sort->close_bins, &rest);
}

gpucoll_status gpucoll_partition(gpucoll_context *ctx, gpucoll_span bins, gpucoll_span order,
                                 gpucoll_span places, gpucoll_span offsets) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_length borders = gc_fixed(gc_max(offsets.count, 1));
    gc_input keys;
    gc_array listed;
    gc_array inverse;
    gc_array starts;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "bins", &bins, GC_INDICES, &length, &keys);
    gc_take_output(&call, "order", &order, GC_OPTIONAL | GC_INDICES | GC_COUNTED,
                   gc_one_each(&length), &listed);
    (void)GC_REQUIRE(&call, !order.type || order.count >= bins.count,
                     "`order` has %" PRIu64 " elements, but needs %" PRIu64, order.count,
                     bins.count);
    gc_require_reach(&call, "order", order.type, bins.count);
    gc_take_output(&call, "places", &places, GC_OPTIONAL | GC_INDICES, gc_one_each(&length),
                   &inverse);
    gc_require_reach(&call, "places", places.type, bins.count);
    gc_take_output(&call, "offsets", &offsets, GC_INDICES, gc_one_each(&borders), &starts);
    if (gc_start(&call)) {
        gc_explain_indices(&call, "bins", offsets.count - 1);
        gc_explain_narrow(&call, "offsets", offsets.type);
        partition(&call, gc_plain(&call, &keys, length), length, listed, inverse, starts);
    }
    return gc_finish(&call);
}
