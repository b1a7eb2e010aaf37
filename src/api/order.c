#include "api/shared/compose.h"
#include "ops/jobs/sort.h"
#include <gpucoll/order.h>

/* The back ends sort unsigned keys, whose order is that of signed ones with the top bit flipped. */
static void flip_sign(gc_input *keys, gpucoll_type type) {
    gc_add_cast(keys, gc_unsigned(gc_size(type)));
    if (gc_is_signed(type)) {
        gc_add_map(keys, GPUCOLL_OP_XOR, gc_sign_bit(type));
    }
}

static void sort(gc_call *call, gc_input *keys, gc_length length, gc_array sorted, gc_array order) {
    const gpucoll_type type = keys->type;
    flip_sign(keys, type);
    gc_sort_job job = {.keys = gc_plain(call, keys, length), .length = length};
    job.sorted = sorted.type ? (gc_array){sorted.data, sorted.count, keys->type}
                             : gc_scratch_array(call, keys->type, length.bound);
    if (order.type) {
        /* Narrow places are the cheaper to carry through every pass. */
        const gpucoll_type narrow = gc_position_type(length.bound);
        job.moved = gc_size(narrow) == gc_size(order.type)
                        ? (gc_array){order.data, order.count, narrow}
                        : gc_scratch_array(call, narrow, length.bound);
    }
    GC_DO(call, sort->sort, &job);
    if (sorted.type) {
        gc_input result = gc_array_input(job.sorted.type, sorted.data);
        flip_sign(&result, type);
        gc_do_copy(call, &result, length, sorted.data);
    }
    if (order.type) {
        gc_input places = gc_array_input(job.moved.type, job.moved.data);
        gc_add_cast(&places, order.type);
        gc_do_copy(call, &places, length, order.data);
    }
}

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
        sort(&call, &source, length, target, places);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_search(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                              gpucoll_span out) {
    gc_call call;
    gc_search_job job = {.items = gc_each(GC_ANY_LENGTH), .sorted_length = GC_ANY_LENGTH};
    gc_input keys;
    gc_input asked;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "sorted", &sorted, GC_INDICES, &job.sorted_length, &keys);
    gc_take_input(&call, "queries", &queries, 0, &job.items.length, &asked);
    gc_require_type(&call, "queries", queries.type, sorted.type);
    gc_take_output(&call, "out", &out, GC_INDICES, gc_one_each(&job.items.length), &job.out);
    gc_require_reach(&call, "out", out.type, sorted.count);
    if (gc_start(&call)) {
        job.sorted = gc_plain(&call, &keys, job.sorted_length);
        job.queries = gc_plain(&call, &asked, job.items.length);
        GC_DO(&call, sort->search, &job);
    }
    return gc_finish(&call);
}
