#include "arguments.h"

#include "message.h"
#include "ops/operators.h"
#include "recipe.h"

gc_region *gc_take_memory(gc_call *call, const char *name, gc_role role, void *pointer,
                          uint64_t count, uint32_t size) {
    gc_region *region =
        gc_add_region(&call->task, &call->regions, name, role, *(void **)pointer, count, size);
    region->user = pointer;
    return region;
}

/* Whether there is a good span to take. */
static bool open_argument(gc_call *call, const char *name, const gpucoll_span *given,
                          unsigned rules, gc_recipe *recipe) {
    if (!gc_ok(call) || (rules & GC_OPTIONAL && gc_span_is_none(given))) {
        return false;
    }
    gpucoll_span span = *given;
    if (!GC_REQUIRE(call, gc_span_open(&span, recipe), "`%s` is refused: %s", name,
                    gc_span_reason(&span))) {
        return false;
    }
    const gpucoll_type type = span.type;
    const char *wanted = NULL;
    if (rules & GC_INDICES && !gc_is_index(type)) {
        wanted = "U32, I32, U64 or I64";
    } else if (rules & GC_WIDE && (gc_is_record(type) || gc_size(type) < 4)) {
        wanted = "a number of 32 or 64 bits";
    } else if (rules & GC_NUMBERS && gc_is_record(type)) {
        wanted = "a number";
    }
    return GC_REQUIRE(call, !wanted, "`%s` has the wrong type: %s, not %s", name,
                      gc_name_type(type).text, wanted);
}

/* Whether the span is as long as those that have joined `length`. A message names the first of them
 * too, since either may be the wrong one. */
static bool has_length(gc_call *call, const char *name, const gpucoll_span *span,
                       const gc_length *length) {
    if (length->bound == UINT64_MAX) {
        call->leader.length = length;
        call->leader.name = name;
    }
    if (length->bound == UINT64_MAX || length->bound == span->count) {
        return gc_ok(call);
    }
    const bool is_led = call->leader.length == length;
    return GC_REQUIRE(call, false, "`%s` has %" PRIu64 " elements, but must have %" PRIu64 "%s%s%s",
                      name, span->count, length->bound, is_led ? ", as `" : "",
                      is_led ? call->leader.name : "", is_led ? "` has" : "");
}

void gc_take_live_count(gc_call *call, const char *name, const gpucoll_span *span, int64_t skip,
                        gc_length *length) {
    if (!span->live_count) {
        return;
    }
    int place = 0;
    for (; place < GC_MAX_LIVE && length->live[place].count; place++) {
        if (length->live[place].count == span->live_count && length->live[place].skip == skip) {
            return;
        }
    }
    if (!GC_REQUIRE(call, place < GC_MAX_LIVE,
                    "with `%s`, what is read side by side has more than %d live lengths", name,
                    GC_MAX_LIVE)) {
        return;
    }
    length->live[place].count = span->live_count;
    length->live[place].skip = skip;
    gc_region *region =
        gc_take_memory(call, name, GC_ROLE_LIVE, &length->live[place].count, 1, sizeof(uint64_t));
    region->extent.length = length;
    region->skip = skip;
}

static void join_length(gc_call *call, const char *name, const gpucoll_span *span, int64_t skip,
                        gc_length *length) {
    if (has_length(call, name, span, length)) {
        length->bound = span->count;
        gc_take_live_count(call, name, span, skip, length);
    }
}

static void add_table(gc_call *call, const char *name, gpucoll_type type, uint64_t stride,
                      gc_table *table) {
    gc_take_memory(call, name, GC_ROLE_READ, &table->data, table->count, gc_size(type))->stride =
        stride;
}

/* Reads a table by counting through it. */
static gc_table *count_through(gpucoll_type type, gpucoll_type index_type, uint64_t step,
                               gc_table table, gc_input *in) {
    *in = (gc_input){
        .source = GC_SOURCE_COUNTING, .source_type = index_type, .value = {0, step}, .steps = 1};
    in->step[0] = (gc_step){
        .kind = GC_STEP_LOOKUP, .rule = GPUCOLL_BOUNDS_ZERO, .type = type, .table = table};
    return &in->step[0].table;
}

