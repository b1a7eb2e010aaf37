/* The constructors of iterators. */
#include "core/message.h"
#include "core/recipe.h"
#include "ops/apply.h"
#include "ops/array.h"
#include "ops/operators.h"
#include <inttypes.h>
#include <math.h>

/* A host number, which need not be aligned, as a value. */
static uint64_t read_number(gpucoll_type type, const void *number) {
    uint64_t aligned = 0;
    memcpy(&aligned, number, gc_size(type));
    return gc_wrap(type, gc_load_bits(&aligned, gc_size(type), 0));
}

gpucoll_span gpucoll_constant(gpucoll_type type, const void *value, uint64_t count) {
    uint64_t words[2] = {0};
    const size_t size = gpucoll_type_size(type);
    if (!size || size > sizeof words) {
        return gc_span_refuse(
            "gpucoll_constant takes a number or a record of at most 16 bytes, not type %" PRIu32
            " of %zu bytes",
            type, size);
    }
    if (!value) {
        return gc_span_refuse("gpucoll_constant was given a NULL value");
    }
    if (gc_is_record(type)) {
        memcpy(words, value, size);
    } else {
        words[0] = read_number(type, value);
    }
    gpucoll_span span = gc_span_from(GC_SOURCE_CONSTANT, type, NULL, count);
    span.recipe[GC_RECIPE_WORD(value)] = words[0];
    span.recipe[GC_RECIPE_WORD(value) + 1] = words[1];
    return span;
}

gpucoll_span gpucoll_counting(gpucoll_type type, const void *start, const void *step,
                              uint64_t count) {
    if (!gc_is_number(type)) {
        return gc_span_refuse("gpucoll_counting was given type %" PRIu32 ", which is not numeric",
                              type);
    }
    if (gc_is_half(type)) {
        return gc_span_refuse("gpucoll_counting cannot count in %s: cast a count in F32",
                              gc_name_type(type).text);
    }
    const gc_recipe recipe = {
        .source = GC_SOURCE_COUNTING,
        .source_type = type,
        .value = {start ? read_number(type, start) : 0,
                  step ? read_number(type, step) : gc_neutral(GPUCOLL_OP_MUL, type)},
    };
    return gc_span_close((gpucoll_span){.type = type, .count = count}, &recipe);
}

static gpucoll_span add_step(gpucoll_span span, gc_recipe *recipe, gc_recipe_step step) {
    if (recipe->steps == GC_USER_STEPS) {
        return gc_span_refuse("a chain holds at most %d maps, casts and lookups", GC_USER_STEPS);
    }
    recipe->step[recipe->steps++] = step;
    span.type = step.type;
    return gc_span_close(span, recipe);
}

/* Converts `*value` from the type `from`. Returns false if `to` is an integer type that cannot hold
 * it exactly. */
static bool convert_exactly(gpucoll_type from, gpucoll_type to, uint64_t *value) {
    const uint64_t given = *value;
    *value = gc_convert(from, to, given);
    if (gc_is_float(to)) {
        return true;
    }
    if (!gc_is_float(from)) {
        return *value == given && (gc_is_signed(to) || (int64_t)given >= 0);
    }
    /* The largest integers of 64 bits round up as doubles, so the limit is tested on its own. */
    const uint64_t back = gc_convert(to, from, *value);
    return gc_f64(back) == gc_f64(given) &&
           gc_f64(given) < ldexp(1, 8 * (int)gc_size(to) - gc_is_signed(to));
}

/* `operand` points to a number of `type`. */
static gpucoll_span map(const char *name, gpucoll_span span, gpucoll_op op, gpucoll_type type,
                        const void *operand) {
    gc_recipe recipe;
    if (!gc_span_open(&span, &recipe)) {
        return span;
    }
    const char *objection = gc_op_objection(op, span.type);
    const bool binary = !gc_op_is(op, GC_OP_UNARY);
    if (objection || (binary && !operand)) {
        return gc_span_refuse("%s was given operator %d, which %s", name, (int)op,
                              objection ? objection : "needs an operand");
    }
    const uint64_t given = binary ? read_number(type, operand) : 0;
    uint64_t value = given;
    if (type != span.type && !convert_exactly(type, span.type, &value)) {
        const gc_type_name wanted = gc_name_type(span.type);
        return gc_is_float(type) ? gc_span_refuse("%s was given %.17g, which %s cannot hold", name,
                                                  gc_f64(given), wanted.text)
                                 : gc_span_refuse("%s was given %" PRId64 ", which %s cannot hold",
                                                  name, (int64_t)given, wanted.text);
    }
    if (gc_is_bad_operand(op, span.type, value)) {
        return gc_span_refuse("%s cannot %s %s by %" PRId64, name, value ? "shift" : "divide",
                              gc_name_type(span.type).text, (int64_t)value);
    }
    return add_step(span, &recipe,
                    (gc_recipe_step){.kind = GC_STEP_MAP,
                                     .rule = (uint8_t)op,
                                     .type = gc_result_type(op, span.type),
                                     .operand = value});
}

gpucoll_span gpucoll_map(gpucoll_span span, gpucoll_op op, const void *operand) {
    return map(__func__, span, op, span.type, operand);
}

gpucoll_span gpucoll_map_int(gpucoll_span span, gpucoll_op op, int64_t operand) {
    return map(__func__, span, op, GPUCOLL_I64, &operand);
}

gpucoll_span gpucoll_map_real(gpucoll_span span, gpucoll_op op, double operand) {
    return map(__func__, span, op, GPUCOLL_F64, &operand);
}

gpucoll_span gpucoll_cast(gpucoll_span span, gpucoll_type type) {
    gc_recipe recipe;
    if (!gc_span_open(&span, &recipe)) {
        return span;
    }
    if (!gc_is_number(type) || gc_is_record(span.type)) {
        return gc_span_refuse("gpucoll_cast converts numbers only, not %s to type %" PRIu32,
                              gc_name_type(span.type).text, type);
    }
    return add_step(span, &recipe, (gc_recipe_step){.kind = GC_STEP_CAST, .type = type});
}

gpucoll_span gpucoll_lookup(gpucoll_span table, gpucoll_span indices, gpucoll_bounds bounds) {
    gc_recipe rows;
    gc_recipe recipe;
    if (!gc_span_open(&table, &rows)) {
        return table;
    }
    if (!gc_span_open(&indices, &recipe)) {
        return indices;
    }
    if (rows.source != GC_SOURCE_ARRAY || rows.steps || table.live_count) {
        return gc_span_refuse("gpucoll_lookup was given a table that is %s",
                              table.live_count ? "live" : "an iterator");
    }
    if (!gc_is_index(indices.type)) {
        return gc_span_refuse("gpucoll_lookup was given indices of %s, not U32, I32, U64 or I64",
                              gc_name_type(indices.type).text);
    }
    if ((unsigned)bounds > GPUCOLL_BOUNDS_WRAP) {
        return gc_span_refuse("gpucoll_lookup was given %d, which is no gpucoll_bounds",
                              (int)bounds);
    }
    gc_recipe_step step = {.kind = GC_STEP_LOOKUP,
                           .rule = (uint8_t)bounds,
                           .is_strided = rows.stride != 0,
                           .type = table.type,
                           .table = table.data,
                           .count = table.count,
                           .texture = rows.texture};
    if (step.is_strided) {
        step.stride = rows.stride;
    }
    return add_step(indices, &recipe, step);
}
