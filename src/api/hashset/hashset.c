/* A hash set's life, and the calls that work on it as a whole. */
#include "hashset.h"

#include "core/across.h"
#include "core/message.h"
#include "core/recipe.h"
#include "ops/jobs/select.h"
#include <gpucoll/view.h>
#include <time.h>

/* How the store starts. */
typedef struct header {
    gpucoll_detail_hashset_state state;
    uint64_t gaps;
} header;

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

static uint64_t bits_offset(const gpucoll_hashset *set) {
    return gc_padded(sizeof(header)) +
           gc_padded((slot_count(set) + 1) * (form_of(set) == GPUCOLL_DETAIL_NARROW ? 8 : 16));
}

static uint64_t pages_offset(const gpucoll_hashset *set) {
    return bits_offset(set) + gc_padded(gc_div_up(set->capacity, 8));
}

static uint64_t keys_offset(const gpucoll_hashset *set) {
    return pages_offset(set) + gc_padded(gc_div_up(set->capacity, GC_PAGE_IDS));
}

static uint64_t bytes_to_ask(const gpucoll_hashset *set) {
    return set->capacity <= GC_MOST_KEYS
               ? keys_offset(set) + gc_padded(set->capacity * gc_size(set->type))
               : UINT64_MAX;
}

gpucoll_hashset_view gc_hashset_view(const gpucoll_hashset *set) {
    char *memory = set->store.memory;
    return (gpucoll_hashset_view){.state = set->store.memory,
                                  .slots = memory + gc_padded(sizeof(header)),
                                  .keys = memory + keys_offset(set),
                                  .slot_count = slot_count(set),
                                  .capacity = set->capacity,
                                  .seed = set->seed,
                                  .key_size = gc_size(set->type),
                                  .form = form_of(set)};
}

gc_gaps gc_hashset_gaps(const gpucoll_hashset *set) {
    uint8_t *memory = set->store.memory;
    return (gc_gaps){&((header *)memory)->gaps, (uint32_t *)(memory + bits_offset(set)),
                     memory + pages_offset(set)};
}