static void take_strided_numbers(gc_call *call, const char *name, const gpucoll_span *span,
                                 const gc_recipe *recipe, gc_length *length, gc_input *in) {
    const uint32_t size = gc_size(recipe->source_type);
    const uint64_t step = recipe->stride / size;
    const gc_table whole = {.data = span->data,
                            .count = span->count ? (span->count - 1) * step + 1 : 0};
    gc_table *table =
        count_through(recipe->source_type,
                      span->count * step <= INT32_MAX ? GPUCOLL_U32 : GPUCOLL_U64, step, whole, in);
    gc_region *region = gc_take_memory(call, name, GC_ROLE_READ, &table->data, span->count, size);
    gc_space_region(region, recipe->stride, &in->value[1], 1);
    region->extent.length = length;
}

static void take_source(gc_call *call, const char *name, const gpucoll_span *span,
                        const gc_recipe *recipe, gc_length *length, gc_input *in) {
    const gpucoll_type type = recipe->source_type;
    if (recipe->texture && recipe->texture->reach) {
        const gc_table table = gc_table_at(span->data, span->count, recipe->texture);
        add_table(call, name, type, 0, count_through(type, GPUCOLL_U64, 1, table, in));
        return;
    }
    if (recipe->stride && !gc_is_record(type)) {
        take_strided_numbers(call, name, span, recipe, length, in);
        return;
    }
    *in = (gc_input){.source = recipe->source,
                     .source_type = type,
                     .data = span->data,
                     .first = recipe->first,
                     .value = {recipe->value[0], recipe->value[1]}};
    if (recipe->source == GC_SOURCE_ARRAY) {
        gc_region *region =
            gc_take_memory(call, name, GC_ROLE_READ, &in->data, span->count, gc_size(type));
        region->extent.length = length;
        region->stride = recipe->stride;
    } else if (recipe->source == GC_SOURCE_BITS) {
        gc_take_memory(call, name, GC_ROLE_READ, &in->data,
                       gc_words_of_bits(in->first, span->count), sizeof(uint32_t));
    }
}

/* Lookups that find no bit left share the last. */
static void explain_lookup(gc_call *call, const char *name, gc_step *step) {
    gc_next_lookup(call);
    step->site = (uint8_t)call->lookups;
    gc_explain(call, (gc_fault)GC_BAD_INDEX << step->site, name,
               "looks up an index that is negative or not below", step->table.count);
}

void gc_take_input(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                   gc_length *length, gc_input *in) {
    gc_recipe recipe;
    if (!open_argument(call, name, span, rules, &recipe)) {
        *in = (gc_input){0};
        return;
    }
    if (rules & GC_SINGLE) {
        *length = (gc_length){.bound = 1};
        (void)GC_REQUIRE(call, !span->live_count, "`%s` is live", name);
    }
    join_length(call, name, span, recipe.live_skip, length);
    gc_region *source = &call->regions.at[call->regions.count];
    take_source(call, name, span, &recipe, length, in);
    bool in_place = rules & GC_IN_PLACE && recipe.source == GC_SOURCE_ARRAY && !recipe.texture;
    for (const gc_recipe_step *from = recipe.step; from < recipe.step + recipe.steps; from++) {
        gc_step *step = &in->step[in->steps++];
        *step = (gc_step){.kind = from->kind, .rule = from->rule, .type = from->type};
        if (from->kind == GC_STEP_LOOKUP) {
            step->table =
                gc_table_at(from->table, from->count, from->is_strided ? NULL : from->texture);
            add_table(call, name, step->type, gc_table_stride(from), &step->table);
            explain_lookup(call, name, step);
            in_place = false;
        } else {
            step->operand = from->operand;
        }
    }
    if (in_place) {
        source->in_place = true;
    }
    in->type = span->type;
}

static bool open_array(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                       gc_recipe *recipe) {
    return open_argument(call, name, span, rules, recipe) &&
           GC_REQUIRE(call, recipe->source == GC_SOURCE_ARRAY && !recipe->steps,
                      "`%s` is an iterator, and must be an array", name);
}

void gc_take_table(gc_call *call, const char *name, const gpucoll_span *span, gc_table *table) {
    gc_recipe recipe;
    if (open_array(call, name, span, 0, &recipe) &&
        GC_REQUIRE(call, !span->live_count, "`%s` is live, which a table cannot be", name)) {
        *table = gc_table_at(span->data, span->count, recipe.texture);
        add_table(call, name, span->type, recipe.stride, table);
    }
}

