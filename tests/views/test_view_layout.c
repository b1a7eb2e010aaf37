/* Programs are compiled against these structs, so a field may only take over reserved words. */
#include "../support/suite.h"

#include <gpucoll/view.h>

#define EXPECT_AT(type, field, offset) EXPECT_EQ(offsetof(type, field), offset)

START_TEST(bitset_layout_is_fixed) {
    EXPECT_EQ(sizeof(gpucoll_bitset_view), 32);
    EXPECT_AT(gpucoll_bitset_view, words, 0);
    EXPECT_AT(gpucoll_bitset_view, size, 8);
    EXPECT_AT(gpucoll_bitset_view, reserved, 16);

    EXPECT_EQ(sizeof(gpucoll_bitset_const_view), 32);
    EXPECT_AT(gpucoll_bitset_const_view, words, 0);
    EXPECT_AT(gpucoll_bitset_const_view, size, 8);
    EXPECT_AT(gpucoll_bitset_const_view, reserved, 16);
}
END_TEST

START_TEST(vecarray_layout_is_fixed) {
    EXPECT_EQ(sizeof(gpucoll_detail_vecarray_state), 64);
    EXPECT_AT(gpucoll_detail_vecarray_state, cursor, 0);
    EXPECT_AT(gpucoll_detail_vecarray_state, stopped_at, 8);
    EXPECT_AT(gpucoll_detail_vecarray_state, refused, 16);
    EXPECT_AT(gpucoll_detail_vecarray_state, reserved, 24);

    EXPECT_EQ(sizeof(gpucoll_vecarray_view), 80);
    EXPECT_AT(gpucoll_vecarray_view, state, 0);
    EXPECT_AT(gpucoll_vecarray_view, slots, 8);
    EXPECT_AT(gpucoll_vecarray_view, sizes, 16);
    EXPECT_AT(gpucoll_vecarray_view, arena, 24);
    EXPECT_AT(gpucoll_vecarray_view, vectors, 32);
    EXPECT_AT(gpucoll_vecarray_view, capacity, 40);
    EXPECT_AT(gpucoll_vecarray_view, element_size, 48);
    EXPECT_AT(gpucoll_vecarray_view, reserved, 56);
}
END_TEST

START_TEST(fixedvec_layout_is_fixed) {
    EXPECT_EQ(sizeof(gpucoll_detail_fixedvec_state), 64);
    EXPECT_AT(gpucoll_detail_fixedvec_state, peak, 0);
    EXPECT_AT(gpucoll_detail_fixedvec_state, refused_sizes, 8);
    EXPECT_AT(gpucoll_detail_fixedvec_state, reserved, 16);

    EXPECT_EQ(sizeof(gpucoll_fixedvec_view), 80);
    EXPECT_AT(gpucoll_fixedvec_view, state, 0);
    EXPECT_AT(gpucoll_fixedvec_view, sizes, 8);
    EXPECT_AT(gpucoll_fixedvec_view, refused, 16);
    EXPECT_AT(gpucoll_fixedvec_view, arena, 24);
    EXPECT_AT(gpucoll_fixedvec_view, vectors, 32);
    EXPECT_AT(gpucoll_fixedvec_view, capacity, 40);
    EXPECT_AT(gpucoll_fixedvec_view, element_size, 48);
    EXPECT_AT(gpucoll_fixedvec_view, reserved, 56);
}
END_TEST

START_TEST(hashset_layout_is_fixed) {
    EXPECT_EQ(sizeof(gpucoll_detail_hashset_state), 64);
    EXPECT_AT(gpucoll_detail_hashset_state, used, 0);
    EXPECT_AT(gpucoll_detail_hashset_state, refused_in_batches, 8);
    EXPECT_AT(gpucoll_detail_hashset_state, refused_in_views, 16);
    EXPECT_AT(gpucoll_detail_hashset_state, batch_demand, 24);
    EXPECT_AT(gpucoll_detail_hashset_state, reserved, 32);

    EXPECT_EQ(sizeof(gpucoll_hashset_view), 80);
    EXPECT_AT(gpucoll_hashset_view, state, 0);
    EXPECT_AT(gpucoll_hashset_view, slots, 8);
    EXPECT_AT(gpucoll_hashset_view, keys, 16);
    EXPECT_AT(gpucoll_hashset_view, slot_count, 24);
    EXPECT_AT(gpucoll_hashset_view, capacity, 32);
    EXPECT_AT(gpucoll_hashset_view, seed, 40);
    EXPECT_AT(gpucoll_hashset_view, key_size, 48);
    EXPECT_AT(gpucoll_hashset_view, form, 52);
    EXPECT_AT(gpucoll_hashset_view, reserved, 56);
}
END_TEST

START_TEST(texture_layout_is_fixed) {
    EXPECT_EQ(sizeof(gpucoll_texture_view), 64);
    EXPECT_AT(gpucoll_texture_view, data, 0);
    EXPECT_AT(gpucoll_texture_view, count, 8);
    EXPECT_AT(gpucoll_texture_view, object, 16);
    EXPECT_AT(gpucoll_texture_view, reach, 24);
    EXPECT_AT(gpucoll_texture_view, lead, 28);
    EXPECT_AT(gpucoll_texture_view, element_size, 32);
    EXPECT_AT(gpucoll_texture_view, texel_size, 36);
    EXPECT_AT(gpucoll_texture_view, reserved, 40);
}
END_TEST

START_TEST(reserved_words_are_zero) {
    const uint64_t zeros[3] = {0};
    gpucoll_bitset *set = NULL;
    gpucoll_vecarray *array = NULL;
    gpucoll_fixedvec *vec = NULL;
    gpucoll_hashset *keys = NULL;
    gpucoll_texture *texture = NULL;
    OK(gpucoll_bitset_create(ctx, 9, &set));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 2, 9, &array));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 2, 9, &vec));
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 9, &keys));
    OK(gpucoll_texture_create(ctx, gpucoll_vecarray_arena(array), &texture));
    const gpucoll_bitset_view bits = gpucoll_bitset_get_view(set);
    const gpucoll_bitset_const_view const_bits = gpucoll_bitset_get_const_view(set);
    const gpucoll_vecarray_view arena = gpucoll_vecarray_get_view(array);
    const gpucoll_fixedvec_view rows = gpucoll_fixedvec_get_view(vec);
    const gpucoll_hashset_view table = gpucoll_hashset_get_view(keys);
    const gpucoll_texture_view texels = gpucoll_texture_get_view(texture);
    ck_assert_mem_eq(bits.reserved, zeros, sizeof bits.reserved);
    ck_assert_mem_eq(const_bits.reserved, zeros, sizeof const_bits.reserved);
    ck_assert_mem_eq(arena.reserved, zeros, sizeof arena.reserved);
    ck_assert_mem_eq(rows.reserved, zeros, sizeof rows.reserved);
    ck_assert_mem_eq(table.reserved, zeros, sizeof table.reserved);
    ck_assert_mem_eq(texels.reserved, zeros, sizeof texels.reserved);
    gpucoll_texture_destroy(texture);
    gpucoll_hashset_destroy(keys);
    gpucoll_fixedvec_destroy(vec);
    gpucoll_vecarray_destroy(array);
    gpucoll_bitset_destroy(set);
}
END_TEST

SUITE(EACH_BACKEND, bitset_layout_is_fixed, vecarray_layout_is_fixed, fixedvec_layout_is_fixed,
      hashset_layout_is_fixed, texture_layout_is_fixed, reserved_words_are_zero)