gpucoll_hashset_view gpucoll_hashset_get_view(gpucoll_hashset *set) {
    if (!set) {
        return (gpucoll_hashset_view){0};
    }
    gc_store_lend(&set->store);
    return gc_hashset_view(set);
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
    gpucoll_hashset *set =
        gc_handle_create(&call, out, sizeof *set, bytes_to_ask(&shape), GC_FOR_CONTAINER);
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

void gc_hashset_clear(gc_call *call, const gpucoll_hashset *set) {
    GC_DO(call, clear, set->store.memory, keys_offset(set));
}

gpucoll_status gpucoll_hashset_clear(gpucoll_hashset *set) {
    gc_call call;
    if (gc_begin_container(&call, __func__, set, "set", true) && gc_start(&call)) {
        gc_hashset_clear(&call, set);
    }
    return gc_finish(&call);
}

gc_set_counts gc_hashset_counts(gc_call *call, const gc_call *source, const gpucoll_hashset *set) {
    header start = {0};
    gc_transfer_across(call, source, &start, set->store.memory, sizeof start);
    return (gc_set_counts){start.state.used - start.gaps, start.state.used};
}

/* For a set that has its keys by id and an empty table. */
static void enter_keys(gc_call *call, const gpucoll_hashset *set, gc_length length, gc_array held) {
    const gc_enter_job job = {gc_each(length), gc_hashset_view(set), gc_hashset_gaps(set), held};
    GC_DO(call, hash->enter_keys, &job);
    if (set->may_have_gaps) {
        GC_DO(call, hash->count_gaps, &job);
    }
}

/* Within a context there is no need to wait. */
static void carry(gc_call *call, const gc_call *source, void *to, const void *from,
                  uint64_t bytes) {
    if (source != call) {
        gc_transfer_across(call, source, to, from, bytes);
    } else if (bytes) {
        GC_DO(call, transfer, to, from, bytes);
    }
}

gpucoll_hashset gc_hashset_rebuilt(gc_call *call, const gc_call *source, const gpucoll_hashset *old,
                                   gc_set_counts counts, uint64_t capacity) {
    gpucoll_hashset fresh = {.type = old->type,
                             .capacity = capacity,
                             .seed = new_seed(),
                             .may_have_gaps = counts.held < counts.length};
    fresh.store = gc_store_create(call, bytes_to_ask(&fresh));
    if (gc_ok(call)) {
        carry(call, source, gc_hashset_view(&fresh).keys, gc_hashset_view(old).keys,
              counts.length * gc_size(old->type));
        carry(call, source, gc_hashset_gaps(&fresh).bits, gc_hashset_gaps(old).bits,
              fresh.may_have_gaps ? gc_div_up(counts.length, 8) : 0);
        enter_keys(call, &fresh, gc_fixed(counts.length), (gc_array){0});
    }
    return fresh;
}

void gc_hashset_replace(gc_call *call, gpucoll_hashset *set, const gpucoll_hashset *fresh) {
    if (gc_store_replace(call, &set->store, fresh->store)) {
        *set = *fresh;
    }
}

static void rebuild(gc_call *call, const gc_call *source, gpucoll_hashset *set,
                    const gpucoll_hashset *old, uint64_t capacity) {
    const gc_set_counts counts = gc_hashset_counts(call, source, old);
    (void)GC_REQUIRE(call, capacity >= counts.length,
                     "`capacity` is %" PRIu64 ", but the set holds %" PRIu64
                     " keys, and has given out %" PRIu64 " ids",
                     capacity, counts.held, counts.length);
    const gpucoll_hashset fresh = gc_hashset_rebuilt(call, source, old, counts, capacity);
    gc_hashset_replace(call, set, &fresh);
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
        GC_DO(
            &call, hash->hashset_usage,
            &(gc_hashset_usage_job){GC_ONE_ITEM, gc_hashset_view(set), gc_hashset_gaps(set), out});
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_hashset_length(const gpucoll_hashset *set, uint64_t *length) {
    gc_call call;
    gc_begin_container(&call, __func__, set, "set", false);
    (void)GC_REQUIRE(&call, length, "`length` is NULL");
    gc_take_stored_count(&call, "length", &length);
    if (gc_start(&call)) {
        GC_DO(&call, transfer, length, &gc_hashset_view(set).state->used, sizeof *length);
    }
    return gc_finish(&call);
}

gpucoll_span gpucoll_hashset_keys(const gpucoll_hashset *set) {
    if (!set) {
        return gc_span_refuse("%s was given NULL", __func__);
    }
    gc_store_lend(&set->store);
    const gpucoll_hashset_view view = gc_hashset_view(set);
    return gpucoll_live(gc_span_read_only(set->type, view.keys, set->capacity), &view.state->used);
}

/* Keys that are not held must not fault, so the others are read a second time, for their faults. */
static const void *keys_to_assign(gc_call *call, const gc_input *keys, gc_length length,
                                  gc_array held) {
    if (!held.type || !gc_may_fault(keys)) {
        return gc_plain(call, keys, length).data;
    }
    gc_do_select(call, &(gc_select_job){
                           .in = *keys,
                           .flags = gc_array_input(held.type, held.data),
                           .length = length,
                           .room = gc_fixed(length.bound),
                           .out = gc_scratch_array(call, keys->type, length.bound).data,
                       });
    return gc_plain_quietly(call, keys, length).data;
}

gpucoll_status gpucoll_hashset_assign(gpucoll_hashset *set, gpucoll_span keys, gpucoll_span held) {
    gc_call call;
    if (!gc_begin_container(&call, __func__, set, "set", true)) {
        return gc_finish(&call);
    }
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_input flags;
    gc_take_input(&call, "keys", &keys, 0, &length, &source);
    gc_require_type(&call, "keys", keys.type, set->type);
    gc_take_input(&call, "held", &held, GC_OPTIONAL | GC_NUMBERS, &length, &flags);
    (void)GC_REQUIRE(&call, keys.count <= set->capacity,
                     "`keys` has %" PRIu64 " elements, but the set's capacity is %" PRIu64,
                     keys.count, set->capacity);
    if (gc_start(&call)) {
        const gc_array is_held = gc_plain(&call, &flags, length);
        source = gc_array_input(set->type, keys_to_assign(&call, &source, length, is_held));
        gc_explain(&call, GC_BAD_INDEX, "keys",
                   "holds a key twice, which kept only its first id among", keys.count);
        set->may_have_gaps = true;
        gc_hashset_clear(&call, set);
        gc_do_copy(&call, &source, length, gc_hashset_view(set).keys);
        enter_keys(&call, set, length, is_held);
    }
    return gc_finish(&call);
}