void gc_take_spaced_output(gc_call *call, const char *name, const gpucoll_span *span,
                           unsigned rules, gc_extent extent, gc_array *out, uint64_t *stride) {
    gc_recipe recipe;
    *out = (gc_array){0};
    if (!open_array(call, name, span, rules, &recipe) ||
        !GC_REQUIRE(call, !recipe.read_only, "`%s` is for reading only", name) ||
        !GC_REQUIRE(call, stride || !recipe.stride,
                    "`%s` is strided, and only gpucoll_copy and gpucoll_for_each write such a span",
                    name)) {
        return;
    }
    const gc_role role = rules & GC_COUNTED   ? GC_ROLE_COUNTED
                         : rules & GC_UPDATED ? GC_ROLE_UPDATED
                                              : GC_ROLE_WRITTEN;
    if (role == GC_ROLE_WRITTEN) {
        const uint64_t needed = gc_extent_count(extent);
        (void)GC_REQUIRE(call, span->count >= needed,
                         "`%s` has %" PRIu64 " elements, but needs %" PRIu64, name, span->count,
                         needed);
    }
    *out = (gc_array){span->data, span->count, span->type};
    gc_region *region =
        gc_take_memory(call, name, role, &out->data, span->count, gc_size(span->type));
    region->extent = extent;
    region->in_place = rules & GC_IN_PLACE;
    if (stride) {
        *stride = recipe.stride;
        gc_space_region(region, recipe.stride, stride, 0);
    }
}

void gc_take_output(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                    gc_extent extent, gc_array *out) {
    gc_take_spaced_output(call, name, span, rules, extent, out, NULL);
}

void gc_take_live_output(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                         gc_length *room, gc_array *out) {
    gc_recipe recipe;
    *room = GC_ANY_LENGTH;
    if (open_argument(call, name, span, rules, &recipe)) {
        join_length(call, name, span, recipe.live_skip, room);
    }
    gc_take_output(call, name, span, rules | GC_COUNTED, (gc_extent){.length = room}, out);
}

void gc_take_result(gc_call *call, const char *name, void *result, uint32_t bytes) {
    const void *address = *(void **)result;
    if (address && GC_REQUIRE(call, (uintptr_t)address % sizeof(uint64_t) == 0,
                              "`%s`, at %p, is not aligned to 8 bytes", name, address)) {
        gc_take_memory(call, name, GC_ROLE_WRITTEN, result, 1, bytes);
    }
}

void gc_take_stored_count(gc_call *call, const char *name, uint64_t **count) {
    gc_take_result(call, name, count, sizeof **count);
    if (*count && gc_ok(call)) {
        call->regions.at[call->regions.count - 1].posted = true;
    }
}

void gc_require_type(gc_call *call, const char *name, gpucoll_type type, gpucoll_type wanted) {
    (void)GC_REQUIRE(call, !type || type == wanted, "`%s` has the wrong type: %s, not %s", name,
                     gc_name_type(type).text, gc_name_type(wanted).text);
}

void gc_require_reach(gc_call *call, const char *name, gpucoll_type type, uint64_t positions) {
    (void)GC_REQUIRE(call, !type || !positions || positions - 1 <= gc_largest_index(type),
                     "`%s` is %s, which cannot tell %" PRIu64 " positions from no index", name,
                     gc_name_type(type).text, positions);
}

void gc_require_enum(gc_call *call, const char *name, int value, int last, const char *enum_name) {
    (void)GC_REQUIRE(call, value >= 0 && value <= last, "`%s` is %d, which is no %s", name, value,
                     enum_name);
}

void gc_require_scan_op(gc_call *call, gpucoll_op op, gpucoll_type type) {
    const char *objection = gc_op_objection(op, type);
    (void)GC_REQUIRE(call, !objection && gc_op_is(op, GC_OP_SCANS), "`op` is %d, which %s", (int)op,
                     objection ? objection : "is for maps and zips only");
}

uint64_t *gc_count_word(gc_call *call, uint64_t *count, bool needed) {
    if (!count && (needed || (call->waits && call->ctx->backend->has_own_memory))) {
        count = gc_scratch(&call->task, 1, sizeof *count);
    }
    call->staging.count = count;
    return count;
}
