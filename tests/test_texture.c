#include "trials/trials.h"

#include <gpucoll/view.h>

static gpucoll_texture *texture_over(gpucoll_span array) {
    gpucoll_texture *texture = NULL;
    OK(gpucoll_texture_create(ctx, array, &texture));
    destroy_later(texture, NULL);
    return texture;
}

static void check_texture(gpucoll_type type) {
    start_over();
    uint64_t count = 100 + pick(900), first = pick(90), rows = count - first;
    struct array *table = new_array("table", type, count, draw_elements(type, count));
    gpucoll_texture *texture = texture_over(table->span);
    EXPECT_EQ(gpucoll_texture_get_view(texture).reach, place == ON_CPU ? 0 : count);
    gpucoll_span tail = gpucoll_slice(gpucoll_texture_span(texture), first, rows);
    struct array *out = output("out", type, rows);
    CALL(gpucoll_copy(ctx, tail, out->span));
    move_elements(type, out->want, 0, table->want, first, rows);
    VERIFY();
    const int32_t back = -1;
    CALL(gpucoll_gather(ctx, tail, gpucoll_counting(GPUCOLL_I32, &back, &back, rows),
                        GPUCOLL_BOUNDS_WRAP, out->span));
    for (uint64_t i = 0; i < rows; i++) {
        move_elements(type, out->want, i, table->want, count - 1 - i, 1);
    }
    VERIFY();
}

START_TEST(textures_read_every_type_from_any_offset) {
    for (int round = 0; round < 3; round++) {
        for (gpucoll_type type = GPUCOLL_U8; type <= GPUCOLL_BF16; type++) {
            check_texture(type);
        }
        for (uint32_t bytes = 1; bytes <= 48; bytes += bytes < 8 ? 1 : 4) {
            check_texture(GPUCOLL_RECORD(bytes));
        }
    }
}
END_TEST

START_TEST(many_textures_live_at_once) {
    gpucoll_span tables[50];
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        tables[i] = gpucoll_texture_span(texture_over(SPAN(F64, 0.5, (double)i)));
    }
    struct array *out = blank(GPUCOLL_F64, 1);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        CALL(gpucoll_reduce(ctx, tables[i], GPUCOLL_OP_ADD, out->span));
        WANT(out, 0.5 + (double)i);
        VERIFY();
    }
}
END_TEST

START_TEST(table_may_be_too_long_for_one_texture) {
    uint64_t count = (place == ON_CPU ? 1000 : device_texture_limit()) + 6;
    gpucoll_span table = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U8, count, &table));
    OK(gpucoll_copy(ctx, SPAN(U8, 1, 2, 3, 4, 5, 6, 7, 8), gpucoll_slice(table, count - 8, 8)));
    gpucoll_span texels = gpucoll_texture_span(texture_over(table));
    struct array *out = blank(GPUCOLL_U8, 8);
    CALL(gpucoll_gather(ctx, texels, SPAN(I64, -1, -6, -7, -8), GPUCOLL_BOUNDS_WRAP, out->span));
    WANT(out, 8, 3, 2, 1);
    VERIFY();
    CALL(gpucoll_copy(ctx, gpucoll_slice(texels, count - 8, 8), out->span));
    WANT(out, 1, 2, 3, 4, 5, 6, 7, 8);
    VERIFY();
    start_over();
    gpucoll_array_destroy(table);
}
END_TEST

SUITE(EACH_BACKEND, textures_read_every_type_from_any_offset, many_textures_live_at_once,
      table_may_be_too_long_for_one_texture)
