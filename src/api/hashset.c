/* The hash set's front. Its store holds the state, then the table, and then the keys by id. */
#include "api/shared/compose.h"
#include "core/across.h"
#include "core/message.h"
#include "core/recipe.h"
#include "ops/jobs/hash.h"
#include <gpucoll/view.h>
#include <time.h>

struct gpucoll_hashset {
    gc_store store;
    gpucoll_type type;
    uint64_t capacity;
    uint64_t seed;
};

static uint32_t form_of(const gpucoll_hashset *set) {
    const uint32_t size = gc_size(set->type);
    return size > 8                                ? GPUCOLL_DETAIL_HASHED
           : size > 4 || set->capacity > INT32_MAX ? GPUCOLL_DETAIL_WIDE
                                                   : GPUCOLL_DETAIL_NARROW;
}

/* A full set fills 40% of them. Fewer make probes longer, and more make the cache hold less. */
static uint64_t slot_count(const gpucoll_hashset *set) {
    return set->capacity * 5 / 2 + 1;
}

static uint64_t keys_offset(const gpucoll_hashset *set) {
    const uint64_t bytes = (slot_count(set) + 1) * (form_of(set) == GPUCOLL_DETAIL_NARROW ? 8 : 16);
    return GC_ALIGNMENT + gc_div_up(bytes, GC_ALIGNMENT) * GC_ALIGNMENT;
}

static uint64_t bytes_to_ask(const gpucoll_hashset *set) {
    return set->capacity < UINT32_MAX ? keys_offset(set) + set->capacity * gc_size(set->type)
                                      : UINT64_MAX;
}

static gpucoll_hashset_view view_of(const gpucoll_hashset *set) {
    char *memory = set->store.memory;
    return (gpucoll_hashset_view){.state = set->store.memory,
                                  .slots = memory + GC_ALIGNMENT,
                                  .keys = memory + keys_offset(set),
                                  .slot_count = slot_count(set),
                                  .capacity = set->capacity,
                                  .seed = set->seed,
                                  .key_size = gc_size(set->type),
                                  .form = form_of(set)};
}

gpucoll_hashset_view gpucoll_hashset_get_view(gpucoll_hashset *set) {
    return set ? view_of(set) : (gpucoll_hashset_view){0};
}

