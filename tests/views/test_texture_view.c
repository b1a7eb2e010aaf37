/* The texture's view, for every texel size and at any offset. */
#include "race.h"

#include <string.h>

/* Reads a table that starts `offset` bytes into its allocation, and three elements past its end.
 * With `cut`, the view reaches half of it, as if the rest were past the hardware's limit. */
static void expect_reads(gpucoll_type type, uint64_t offset, bool cut) {
    enum { COUNT = 203, READS = COUNT + 3 };
    const uint64_t size = gpucoll_type_size(type);
    clear_notes();
    note("elements of %" PRIu64 " bytes at offset %" PRIu64 "%s", size, offset, cut ? ", cut" : "");
    const uint64_t length = offset + COUNT * size;
    uint8_t *table = host_memory(length, 1);
    for (uint64_t i = 0; i < length; i++)
        table[i] = (uint8_t)mix(i);
    gpucoll_span memory;
    gpucoll_texture *texture = NULL;
    ck_assert(OK(gpucoll_array_create(ctx, GPUCOLL_U8, length, &memory)));
    OK(gpucoll_copy(ctx, gpucoll_array(GPUCOLL_U8, table, length), memory));
    OK(gpucoll_texture_create(ctx, gpucoll_array(type, (char *)memory.data + offset, COUNT),
                              &texture));
    views.texture = gpucoll_texture_get_view(texture);
    EXPECT_EQ(views.texture.reach, place == ON_CPU ? 0 : COUNT);
    views.texture.reach /= cut ? 2 : 1;

    /* The cut reads land off their alignment too. */
    gpucoll_span out = use_bytes(GPUCOLL_U8, NULL, cut + READS * size);
    struct view_call calls[READS];
    for (uint64_t i = 0; i < READS; i++)
        calls[i] = (struct view_call){TEXTURE_READ, i, cut + i * size, 0};
    calls[READS - 2].id = (uint64_t)1 << 32;
    calls[READS - 1].id = NOTHING;
    race(calls, READS);
    for (uint64_t i = 0; i < READS; i++)
        EXPECT_EQ(calls[i].result, i < COUNT);
    uint8_t *want = host_memory(out.count, 1);
    memcpy(want + cut, table + offset, COUNT * size);
    EXPECT_EQ(memcmp(download(out), want, out.count), 0);
    EXPECT_EQ(one_call(TEXTURE_READ, 0, NOTHING), false);

    gpucoll_texture_destroy(texture);
    gpucoll_array_destroy(memory);
    end_views_test();
}

START_TEST(numbers_read_from_any_offset) {
    const gpucoll_type types[] = {GPUCOLL_U8, GPUCOLL_I16, GPUCOLL_F32, GPUCOLL_F64};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        expect_reads(types[t], 0, false);
        expect_reads(types[t], 77 * gpucoll_type_size(types[t]), false);
        expect_reads(types[t], gpucoll_type_size(types[t]), true);
    }
}
END_TEST

START_TEST(records_read_from_any_offset) {
    const uint32_t sizes[] = {3, 6, 12, 16, 24, 80};
    const uint64_t offsets[] = {0, 1, 2, 4, 8, 528};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        for (size_t o = 0; o < COUNT_OF(offsets); o++)
            expect_reads(GPUCOLL_RECORD(sizes[s]), offsets[o], false);
        expect_reads(GPUCOLL_RECORD(sizes[s]), 16, true);
    }
}
END_TEST

START_TEST(no_texture_reads_nothing) {
    use_bytes(GPUCOLL_U64, NULL, 1);
    views.texture = gpucoll_texture_get_view(NULL);
    EXPECT_EQ(one_call(TEXTURE_READ, 0, 0), false);
    end_views_test();
}
END_TEST

SUITE(EACH_BACKEND, numbers_read_from_any_offset, records_read_from_any_offset,
      no_texture_reads_nothing)
