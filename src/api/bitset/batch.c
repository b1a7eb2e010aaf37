/* The bitset's calls that take or give arrays of indices. */
#include "bitset.h"
#include "ops/jobs/bitset.h"
#include "ops/jobs/select.h"

/* `value` is what the bits become, or NULL to test them. */
static gpucoll_status visit_bits(const char *name, const gpucoll_bitset *set,
                                 const gpucoll_span *indices, const bool *value,
                                 const gpucoll_span *flags) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_array target;
    const char *flags_name = value ? "changed" : "out";
    gc_bitset_begin(&call, name, set, value);
    gc_take_input(&call, "indices", indices, GC_INDICES, &length, &source);
    gc_take_output(&call, flags_name, flags, value ? GC_OPTIONAL : 0, gc_one_each(&length),
                   &target);
    gc_require_type(&call, flags_name, flags->type, GPUCOLL_U8);
    if (gc_start(&call)) {
        gc_explain_indices(&call, "indices", set->size);
        const gc_bits_job job = {
            set->store.memory, set->size,  gc_plain(&call, &source, length), length,
            value && *value,   target.data};
        value ? GC_DO(&call, bitset->change_bits, &job) : GC_DO(&call, bitset->test_bits, &job);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_bitset_set_batch(gpucoll_bitset *set, gpucoll_span indices,
                                        gpucoll_span changed) {
    return visit_bits(__func__, set, &indices, &(bool){true}, &changed);
}

gpucoll_status gpucoll_bitset_reset_batch(gpucoll_bitset *set, gpucoll_span indices,
                                          gpucoll_span changed) {
    return visit_bits(__func__, set, &indices, &(bool){false}, &changed);
}

gpucoll_status gpucoll_bitset_test_batch(const gpucoll_bitset *set, gpucoll_span indices,
                                         gpucoll_span out) {
    return visit_bits(__func__, set, &indices, NULL, &out);
}

/* Lists the bits that equal `value`: a select of their positions. Listing clear bits is the first
 * step of a claim, for which running out of room is no fault. */
static void list_bits(gc_call *call, const gpucoll_bitset *set, bool value, gc_array out,
                      gc_length room, uint64_t *count) {
    GC_DO(call, select->select,
          &(gc_select_job){
              .in = gc_counting_input(out.type),
              .flags = {.type = GPUCOLL_U8,
                        .source_type = GPUCOLL_U8,
                        .source = GC_SOURCE_BITS,
                        .data = set->store.memory,
                        .value = {!value}},
              .length = gc_fixed(set->size),
              .room = room,
              .out = out.data,
              .count = count,
              .quiet = !value,
          });
}

gpucoll_status gpucoll_bitset_to_indices(const gpucoll_bitset *set, gpucoll_span out,
                                         uint64_t *count) {
    gc_call call;
    gc_length most = gc_fixed(gpucoll_bitset_size(set));
    gc_array target;
    gc_bitset_begin(&call, __func__, set, false);
    gc_take_output(&call, "out", &out, GC_INDICES | GC_COUNTED, gc_one_each(&most), &target);
    gc_require_reach(&call, "out", out.type, most.bound);
    gc_take_stored_count(&call, "count", &count);
    if (gc_start(&call)) {
        gc_explain_room(&call, "out", out.count);
        list_bits(&call, set, true, target, gc_fixed(out.count),
                  gc_count_word(&call, count, false));
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_bitset_claim_batch(gpucoll_bitset *set, gpucoll_span out, uint64_t *count) {
    gc_call call;
    gc_length wanted;
    gc_array target;
    gc_bitset_begin(&call, __func__, set, true);
    gc_take_live_output(&call, "out", &out, GC_INDICES, &wanted, &target);
    gc_require_reach(&call, "out", out.type, gpucoll_bitset_size(set));
    gc_take_result(&call, "count", &count, sizeof *count);
    if (gc_start(&call)) {
        gc_explain(&call, GC_NO_ROOM, "set",
                   "has fewer clear bits than `out` asks for, which is at most", wanted.bound);
        count = gc_count_word(&call, count, true);
        list_bits(&call, set, false, target, wanted, count);
        GC_DO(&call, bitset->close_claim, &(gc_claim_job){GC_ONE_ITEM, wanted, count});
        GC_DO(&call, bitset->change_bits,
              &(gc_bits_job){set->store.memory, set->size, target, gc_live(wanted.bound, count),
                             true, NULL});
    }
    return gc_finish(&call);
}

/* Views change bits unseen, so each call builds its own directory. */
static gpucoll_status query(gc_call *call, const gpucoll_bitset *set, gc_query kind, bool value,
                            const char *in_name, const gpucoll_span *in, const gpucoll_span *out) {
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_query_job job = {
        .size = gpucoll_bitset_size(set), .flip = value ? 0 : UINT64_MAX, .query = kind};
    gc_take_input(call, in_name, in, GC_INDICES, &length, &source);
    gc_take_output(call, "out", out, GC_INDICES, gc_one_each(&length), &job.out);
    gc_require_reach(call, "out", out->type, job.size + (kind == GC_RANK));
    if (gc_start(call) && length.bound) {
        job.words = set->store.memory;
        job.in = gc_plain(call, &source, length);
        job.directory = gc_scratch_array(call, GPUCOLL_U64, gc_div_up(job.size, GC_ENTRY_BITS) + 1);
        job.items = gc_each(gc_fixed(job.directory.count));
        GC_DO(call, bitset->count_blocks, &job);
        gc_do_sums(call, gc_array_input(GPUCOLL_U64, job.directory.data), job.items.length,
                   job.directory.data, NULL);
        job.items = gc_each(length);
        GC_DO(call, bitset->query_bits, &job);
    }
    return gc_finish(call);
}

gpucoll_status gpucoll_bitset_rank_batch(const gpucoll_bitset *set, gpucoll_span positions,
                                         gpucoll_span out) {
    gc_call call;
    gc_bitset_begin(&call, __func__, set, false);
    return query(&call, set, GC_RANK, true, "positions", &positions, &out);
}

gpucoll_status gpucoll_bitset_select_batch(const gpucoll_bitset *set, gpucoll_span ranks,
                                           gpucoll_span out) {
    gc_call call;
    gc_bitset_begin(&call, __func__, set, false);
    return query(&call, set, GC_SELECT, true, "ranks", &ranks, &out);
}

gpucoll_status gpucoll_bitset_find_batch(const gpucoll_bitset *set, int value,
                                         gpucoll_direction direction, gpucoll_span hints,
                                         gpucoll_span out) {
    gc_call call;
    gc_bitset_begin(&call, __func__, set, false);
    gc_require_enum(&call, "direction", (int)direction, GPUCOLL_BACKWARD, "gpucoll_direction");
    return query(&call, set, direction == GPUCOLL_FORWARD ? GC_FIND_FORWARD : GC_FIND_BACKWARD,
                 value, "hints", &hints, &out);
}