/* Ids do not depend on the hash, so each set has its own, and no input is slow on every run. */
static uint64_t new_seed(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return gpucoll_detail_mix((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec);
}

gpucoll_status gpucoll_hashset_create(gpucoll_context *ctx, gpucoll_type type, uint64_t capacity,
                                      gpucoll_hashset **out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    (void)GC_REQUIRE(&call, gc_is_type(type), "`type` is %" PRIu32 ", which is no gpucoll_type",
                     type);
    if (!GC_REQUIRE(&call, !gc_is_float(type) && gc_size(type) <= GPUCOLL_DETAIL_LONGEST_KEY,
                    "`type` is %s, but a key is an integer or a record of at most %d bytes",
                    gc_name_type(type).text, GPUCOLL_DETAIL_LONGEST_KEY)) {
        return gc_finish(&call);
    }
    gpucoll_hashset shape = {.type = type, .capacity = capacity, .seed = new_seed()};
    gpucoll_hashset *set = gc_handle_create(&call, out, sizeof *set, bytes_to_ask(&shape));
    if (set) {
        shape.store = set->store;
        *set = shape;
        *out = set;
    }
    return gc_finish(&call);
}

void gpucoll_hashset_destroy(gpucoll_hashset *set) {
    gc_handle_destroy(__func__, set);
}

gpucoll_status gpucoll_hashset_clear(gpucoll_hashset *set) {
    gc_call call;
    if (gc_begin_container(&call, __func__, set, "set", true) && gc_start(&call)) {
        GC_DO(&call, clear, set->store.memory, keys_offset(set));
    }
    return gc_finish(&call);
}

/* Gives `set` a new store of this capacity, with the keys of `old` and no refusals. */
static void rebuild(gc_call *call, const gc_call *source, gpucoll_hashset *set,
                    const gpucoll_hashset *old, uint64_t capacity) {
    const gpucoll_hashset_view from = view_of(old);
    uint64_t used = 0;
    gc_transfer_across(call, source, &used, &from.state->used, sizeof used);
    (void)GC_REQUIRE(call, capacity >= used,
                     "`capacity` is %" PRIu64 ", but the set holds %" PRIu64 " keys", capacity,
                     used);
    gpucoll_hashset fresh = {.type = set->type, .capacity = capacity, .seed = set->seed};
    fresh.store = gc_store_create(call, bytes_to_ask(&fresh));
    if (gc_ok(call)) {
        const gpucoll_hashset_view to = view_of(&fresh);
        GC_DO(call, transfer, &to.state->used, &used, sizeof used);
        gc_transfer_across(call, source, to.keys, from.keys, used * to.key_size);
        GC_DO(call, hash->rehash, &(gc_rehash_job){gc_each(gc_fixed(used)), to});
    }
    if (gc_store_replace(call, &set->store, fresh.store)) {
        *set = fresh;
    }
}

gpucoll_status gpucoll_hashset_resize(gpucoll_hashset *set, uint64_t capacity) {
    gc_call call;
    if (gc_begin_container(&call, __func__, set, "set", true) && gc_start_waiting(&call)) {
        rebuild(&call, &call, set, set, capacity);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_hashset_copy(gpucoll_hashset *dst, const gpucoll_hashset *src) {
    gc_call source;
    gc_call call;
    if (gc_begin_copy(&call, &source, __func__, dst, src)) {
        gc_require_type(&call, "src", src->type, dst->type);
        rebuild(&call, &source, dst, src, src->capacity);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_hashset_usage(const gpucoll_hashset *set, gpucoll_usage *out) {
    gc_call call;
    gc_begin_container(&call, __func__, set, "set", false);
    (void)GC_REQUIRE(&call, out, "`out` is NULL");
    gc_take_result(&call, "out", &out, sizeof *out);
    if (gc_start(&call)) {
        GC_DO(&call, hash->hashset_usage, &(gc_hashset_usage_job){GC_ONE_ITEM, view_of(set), out});
    }
    return gc_finish(&call);
}

/* An insert has a `fresh`, and a find has none. */
static gpucoll_status batch(const char *name, const gpucoll_hashset *set, const gpucoll_span *keys,
                            const gpucoll_span *ids, const gpucoll_span *fresh) {
    gc_call call;
    if (!gc_begin_container(&call, name, set, "set", fresh)) {
        return gc_finish(&call);
    }
    gc_hash_job job = {.view = view_of(set), .length = GC_ANY_LENGTH};
    gc_input source;
    gc_array flags = {0};
    gc_take_input(&call, "keys", keys, 0, &job.length, &source);
    gc_require_type(&call, "keys", keys->type, set->type);
    gc_take_output(&call, "ids", ids, GC_INDICES | (fresh ? GC_OPTIONAL : 0),
                   gc_one_each(&job.length), &job.ids);
    gc_require_reach(&call, "ids", ids->type, set->capacity);
    if (fresh) {
        gc_take_output(&call, "fresh", fresh, GC_OPTIONAL, gc_one_each(&job.length), &flags);
        gc_require_type(&call, "fresh", fresh->type, GPUCOLL_U8);
    }
    if (gc_start(&call) && job.length.bound) {
        job.keys = gc_plain(&call, &source, job.length).data;
        job.fresh = flags.data;
        if (fresh) {
            gc_explain(&call, GC_NO_ROOM, "keys",
                       "has more new keys than fit, so none was added: the set's capacity is",
                       set->capacity);
            GC_DO(&call, hash->insert, &job);
        } else {
            GC_DO(&call, hash->find, &job);
        }
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_hashset_insert_batch(gpucoll_hashset *set, gpucoll_span keys,
                                            gpucoll_span ids, gpucoll_span fresh) {
    return batch(__func__, set, &keys, &ids, &fresh);
}

gpucoll_status gpucoll_hashset_find_batch(const gpucoll_hashset *set, gpucoll_span keys,
                                          gpucoll_span ids) {
    return batch(__func__, set, &keys, &ids, NULL);
}

gpucoll_span gpucoll_hashset_keys(const gpucoll_hashset *set) {
    if (!set) {
        return gc_span_refuse("%s was given NULL", __func__);
    }
    const gpucoll_hashset_view view = view_of(set);
    return gpucoll_live(gc_span_read_only(set->type, view.keys, set->capacity), &view.state->used);
}
