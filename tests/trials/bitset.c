#include "trials.h"

#include <stdlib.h>
#include <string.h>

/* Two sets of one size. */
static gpucoll_bitset *sets[2];
static uint8_t *models[2];
static uint64_t size;

static uint64_t bytes_in(uint64_t bits) {
    return (bits + 7) / 8;
}
static bool bit_of(const uint8_t *bytes, uint64_t i) {
    return bytes[i / 8] >> i % 8 & 1;
}
static bool bit(uint64_t i) {
    return bit_of(models[0], i);
}

static void write_bit(uint8_t *bytes, uint64_t i, bool value) {
    bytes[i / 8] = (uint8_t)((bytes[i / 8] & ~(1 << i % 8)) | value << i % 8);
}

static uint8_t *draw_bits(uint64_t byte_count) {
    uint8_t *bytes = temporary(byte_count, 1);
    uint64_t bits = 8 * byte_count, flips = DRAW_FROM(0, 1, 3, bits / 5000, bits / 100);
    if (draw(3) == 0) {
        draw_bytes(bytes, byte_count);
        return bytes;
    }
    memset(bytes, draw(2) ? 0xff : 0, byte_count);
    for (uint64_t i = 0; bits && i < flips; i++) {
        bytes[draw(byte_count)] ^= (uint8_t)(1 << draw(8));
    }
    return bytes;
}

/* The first `bits` of `bytes`, of which there are `known`; the others are clear. */
static void set_model(int which, uint64_t bits, const uint8_t *bytes, uint64_t known) {
    uint8_t *model = calloc(bytes_in(bits) + 1, 1);
    known = smaller(known, bits);
    move_elements(GPUCOLL_U8, model, 0, bytes, 0, known / 8);
    for (uint64_t i = known / 8 * 8; i < known; i++) {
        write_bit(model, i, bit_of(bytes, i));
    }
    free(models[which]);
    models[which] = model;
}

static void release(void) {
    for (int i = 0; i < 2; i++) {
        gpucoll_bitset_destroy(sets[i]);
        free(models[i]);
        sets[i] = NULL;
        models[i] = NULL;
    }
}

void prepare_bitsets(uint64_t bits) {
    start_over();
    release();
    size = bits;
    note("preparing %" PRIu64 " bits", size);
    for (int i = 0; i < 2; i++) {
        const uint8_t *bytes = draw_bits(bytes_in(size));
        OK(gpucoll_bitset_create(ctx, size, &sets[i]));
        OK(gpucoll_bitset_import(sets[i], gpucoll_array(GPUCOLL_U8, bytes, bytes_in(size)), 0));
        set_model(i, size, bytes, size);
    }
}

static void prepare(uint64_t n) {
    uint64_t words = n < 70000 ? 32 * n - pick(smaller(n, 32)) : n;
    prepare_bitsets(PICK_FROM(n, n, n, words, n < 1 << 20 ? 8 * n : n / 8, pick(200), n / 50));
}

static void check(void) {
    note(" in %" PRIu64 " bits", size);
    for (int i = 0; i < 2; i++) {
        gpucoll_span bytes = gpucoll_bitset_bytes(sets[i]);
        EXPECT_EQ(gpucoll_bitset_size(sets[i]), size);
        if (EXPECT_EQ(bytes.type, GPUCOLL_U8) && EXPECT_EQ(bytes.count, bytes_in(size))) {
            EXPECT_ELEMENTS("the set's bytes", GPUCOLL_U8, read_span(bytes), models[i],
                            bytes.count);
        }
    }
}

const struct family bitset_family = {prepare, check, release, sets};

/* The positions of the bits that equal `value`. */
static uint64_t *positions_of(bool value, uint64_t *count) {
    *count = 0;
    for (uint64_t i = 0; i < size; i++) {
        *count += bit(i) == value;
    }
    uint64_t *positions = temporary(*count, sizeof *positions);
    for (uint64_t i = 0, k = 0; i < size; i++) {
        if (bit(i) == value) {
            positions[k++] = i;
        }
    }
    return positions;
}

