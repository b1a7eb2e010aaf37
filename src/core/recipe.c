#include "recipe.h"

#include "memory.h"
#include "message.h"
#include "ops/operators.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

_Static_assert(sizeof(gc_recipe) <= sizeof((gpucoll_span){0}.recipe), "a recipe must fit a span");

const gpucoll_span gc_blank_span = {0};

const char *gc_op_objection(gpucoll_op op, gpucoll_type type) {
    if (!gc_is_op(op)) {
        return "is no gpucoll_op";
    }
    if (gc_is_record(type)) {
        return "does not apply to records";
    }
    if (gc_is_half(type)) {
        return "does not apply to F16 or BF16: cast them to F32";
    }
    return gc_op_is(op, GC_OP_INTEGERS) && gc_is_float(type) ? "does not apply to floats" : NULL;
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

#define REFUSE(...) (*refusal = gc_span_refuse(__VA_ARGS__), false)

/* Users may fill in a span or change its fields, so nothing is taken on trust. */
static bool is_sound(const gpucoll_span *span, const gc_recipe *recipe, gpucoll_span *refusal) {
    if (!gc_is_type(span->type) || !gc_is_type(recipe->source_type)) {
        return REFUSE("its type, %" PRIu32 ", is no gpucoll_type", span->type);
    }
    const uint64_t source_size = gc_size(recipe->source_type);
    const uint64_t size = gc_max(gc_max(gc_size(span->type), source_size), recipe->stride);
    const bool in_memory = recipe->source == GC_SOURCE_ARRAY;
    if (span->type !=
        (recipe->steps ? recipe->step[recipe->steps - 1].type : recipe->source_type)) {
        return REFUSE("its type was changed to %s; use gpucoll_cast",
                      gc_name_type(span->type).text);
    }
    if (gc_saturating(span->count, size, 0) > GC_MAX_BYTES) {
        return REFUSE("%" PRIu64 " elements of %" PRIu64 " bytes are more than 2^62 bytes",
                      span->count, size);
    }
    if (in_memory && span->count && !span->data) {
        return REFUSE("its data is NULL, with a count of %" PRIu64, span->count);
    }
    if (in_memory && !gc_is_record(recipe->source_type) &&
        (uintptr_t)span->data & (source_size - 1)) {
        return REFUSE("its address, %p, is not aligned to %" PRIu64 " bytes", span->data,
                      source_size);
    }
    return (uintptr_t)span->live_count % sizeof(uint64_t) == 0 ||
           REFUSE("its live count, at %p, is not aligned to 8 bytes",
                  (const void *)span->live_count);
}

#define PLAIN_RECIPE(name, ...) [GPUCOLL_##name] = {.source_type = GPUCOLL_##name},

const gc_recipe *gc_recipe_of_numbers(const gpucoll_span *span) {
    static const gc_recipe plain[GC_TYPE_CODES] = {GC_TYPES(PLAIN_RECIPE, )};
    if (!gc_is_number(span->type) || (span->kind && span->kind != GC_KIND_RECIPE)) {
        return NULL;
    }
    const gc_recipe *recipe = span->kind ? (const gc_recipe *)span->recipe : &plain[span->type];
    gpucoll_span unused;
    return is_sound(span, recipe, &unused) ? recipe : NULL;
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
    return span->kind != GC_KIND_REFUSED && is_sound(span, recipe, span);
}

gpucoll_span gc_span_close(gpucoll_span span, const gc_recipe *recipe) {
    const bool plain = recipe->source == GC_SOURCE_ARRAY && !recipe->steps && !recipe->read_only &&
                       !recipe->live_skip && !recipe->texture && !recipe->stride;
    span.kind = plain ? 0 : GC_KIND_RECIPE;
    memset(span.recipe, 0, sizeof span.recipe);
    if (!plain) {
        memcpy(span.recipe, recipe, sizeof *recipe);
    }
    return span;
}

gpucoll_span gc_span_read_only(gpucoll_type type, const void *data, uint64_t count) {
    return gc_span_close((gpucoll_span){.type = type, .count = count, .data = (void *)data},
                         &(gc_recipe){.source_type = type, .read_only = true});
}

gc_table gc_table_at(const void *data, uint64_t count, const gpucoll_texture_view *view) {
    gc_table table = {.data = data, .count = count};
    if (!view || !view->reach) {
        return table;
    }
    const uint64_t skipped_bytes = (uintptr_t)data - (uintptr_t)view->data;
    const uint64_t skipped = skipped_bytes / view->element_size;
    if (skipped < view->reach) {
        table.object = view->object;
        table.reach = (uint32_t)(view->reach - skipped);
        table.lead = (uint32_t)(view->lead + skipped_bytes / view->texel_size);
        table.texel_size = view->texel_size;
    }
    return table;
}
