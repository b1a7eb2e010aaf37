/* A bitset's life, and the calls that work on it as a whole. */
#include "bitset.h"

#include "core/across.h"
#include "core/recipe.h"
#include "ops/jobs/bitset.h"
#include "ops/operators.h"
#include <gpucoll/view.h>

static uint64_t bytes_for(uint64_t bits) {
    return gc_max(gc_div_up(bits, GC_BLOCK_BITS), 1) * (GC_BLOCK_BITS / 8);
}

gpucoll_status gpucoll_bitset_create(gpucoll_context *ctx, uint64_t bits, gpucoll_bitset **out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    gpucoll_bitset *set =
        gc_handle_create(&call, out, sizeof *set, bytes_for(bits), GC_FOR_CONTAINER);
    if (set) {
        set->size = bits;
        *out = set;
    }
    return gc_finish(&call);
}

void gpucoll_bitset_destroy(gpucoll_bitset *set) {
    gc_handle_destroy(__func__, set);
}

uint64_t gpucoll_bitset_size(const gpucoll_bitset *set) {
    return set ? set->size : 0;
}

static void fill(gc_call *call, void *words, uint64_t begin, uint64_t end, gpucoll_fill how) {
    if (begin < end) {
        GC_DO(call, bitset->fill_bits,
              &(gc_fill_job){gc_each(gc_fixed(gc_div_up(end, 64) - begin / 64)), words, begin, end,
                             how});
    }
}

gpucoll_status gpucoll_bitset_resize(gpucoll_bitset *set, uint64_t bits) {
    gc_call call;
    if (gc_bitset_begin(&call, __func__, set, true) && gc_start_waiting(&call)) {
        const gc_store fresh = gc_store_create(&call, bytes_for(bits));
        const uint64_t kept = gc_min(fresh.bytes, set->store.bytes);
        GC_DO(&call, transfer, fresh.memory, set->store.memory, kept);
        fill(&call, fresh.memory, bits, kept * 8, GPUCOLL_FILL_RESET);
        if (gc_store_replace(&call, &set->store, fresh)) {
            set->size = bits;
        }
    }
    return gc_finish(&call);
}

static bool require_same_size(gc_call *call, const char *name, const gpucoll_bitset *set,
                              const char *other_name, const gpucoll_bitset *other) {
    const uint64_t size = gpucoll_bitset_size(set);
    const uint64_t other_size = gpucoll_bitset_size(other);
    return GC_REQUIRE(call, size == other_size, "`%s` has %" PRIu64 " bits, but `%s` has %" PRIu64,
                      name, size, other_name, other_size);
}

gpucoll_status gpucoll_bitset_copy(gpucoll_bitset *dst, const gpucoll_bitset *src) {
    gc_call source;
    gc_call call;
    if (!dst || !src || dst->store.ctx != src->store.ctx) {
        if (gc_begin_copy(&call, &source, __func__, dst, src) && dst && src &&
            require_same_size(&call, "dst", dst, "src", src)) {
            gc_transfer_across(&call, &source, dst->store.memory, src->store.memory,
                               src->store.bytes);
        }
    } else if (gc_begin(&call, __func__, dst->store.ctx, "dst") &&
               GC_REQUIRE(&call, dst != src, "`dst` is `src`") &&
               require_same_size(&call, "dst", dst, "src", src)) {
        gc_take_container(&call, "dst", &dst->store, true);
        gc_take_container(&call, "src", &src->store, false);
        if (gc_start(&call)) {
            GC_DO(&call, transfer, dst->store.memory, src->store.memory, src->store.bytes);
        }
    }
    return gc_finish(&call);
}

static void require_range(gc_call *call, const gpucoll_bitset *set, uint64_t begin, uint64_t end) {
    (void)GC_REQUIRE(call, begin <= end && end <= set->size,
                     "`begin` and `end`, %" PRIu64 " and %" PRIu64 ", are no range within %" PRIu64
                     " bits",
                     begin, end, set->size);
}

gpucoll_status gpucoll_bitset_fill(gpucoll_bitset *set, uint64_t begin, uint64_t end,
                                   gpucoll_fill how) {
    gc_call call;
    gc_bitset_begin(&call, __func__, set, true);
    require_range(&call, set, begin, end);
    gc_require_enum(&call, "how", (int)how, GPUCOLL_FILL_FLIP, "gpucoll_fill");
    if (gc_start(&call)) {
        fill(&call, set->store.memory, begin, end, how);
    }
    return gc_finish(&call);
}

