/* Random bodies give the bits that the C compiler's loop gives, however their spans are laid out.
 */
#include "bodies/bodies.h"
#include "support/arguments.h"

/* A variable's elements: side by side for the C loop, and spread out for the library. */
struct storage {
    gpucoll_type type;
    uint64_t count;
    void *values;
    struct array *array;
    uint64_t offset, stride;
};

static void *element_of(void *memory, const struct storage *storage, uint64_t i) {
    return (char *)memory + storage->offset + i * storage->stride;
}

/* Mostly small numbers, so that conditions go both ways and sums stay finite. */
static void *draw_values(gpucoll_type type, uint64_t count) {
    void *values = draw_elements(type, count);
    for (uint64_t i = 0; i < count; i++) {
        if (draw(3)) {
            const double number =
                ((double)draw(400) - (is_signed(type) ? 200 : 0)) / DRAW_FROM(1, 7, 50);
            store(type, values, i, from_double(type, number));
        }
    }
    return values;
}

/* Makes the columns the members of one array of structs. */
static void lay_out_as_members(const struct body *body, struct storage *storage, uint64_t n) {
    uint64_t bytes = 0;
    for (size_t k = 0; k < body->variables; k++) {
        const size_t width = width_of(storage[k].type);
        if (body->variable[k].role == COLUMN) {
            storage[k].offset = (bytes + width - 1) / width * width;
            bytes = storage[k].offset + width;
        }
    }
    const uint64_t words = (bytes + 7) / 8 + pick(2);
    struct array *structs = new_array("structs", GPUCOLL_U64, n * words, NULL);
    for (size_t k = 0; k < body->variables; k++) {
        if (body->variable[k].role == COLUMN) {
            storage[k].array = structs;
            storage[k].stride = 8 * words;
        }
    }
}

static gpucoll_span span_of(const struct variable *variable, struct storage *storage) {
    const gpucoll_type type = storage->type;
    if (variable->role == VALUE && one_in(2)) {
        return gpucoll_constant(type, storage->values, 1);
    }
    if (!storage->array) {
        const uint64_t step = style.plain ? 1 : PICK_FROM(1, 1, 3);
        storage->array = new_array(variable->name, type, storage->count * step, NULL);
        storage->stride = step * width_of(type);
    }
    for (uint64_t i = 0; i < storage->count; i++) {
        move_elements(type, element_of(storage->array->want, storage, i), 0, storage->values, i, 1);
    }
    return gpucoll_strided(type, element_of(storage->array->span.data, storage, 0), storage->count,
                           storage->stride);
}

/* Any NaN does for another. */
static void expect_values(const struct storage *storage) {
    for (uint64_t i = 0; storage->array && i < storage->count; i++) {
        const void *got = element_of(storage->array->got, storage, i);
        const bool agrees = same_element(storage->type, got, 0, storage->values, i);
        move_elements(storage->type, element_of(storage->array->want, storage, i), 0,
                      agrees ? got : storage->values, agrees ? 0 : i, 1);
    }
}

static void check_body(const struct body *body, uint64_t n) {
    struct storage storage[MOST_VARIABLES] = {0};
    gpucoll_binding bindings[MOST_VARIABLES];
    void *data[MOST_VARIABLES];
    start_over();
    note("body %td, n=%" PRIu64 ": %.600s\n", body - bodies, n, body->text);
    style.plain = one_in(3);
    for (size_t k = 0; k < body->variables; k++) {
        const struct variable *variable = &body->variable[k];
        const uint64_t count = variable->role == COLUMN  ? n
                               : variable->role == TABLE ? TABLE_LENGTH
                                                         : 1;
        data[k] = draw_values(variable->type, count);
        storage[k] = (struct storage){.type = variable->type, .count = count, .values = data[k]};
    }
    if (one_in(3)) {
        lay_out_as_members(body, storage, n);
    }
    for (size_t k = 0; k < body->variables; k++) {
        bindings[k] =
            (gpucoll_binding){body->variable[k].name, span_of(&body->variable[k], &storage[k])};
    }
    style.plain = false;
    CALL(gpucoll_for_each(ctx, n, body->text, bindings, body->variables));
    body->run((int64_t)n, data);
    for (size_t k = 0; k < body->variables; k++) {
        expect_values(&storage[k]);
    }
    VERIFY();
}

START_TEST(short_loops_match_the_compiler) {
    for (size_t k = 0; k < body_count && failures() < 3; k += small_sizes ? 5 : 1) {
        check_body(&bodies[k], PICK_FROM(1 + pick(70), 512, 500 + pick(2000)));
    }
}
END_TEST

/* Long enough for the CPU's threads, and for the GPU's long tiles if it plans for few
 * multiprocessors. */
START_TEST(long_loops_match_the_compiler) {
    const size_t stride = small_sizes ? 20 : place == ON_CPU || place == ON_DEVICE ? 1 : 10;
    for (size_t k = 0; k < body_count && failures() < 3; k += stride) {
        check_body(&bodies[k], k % 100 == 1 ? 600000 : 8192 + pick(9000));
    }
}
END_TEST

SUITE(EVERYWHERE, short_loops_match_the_compiler, long_loops_match_the_compiler)