/* The number of bits that equal `value` below each position from 0 to the size. */
static uint32_t *ranks_of(bool value) {
    uint32_t *ranks = temporary(size + 1, sizeof *ranks);
    for (uint64_t i = 0; i < size; i++) {
        ranks[i + 1] = ranks[i] + (bit(i) == value);
    }
    return ranks;
}

static void pick_range(uint64_t *begin, uint64_t *end) {
    *begin = PICK_FROM(0, 0, pick(size + 1), pick(size + 1) / 32 * 32, size);
    uint64_t left = size - *begin;
    *end = *begin + PICK_FROM(left, left, pick(left + 1), smaller(pick(70), left));
    note(" [%" PRIu64 ", %" PRIu64 ")", *begin, *end);
}

static void try_bitset_create(uint64_t n) {
    (void)n;
    gpucoll_bitset *made = NULL;
    CALL(gpucoll_bitset_create(ctx, size, &made));
    VERIFY();
    gpucoll_bitset_destroy(sets[0]);
    sets[0] = made;
    set_model(0, size, NULL, 0);
}
TRIAL(bitset_create, bitset, WAITS)

static void try_bitset_resize(uint64_t n) {
    uint64_t bits = PICK_FROM(n, pick(size), size, size + pick(70), size - smaller(size, pick(70)));
    CALL(gpucoll_bitset_resize(sets[0], bits));
    VERIFY();
    OK(gpucoll_bitset_resize(sets[1], bits));
    for (int i = 0; i < 2; i++) {
        set_model(i, bits, models[i], size);
    }
    size = bits;
}
TRIAL(bitset_resize, bitset, WAITS)

static void try_bitset_copy(uint64_t n) {
    (void)n;
    gpucoll_bitset *source = sets[1];
    gpucoll_context *other = pick_other_context();
    if (other) {
        OK(gpucoll_bitset_create(other, size, &source));
        OK(gpucoll_bitset_copy(source, sets[1]));
        gpucoll_context_destroy(other);
        destroy_later(NULL, source);
    }
    CALL(gpucoll_bitset_copy(sets[0], source));
    set_model(0, size, models[1], size);
    VERIFY();
}
TRIAL(bitset_copy, bitset, 0)

static void try_bitset_fill(uint64_t n) {
    (void)n;
    uint64_t begin, end;
    pick_range(&begin, &end);
    gpucoll_fill how = (gpucoll_fill)pick(3);
    note(" how%d", how);
    CALL(gpucoll_bitset_fill(sets[0], begin, end, how));
    for (uint64_t i = begin; i < end; i++) {
        write_bit(models[0], i, how == GPUCOLL_FILL_FLIP ? !bit(i) : how == GPUCOLL_FILL_SET);
    }
    VERIFY();
}
TRIAL(bitset_fill, bitset, 0)