static gpucoll_status count_range(const char *name, const gpucoll_bitset *set, uint64_t begin,
                                  uint64_t end, uint64_t *count) {
    gc_call call;
    gc_bitset_begin(&call, name, set, false);
    require_range(&call, set, begin, end);
    (void)GC_REQUIRE(&call, count, "`count` is NULL");
    gc_take_stored_count(&call, "count", &count);
    if (gc_start(&call)) {
        GC_DO(
            &call, bitset->combine_bits,
            &(gc_combine_job){.a = set->store.memory, .begin = begin, .end = end, .count = count});
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_bitset_count(const gpucoll_bitset *set, uint64_t *count) {
    return count_range(__func__, set, 0, gpucoll_bitset_size(set), count);
}

gpucoll_status gpucoll_bitset_count_range(const gpucoll_bitset *set, uint64_t begin, uint64_t end,
                                          uint64_t *count) {
    return count_range(__func__, set, begin, end, count);
}

static void take_partner(gc_call *call, const char *name, const gpucoll_bitset *set,
                         const gpucoll_bitset *a, const gpucoll_bitset *dst) {
    if (GC_REQUIRE(call, set, "`%s` is NULL", name) &&
        GC_REQUIRE(call, set->store.ctx == call->ctx, "`%s` and `a` belong to different contexts",
                   name) &&
        require_same_size(call, name, set, "a", a) && set != dst) {
        gc_take_container(call, name, &set->store, false);
    }
}

gpucoll_status gpucoll_bitset_combine(gpucoll_bitset *dst, const gpucoll_bitset *a, gpucoll_op op,
                                      const gpucoll_bitset *b, uint64_t *count) {
    gc_call call;
    gc_begin(&call, __func__, a ? a->store.ctx : NULL, "a");
    take_partner(&call, "a", a, a, dst);
    take_partner(&call, "b", b, a, dst);
    if (dst) {
        take_partner(&call, "dst", dst, a, dst);
        gc_take_container(&call, "dst", &dst->store, true);
    }
    (void)GC_REQUIRE(&call, gc_op_is(op, GC_OP_SETS), "`op` is %d, not AND, OR, XOR or ANDNOT",
                     (int)op);
    gc_take_stored_count(&call, "count", &count);
    if (gc_start(&call) && a && b && (dst || count)) {
        GC_DO(&call, bitset->combine_bits,
              &(gc_combine_job){dst ? dst->store.memory : NULL, a->store.memory, b->store.memory,
                                op, 0, a->size, count});
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_bitset_assign(gpucoll_bitset *set, gpucoll_span flags) {
    gc_call call;
    gc_pack_job job = {.length = gc_fixed(gpucoll_bitset_size(set))};
    gc_bitset_begin(&call, __func__, set, true);
    gc_take_input(&call, "flags", &flags, GC_NUMBERS, &job.length, &job.flags);
    if (gc_start(&call)) {
        job.words = set->store.memory;
        GC_DO(&call, bitset->pack_bits, &job);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_bitset_import(gpucoll_bitset *set, gpucoll_span bytes, uint64_t first_bit) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    const uint64_t size = gpucoll_bitset_size(set);
    const uint64_t skipped = first_bit / 8;
    const uint64_t needed = gc_div_up(first_bit % 8 + size, 8);
    gc_bitset_begin(&call, __func__, set, true);
    gc_take_input(&call, "bytes", &bytes, 0, &length, &source);
    gc_require_type(&call, "bytes", bytes.type, GPUCOLL_U8);
    (void)GC_REQUIRE(&call, skipped + needed <= bytes.count,
                     "`bytes` has %" PRIu64 " elements, but %" PRIu64 " bits from bit %" PRIu64
                     " need %" PRIu64,
                     bytes.count, size, first_bit, skipped + needed);
    length.bound = gc_min(length.bound, skipped + needed);
    if (gc_start(&call) && length.bound > skipped) {
        const uint8_t *data = gc_plain(&call, &source, length).data;
        length.bound -= skipped;
        length.live[0].skip += skipped;
        GC_DO(&call, bitset->import_bits,
              &(gc_import_job){gc_each(gc_fixed(gc_div_up(size, 64))), set->store.memory, size,
                               data + skipped, length, (uint32_t)(first_bit % 8)});
    }
    return gc_finish(&call);
}

static void *lent_words(const gpucoll_bitset *set) {
    if (!set) {
        return NULL;
    }
    gc_store_lend(&set->store);
    return set->store.memory;
}

gpucoll_span gpucoll_bitset_flags(const gpucoll_bitset *set) {
    if (!set) {
        return gc_span_refuse("gpucoll_bitset_flags was given NULL");
    }
    return gc_span_close(gpucoll_array(GPUCOLL_U8, lent_words(set), set->size),
                         &(gc_recipe){.source = GC_SOURCE_BITS, .source_type = GPUCOLL_U8});
}

gpucoll_span gpucoll_bitset_bytes(const gpucoll_bitset *set) {
    return set ? gc_span_read_only(GPUCOLL_U8, lent_words(set), gc_div_up(set->size, 8))
               : gc_span_refuse("gpucoll_bitset_bytes was given NULL");
}

gpucoll_bitset_view gpucoll_bitset_get_view(gpucoll_bitset *set) {
    return (gpucoll_bitset_view){.words = lent_words(set), .size = gpucoll_bitset_size(set)};
}

gpucoll_bitset_const_view gpucoll_bitset_get_const_view(const gpucoll_bitset *set) {
    return (gpucoll_bitset_const_view){.words = lent_words(set), .size = gpucoll_bitset_size(set)};
}
