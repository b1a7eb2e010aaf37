/* What the private fields of a gpucoll_span mean. */
#ifndef GC_RECIPE_H
#define GC_RECIPE_H

#include "ops/input.h"
#include <gpucoll/detail/layout.h>

/* A plain array is kind 0. The others are unlikely numbers, so that a span of junk is refused. A
 * refused span holds its reason, as text, in `recipe`. */
enum { GC_KIND_RECIPE = 0x67630001, GC_KIND_REFUSED = 0x67630002 };

typedef struct gc_recipe_step {
    uint8_t kind;
    uint8_t rule;
    bool is_strided;
    gpucoll_type type;
    union {
        uint64_t operand;
        const void *table;
    };
    uint64_t count;
    union {
        const gpucoll_texture_view *texture;
        uint64_t stride;
    };
} gc_recipe_step;

static inline uint64_t gc_table_stride(const gc_recipe_step *lookup) {
    return lookup->is_strided ? lookup->stride : 0;
}

/* Where a field lies among the words of a span's `recipe`. */
#define GC_RECIPE_WORD(field) (offsetof(gc_recipe, field) / sizeof(uint64_t))

/* The fields mean what they do in gc_input. The source's memory is the span's `data`. */
typedef struct gc_recipe {
    uint8_t source;
    uint8_t steps;
    bool read_only;
    gpucoll_type source_type;
    uint64_t stride; /* of an array that has gaps, or 0 */
    int64_t live_skip;
    uint64_t first;
    uint64_t value[2];
    const gpucoll_texture_view *texture;
    gc_recipe_step step[GC_USER_STEPS];
} gc_recipe;

extern const gpucoll_span gc_blank_span;

/* A plain array. A loop binds many spans, and to copy zeros is quicker than the string instruction
 * by which GCC would clear one. */
static inline gpucoll_span gc_span_at(gpucoll_type type, const void *data, uint64_t count) {
    gpucoll_span span = gc_blank_span;
    span.type = type;
    span.count = count;
    span.data = (void *)data;
    return span;
}

/* The same, but with a recipe, whose other words are then set by GC_RECIPE_WORD. */
static inline gpucoll_span gc_span_from(uint8_t source, gpucoll_type type, const void *data,
                                        uint64_t count) {
    const gc_recipe recipe = {.source = source, .source_type = type};
    uint64_t head = 0;
    memcpy(&head, &recipe, sizeof head);
    gpucoll_span span = gc_span_at(type, data, count);
    span.kind = GC_KIND_RECIPE;
    span.recipe[0] = head;
    return span;
}

/* Whether it is GPUCOLL_NONE. */
bool gc_span_is_none(const gpucoll_span *span);
/* Returns true with the recipe of a sound span. Otherwise it makes `span` a refused one. */
bool gc_span_open(gpucoll_span *span, gc_recipe *recipe);
/* The same without a copy, or NULL unless the span is a sound one of numbers. */
const gc_recipe *gc_recipe_of_numbers(const gpucoll_span *span);
gpucoll_span gc_span_close(gpucoll_span span, const gc_recipe *recipe);
gpucoll_span gc_span_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *gc_span_reason(const gpucoll_span *span);
/* An array that no call may write. */
gpucoll_span gc_span_read_only(gpucoll_type type, const void *data, uint64_t count);

/* A table of `count` elements at `data`, which lie within the texture `view` unless that is NULL.
 */
gc_table gc_table_at(const void *data, uint64_t count, const gpucoll_texture_view *view);

/* Why a map or zip cannot apply `op` to `type`, to follow the operator in a message; or NULL. */
const char *gc_op_objection(gpucoll_op op, gpucoll_type type);

#endif
