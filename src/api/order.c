#include "api/shared/compose.h"
#include "core/message.h"
#include "ops/jobs/sort.h"
#include <gpucoll/order.h>

gpucoll_status gpucoll_sort(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span sorted,
                            gpucoll_span order) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_array target;
    gc_array places;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "keys", &keys, GC_INDICES, &length, &source);
    gc_take_output(&call, "sorted", &sorted, GC_OPTIONAL, gc_one_each(&length), &target);
    gc_require_type(&call, "sorted", sorted.type, keys.type);
    gc_take_output(&call, "order", &order, GC_OPTIONAL | GC_INDICES, gc_one_each(&length), &places);
    gc_require_reach(&call, "order", order.type, keys.count);
    if (gc_start(&call) && (target.type || places.type)) {
        gc_sort_job job = {.keys = gc_plain(&call, &source, length),
                           .length = length,
                           .drops_keys = !target.type,
                           .moved = places};
        job.sorted = target.type ? target : gc_scratch_array(&call, keys.type, length.bound);
        GC_DO(&call, sort->sort, &job);
    }
    return gc_finish(&call);
}

/* Finishes a call that has begun. */
static gpucoll_status search(gc_call *call, const gpucoll_span *sorted, const gpucoll_span *queries,
                             gc_answer answer, const gpucoll_span *out) {
    gc_search_job job = {.answer = answer, .length = GC_ANY_LENGTH, .sorted_length = GC_ANY_LENGTH};
    gc_input keys;
    gc_input asked;
    gc_take_input(call, "sorted", sorted, GC_NUMBERS, &job.sorted_length, &keys);
    gc_take_input(call, "queries", queries, 0, &job.length, &asked);
    gc_require_type(call, "queries", queries->type, sorted->type);
    gc_take_output(call, "out", out, GC_INDICES, gc_one_each(&job.length), &job.out);
    if (answer == GC_FIRST_PLACE) {
        gc_require_reach(call, "out", out->type, sorted->count);
    } else {
        (void)GC_REQUIRE(call, sorted->count <= gc_largest_number(out->type),
                         "`out` is %s, which cannot count the %" PRIu64 " keys of `sorted`",
                         gc_name_type(out->type).text, sorted->count);
    }
    if (gc_start(call)) {
        job.sorted = gc_plain(call, &keys, job.sorted_length);
        job.queries = gc_plain(call, &asked, job.length);
        GC_DO(call, sort->search, &job);
    }
    return gc_finish(call);
}

gpucoll_status gpucoll_search(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                              gpucoll_span out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    return search(&call, &sorted, &queries, GC_FIRST_PLACE, &out);
}

gpucoll_status gpucoll_search_bound(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                                    gpucoll_side side, gpucoll_span out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_require_enum(&call, "side", (int)side, GPUCOLL_RIGHT, "gpucoll_side");
    return search(&call, &sorted, &queries,
                  side == GPUCOLL_LEFT ? GC_KEYS_BELOW : GC_KEYS_NOT_ABOVE, &out);
}
