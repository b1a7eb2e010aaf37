#include "recipe.h"

#include "status.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

_Static_assert(sizeof(gc_recipe) <= sizeof((gpucoll_span){0}.recipe), "a recipe must fit a span");

size_t gpucoll_type_size(gpucoll_type type) {
    return type <= GPUCOLL_F64 || (type & 0xFF) == 0 ? gc_size(type) : 0;
}

bool gc_is_index(gpucoll_type type) {
    return type >= GPUCOLL_U32 && type <= GPUCOLL_I64;
}

const char *gc_op_objection(gpucoll_op op, gpucoll_type type) {
    if ((unsigned)op > GPUCOLL_OP_POPCOUNT) {
        return "is no gpucoll_op";
    }
    if (gc_is_record(type)) {
        return "does not apply to records";
    }
    const bool bitwise = (op >= GPUCOLL_OP_AND && op <= GPUCOLL_OP_ANDNOT) ||
                         (op >= GPUCOLL_OP_MOD && op <= GPUCOLL_OP_SHR) ||
                         op == GPUCOLL_OP_POPCOUNT;
    return bitwise && gc_is_float(type) ? "does not apply to floats" : NULL;
}

gpucoll_span gc_span_refuse(const char *format, ...) {
    gpucoll_span span = {.kind = GC_KIND_REFUSED};
    va_list figures;
    va_start(figures, format);
    vsnprintf((char *)span.recipe, sizeof span.recipe, format, figures);
    va_end(figures);
    return span;
}

const char *gc_span_reason(const gpucoll_span *span) {
    return (const char *)span->recipe;
}

bool gc_span_is_none(const gpucoll_span *span) {
    return !span->type && !span->kind && !span->count && !span->data && !span->live_count;
}

/* Users may fill in a span or change its fields, so nothing is taken on trust. */
static bool is_sound(gpucoll_span *span, const gc_recipe *recipe) {
    const uint64_t source_size = gpucoll_type_size(recipe->source_type);
    const uint64_t size = gc_max(gpucoll_type_size(span->type), source_size);
    const bool in_memory = recipe->source == GC_SOURCE_ARRAY;
    if (!gpucoll_type_size(span->type) || !source_size) {
        *span = gc_span_refuse("its type, %" PRIu32 ", is no gpucoll_type", span->type);
    } else if (span->type !=
               (recipe->steps ? recipe->step[recipe->steps - 1].type : recipe->source_type)) {
        *span = gc_span_refuse("its type was changed to %s; use gpucoll_cast",
                               gc_name_type(span->type).text);
    } else if (span->count > GC_MAX_BYTES / size) {
        *span = gc_span_refuse("%" PRIu64 " elements of %" PRIu64 " bytes are more than 2^62 bytes",
                               span->count, size);
    } else if (in_memory && span->count && !span->data) {
        *span = gc_span_refuse("its data is NULL, with a count of %" PRIu64, span->count);
    } else if (in_memory && !gc_is_record(recipe->source_type) &&
               (uintptr_t)span->data % source_size) {
        *span = gc_span_refuse("its address, %p, is not aligned to %" PRIu64 " bytes", span->data,
                               source_size);
    } else if ((uintptr_t)span->live_count % sizeof(uint64_t)) {
        *span = gc_span_refuse("its live count, at %p, is not aligned to 8 bytes",
                               (const void *)span->live_count);
    }
    return span->kind != GC_KIND_REFUSED;
}

bool gc_span_open(gpucoll_span *span, gc_recipe *recipe) {
    *recipe = (gc_recipe){.source = GC_SOURCE_ARRAY, .source_type = span->type};
    if (span->kind == GC_KIND_RECIPE) {
        memcpy(recipe, span->recipe, sizeof *recipe);
    } else if (gc_span_is_none(span)) {
        *span = gc_span_refuse("it is GPUCOLL_NONE");
    } else if (span->kind && span->kind != GC_KIND_REFUSED) {
        *span = gc_span_refuse(
            "its private `kind` is %" PRIu32 "; zero a span before filling it in", span->kind);
    }
    return span->kind != GC_KIND_REFUSED && is_sound(span, recipe);
}

gpucoll_span gc_span_close(gpucoll_span span, const gc_recipe *recipe) {
    const bool plain = recipe->source == GC_SOURCE_ARRAY && !recipe->steps && !recipe->read_only &&
                       !recipe->live_skip && !recipe->texture;
    span.kind = plain ? 0 : GC_KIND_RECIPE;
    memset(span.recipe, 0, sizeof span.recipe);
    if (!plain) {
        memcpy(span.recipe, recipe, sizeof *recipe);
    }
    return span;
}

gpucoll_span gpucoll_array(gpucoll_type type, const void *data, uint64_t count) {
    if (!gpucoll_type_size(type)) {
        return gc_span_refuse("gpucoll_array was given %" PRIu32 ", which is no gpucoll_type",
                              type);
    }
    return (gpucoll_span){.type = type, .count = count, .data = (void *)data};
}

gpucoll_span gc_span_read_only(gpucoll_type type, const void *data, uint64_t count) {
    return gc_span_close(gpucoll_array(type, data, count),
                         &(gc_recipe){.source_type = type, .read_only = true});
}

gpucoll_span gpucoll_slice(gpucoll_span span, uint64_t first, uint64_t count) {
    gc_recipe recipe;
    if (!gc_span_open(&span, &recipe)) {
        return span;
    }
    if (first > span.count || count > span.count - first) {
        return gc_span_refuse("gpucoll_slice was asked for %" PRIu64 " elements from %" PRIu64
                              " of a span of %" PRIu64,
                              count, first, span.count);
    }
    uint64_t skipped_bytes = 0;
    if (recipe.source == GC_SOURCE_ARRAY) {
        skipped_bytes = first * gc_size(recipe.source_type);
    } else if (recipe.source == GC_SOURCE_BITS) {
        skipped_bytes = (recipe.first + first) / 32 * sizeof(uint32_t);
        recipe.first = (recipe.first + first) % 32;
    } else {
        recipe.first += first;
    }
    if (skipped_bytes) {
        span.data = (char *)span.data + skipped_bytes;
    }
    recipe.live_skip += span.live_count ? first : 0;
    span.count = count;
    return gc_span_close(span, &recipe);
}

gpucoll_span gpucoll_live(gpucoll_span span, const uint64_t *count) {
    gc_recipe recipe;
    if (!gc_span_open(&span, &recipe)) {
        return span;
    }
    if (!count || span.live_count) {
        return gc_span_refuse("gpucoll_live was given %s",
                              count ? "a span that is live already" : "a NULL count");
    }
    span.live_count = count;
    recipe.live_skip = 0;
    return gc_span_close(span, &recipe);
}
