/* The hash set's queued calls on a batch of keys or ids. */
#include "hashset.h"

/* Takes a batch's keys and its ids, which follow `rules`. */
static void take_batch(gc_call *call, const gpucoll_hashset *set, const gpucoll_span *keys,
                       const gpucoll_span *ids, unsigned rules, gc_input *source,
                       gc_hash_job *job) {
    *job = (gc_hash_job){
        .view = gc_hashset_view(set), .gaps = gc_hashset_gaps(set), .length = GC_ANY_LENGTH};
    gc_take_input(call, "keys", keys, 0, &job->length, source);
    gc_require_type(call, "keys", keys->type, set->type);
    gc_take_output(call, "ids", ids, GC_INDICES | rules, gc_one_each(&job->length), &job->ids);
    gc_require_reach(call, "ids", ids->type, set->capacity);
}

static void take_flags(gc_call *call, const char *name, const gpucoll_span *span, gc_length *length,
                       gc_array *flags) {
    gc_take_output(call, name, span, GC_OPTIONAL, gc_one_each(length), flags);
    gc_require_type(call, name, span->type, GPUCOLL_U8);
}

void gc_hashset_take_insert(gc_call *call, const gpucoll_hashset *set, const gpucoll_span *keys,
                            const gpucoll_span *ids, const gpucoll_span *fresh, gc_input *source,
                            gc_array *flags, gc_hash_job *job) {
    take_batch(call, set, keys, ids, GC_OPTIONAL, source, job);
    take_flags(call, "fresh", fresh, &job->length, flags);
}

/* Starts the call, and returns whether it has keys. */
static bool start_batch(gc_call *call, const gc_input *source, gc_hash_job *job) {
    if (!gc_start(call) || !job->length.bound) {
        return false;
    }
    job->keys = gc_plain(call, source, job->length).data;
    return true;
}

gpucoll_status gpucoll_hashset_insert_batch(gpucoll_hashset *set, gpucoll_span keys,
                                            gpucoll_span ids, gpucoll_span fresh) {
    gc_call call;
    if (!gc_begin_container(&call, __func__, set, "set", true)) {
        return gc_finish(&call);
    }
    gc_hash_job job;
    gc_input source;
    gc_array flags;
    gc_hashset_take_insert(&call, set, &keys, &ids, &fresh, &source, &flags, &job);
    if (start_batch(&call, &source, &job)) {
        job.fresh = flags.data;
        /* A graph may be replayed after an erase that is still to come. */
        job.may_have_gaps = set->may_have_gaps || call.task.capture;
        gc_explain(&call, GC_NO_ROOM, "keys",
                   "has more new keys than fit, so none was added: the set's capacity is",
                   set->capacity);
        GC_DO(&call, hash->insert, &job);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_hashset_find_batch(const gpucoll_hashset *set, gpucoll_span keys,
                                          gpucoll_span ids) {
    gc_call call;
    if (!gc_begin_container(&call, __func__, set, "set", false)) {
        return gc_finish(&call);
    }
    gc_hash_job job;
    gc_input source;
    take_batch(&call, set, &keys, &ids, 0, &source, &job);
    if (start_batch(&call, &source, &job)) {
        GC_DO(&call, hash->find, &job);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_hashset_erase_batch(gpucoll_hashset *set, gpucoll_span keys,
                                           gpucoll_span ids) {
    gc_call call;
    if (!gc_begin_container(&call, __func__, set, "set", true)) {
        return gc_finish(&call);
    }
    gc_hash_job job;
    gc_input source;
    take_batch(&call, set, &keys, &ids, GC_OPTIONAL, &source, &job);
    if (start_batch(&call, &source, &job)) {
        set->may_have_gaps = true;
        GC_DO(&call, hash->erase, &job);
    }
    return gc_finish(&call);
}

/* Whether `count` ids are 0, 1, 2 and so on, and so need not be written out. */
static bool is_identity(const gc_input *ids, uint64_t count) {
    return gc_step_from_zero(ids) == 1 && count <= gc_largest_number(ids->type);
}

gpucoll_status gpucoll_hashset_keys_batch(const gpucoll_hashset *set, gpucoll_span ids,
                                          gpucoll_span keys, gpucoll_span held) {
    gc_call call;
    if (!gc_begin_container(&call, __func__, set, "set", false)) {
        return gc_finish(&call);
    }
    gc_length length = GC_ANY_LENGTH;
    gc_input chosen;
    gc_array out;
    gc_array flags;
    gc_take_input(&call, "ids", &ids, GC_INDICES, &length, &chosen);
    gc_take_output(&call, "keys", &keys, GC_OPTIONAL, gc_one_each(&length), &out);
    gc_require_type(&call, "keys", keys.type, set->type);
    take_flags(&call, "held", &held, &length, &flags);
    if (gc_start(&call)) {
        const uint32_t unit = (uint32_t)gc_min(gc_unit(gc_size(set->type), out.data, NULL), 8);
        const gc_keys_job job = {.items = {length, out.type ? gc_size(set->type) / unit : 1, 0},
                                 .view = gc_hashset_view(set),
                                 .gaps = gc_hashset_gaps(set),
                                 .ids = is_identity(&chosen, length.bound)
                                            ? (gc_array){0}
                                            : gc_plain(&call, &chosen, length),
                                 .unit = unit,
                                 .keys = out.data,
                                 .held = flags.data};
        GC_DO(&call, hash->keys_of_ids, &job);
    }
    return gc_finish(&call);
}