static void change_bits(uint64_t n, bool value) {
    struct length length = pick_length(n, 1);
    struct input indices = index_input("indices", &length, size);
    struct array *changed = one_in(2) ? absent_array(GPUCOLL_U8, length.count)
                                      : output("changed", GPUCOLL_U8, length.count);
    if (value) {
        CALL(gpucoll_bitset_set_batch(sets[0], indices.span, changed->span));
    } else {
        CALL(gpucoll_bitset_reset_batch(sets[0], indices.span, changed->span));
    }
    for (uint64_t i = 0; i < length.live; i++) {
        put(changed, i, 0);
    }
    /* Any occurrence may win, so those that say they did go first. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t i = 0; i < length.live; i++) {
            if (pass == 0 && load(GPUCOLL_U8, changed->got, i) != 1) {
                continue;
            }
            uint64_t at = index_at(&indices, i, size);
            if (at != NO_INDEX && bit(at) != value) {
                write_bit(models[0], at, value);
                put(changed, i, 1);
            }
        }
    }
    VERIFY();
}

static void try_bitset_set(uint64_t n) {
    change_bits(n, true);
}
TRIAL(bitset_set, bitset, VAST)

static void try_bitset_reset(uint64_t n) {
    change_bits(n, false);
}
TRIAL(bitset_reset, bitset, 0)

static void try_bitset_test(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input indices = index_input("indices", &length, size);
    struct array *out = output("out", GPUCOLL_U8, length.count);
    CALL(gpucoll_bitset_test_batch(sets[0], indices.span, out->span));
    for (uint64_t i = 0; i < length.live; i++) {
        put(out, i, value_at(&indices, i) < size && bit(value_at(&indices, i)));
    }
    VERIFY();
}
TRIAL(bitset_test, bitset, 0)

static void try_bitset_count(uint64_t n) {
    (void)n;
    uint64_t begin = 0, end = size, ones = 0;
    struct array *count = count_output(false);
    if (one_in(3)) {
        CALL(gpucoll_bitset_count(sets[0], count->span.data));
    } else {
        pick_range(&begin, &end);
        CALL(gpucoll_bitset_count_range(sets[0], begin, end, count->span.data));
    }
    for (uint64_t i = begin; i < end; i++) {
        ones += bit(i);
    }
    put(count, 0, ones);
    VERIFY();
}
TRIAL(bitset_count, bitset, 0)

static void try_bitset_combine(uint64_t n) {
    (void)n;
    gpucoll_op op = (gpucoll_op)(GPUCOLL_OP_AND + pick(4));
    uint64_t a = pick(2), b = one_in(5) ? a : 1 - a, ones = 0;
    gpucoll_bitset *dst = one_in(4) ? NULL : sets[0];
    struct array *count = count_output(true);
    note(" %s = set%" PRIu64 " op%d set%" PRIu64, dst ? "set0" : "none", a, op, b);
    CALL(gpucoll_bitset_combine(dst, sets[a], op, sets[b], count->span.data));
    for (uint64_t i = 0; i < bytes_in(size); i++) {
        uint64_t byte = apply(GPUCOLL_U8, models[a][i], op, models[b][i]);
        ones += apply(GPUCOLL_U8, byte, GPUCOLL_OP_POPCOUNT, 0);
        if (dst) {
            models[0][i] = (uint8_t)byte;
        }
    }
    put(count, 0, ones);
    VERIFY();
}
TRIAL(bitset_combine, bitset, 0)

static void try_bitset_to_indices(uint64_t n) {
    (void)n;
    uint64_t ones;
    const uint64_t *positions = positions_of(true, &ones);
    gpucoll_type type = pick_index_type();
    struct array *out = exact_output("out", type, pick_room(ones)), *count = count_output(true);
    CALL(gpucoll_bitset_to_indices(sets[0], out->span, count->span.data));
    for (uint64_t i = 0; i < smaller(ones, out->count); i++) {
        put(out, i, positions[i]);
    }
    if (ones > out->count) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
    }
    put(count, 0, ones);
    VERIFY();
}
TRIAL(bitset_to_indices, bitset, VAST)

static void try_bitset_rank(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input positions = index_input("positions", &length, size + 1);
    struct array *out = output("out", pick_index_type(), length.count);
    CALL(gpucoll_bitset_rank_batch(sets[0], positions.span, out->span));
    const uint32_t *ranks = ranks_of(true);
    for (uint64_t i = 0; i < length.live; i++) {
        put(out, i, value_at(&positions, i) <= size ? ranks[value_at(&positions, i)] : NO_INDEX);
    }
    VERIFY();
}
TRIAL(bitset_rank, bitset, 0)

static void try_bitset_select(uint64_t n) {
    struct length length = pick_length(n, 1);
    uint64_t ones;
    const uint64_t *positions = positions_of(true, &ones);
    struct input ranks = index_input("ranks", &length, as_picked(ones));
    struct array *out = output("out", pick_index_type(), length.count);
    CALL(gpucoll_bitset_select_batch(sets[0], ranks.span, out->span));
    for (uint64_t i = 0; i < length.live; i++) {
        put(out, i, value_at(&ranks, i) < ones ? positions[value_at(&ranks, i)] : NO_INDEX);
    }
    VERIFY();
}
TRIAL(bitset_select, bitset, 0)

static void try_bitset_find(uint64_t n) {
    struct length length = pick_length(n, 1);
    int value = (int)pick(2);
    gpucoll_direction direction = (gpucoll_direction)pick(2);
    note(" value %d direction%d", value, direction);
    struct input hints = index_input("hints", &length, size);
    struct array *out = output("out", pick_index_type(), length.count);
    CALL(gpucoll_bitset_find_batch(sets[0], value, direction, hints.span, out->span));
    uint64_t found;
    const uint64_t *positions = positions_of(value, &found);
    const uint32_t *ranks = ranks_of(value);
    for (uint64_t i = 0; i < length.live; i++) {
        uint64_t hint = value_at(&hints, i);
        if (hint >= size || found == 0) {
            put(out, i, NO_INDEX);
        } else if (direction == GPUCOLL_FORWARD) {
            put(out, i, positions[ranks[hint] % found]);
        } else {
            put(out, i, positions[(ranks[hint + 1] + found - 1) % found]);
        }
    }
    VERIFY();
}
TRIAL(bitset_find, bitset, 0)

static void try_bitset_claim(uint64_t n) {
    uint64_t clear, room;
    const uint64_t *positions = positions_of(false, &clear);
    uint64_t wanted = one_in(3) ? n : pick_room(clear);
    struct array *out = live_output(pick_index_type(), wanted, &room), *count = count_output(true);
    CALL(gpucoll_bitset_claim_batch(sets[0], out->span, count->span.data));
    for (uint64_t i = 0; i < smaller(room, clear); i++) {
        put(out, i, positions[i]);
        write_bit(models[0], positions[i], true);
    }
    if (room > clear) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
    }
    put(count, 0, smaller(room, clear));
    VERIFY();
}
TRIAL(bitset_claim, bitset, 0)

static void try_bitset_assign(uint64_t n) {
    (void)n;
    struct length length = pick_length_within(size);
    struct input flags = flag_input("flags", &length);
    CALL(gpucoll_bitset_assign(sets[0], flags.span));
    for (uint64_t i = 0; i < length.live; i++) {
        write_bit(models[0], i, flag_at(&flags, i));
    }
    VERIFY();
}
TRIAL(bitset_assign, bitset, 0)

static void try_bitset_flags(uint64_t n) {
    (void)n;
    uint64_t begin, end;
    pick_range(&begin, &end);
    gpucoll_span flags = gpucoll_slice(gpucoll_bitset_flags(sets[0]), begin, end - begin);
    struct array *out = output("out", GPUCOLL_U8, end - begin);
    CALL(gpucoll_copy(ctx, flags, out->span));
    for (uint64_t i = begin; i < end; i++) {
        put(out, i - begin, bit(i));
    }
    VERIFY();
}
TRIAL(bitset_flags, bitset, 0)

static void try_bitset_import(uint64_t n) {
    (void)n;
    uint64_t first = PICK_FROM(0, pick(8), 8 * pick(20), pick(3000));
    note(" from bit %" PRIu64, first);
    struct length length = pick_length_within(bytes_in(first + size) + PICK_FROM(0, 0, 5));
    struct input bytes = input_of("bytes", GPUCOLL_U8, draw_bits(length.count), &length);
    CALL(gpucoll_bitset_import(sets[0], bytes.span, first));
    for (uint64_t i = 0; i < size && first + i < 8 * length.live; i++) {
        write_bit(models[0], i, bit_of(bytes.values, first + i));
    }
    VERIFY();
}
TRIAL(bitset_import, bitset, 0)
