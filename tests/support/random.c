#include "random.h"

#include "arrays.h"

#include <float.h>
#include <math.h>
#include <string.h>

static uint64_t picks, draws, remembered_picks;
static uint64_t picked[16];
static size_t picked_count;
static bool repeating;

/* SplitMix64. */
static uint64_t next(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static uint64_t below(uint64_t *state, uint64_t limit) {
    return (uint64_t)((unsigned __int128)next(state) * limit >> 64);
}

void seed_random(uint64_t seed) {
    picks = next(&seed);
    draws = next(&seed);
    repeating = false;
}

uint64_t pick(uint64_t limit) {
    return below(&picks, limit);
}
uint64_t draw(uint64_t limit) {
    return below(&draws, limit);
}

void remember_picks(void) {
    remembered_picks = picks;
    picked_count = 0;
    repeating = false;
}

void repeat_picks(void) {
    picks = remembered_picks;
    picked_count = 0;
    repeating = true;
}

uint64_t as_picked(uint64_t value) {
    uint64_t *kept = &picked[picked_count++ % COUNT_OF(picked)];
    if (!repeating) {
        *kept = value;
    }
    return *kept;
}

static uint64_t random_value(uint64_t *state, gpucoll_type type) {
    static const double edges[] = {0,      -0.0,   1,       -1,          INFINITY, -INFINITY,
                                   NAN,    0.5,    -0.99,   255.5,       -129,     65536,
                                   0x1p31, 0x1p32, -0x1p31, 0x1p31 - 1,  0x1p63,   -0x1p63,
                                   0x1p64, 1e300,  FLT_MAX, FLT_TRUE_MIN};
    uint64_t bits = next(state);
    switch (below(state, 4)) {
    case 0: return from_double(type, edges[bits % COUNT_OF(edges)]);
    case 1: return convert(GPUCOLL_I64, bits % 44 - 4, type);
    case 2: return from_double(type, (double)(int32_t)bits / 1024);
    default:
        return load(type, &(union {
                        uint64_t all;
                        uint32_t half;
                        uint16_t quarter;
                    }){bits},
                    0);
    }
}

uint64_t pick_value(gpucoll_type type) {
    return random_value(&picks, type);
}
uint64_t draw_value(gpucoll_type type) {
    return random_value(&draws, type);
}

void draw_bytes(void *bytes, size_t count) {
    for (size_t at = 0; at < count; at += 8) {
        uint64_t bits = next(&draws);
        memcpy((char *)bytes + at, &bits, smaller(8, count - at));
    }
}

gpucoll_type pick_number_type(void) {
    return GPUCOLL_U8 + (gpucoll_type)pick(GPUCOLL_BF16);
}
gpucoll_type pick_arithmetic_type(void) {
    return GPUCOLL_U8 + (gpucoll_type)pick(GPUCOLL_F64);
}
gpucoll_type pick_index_type(void) {
    return GPUCOLL_U32 + (gpucoll_type)pick(4);
}
gpucoll_type pick_wide_type(void) {
    return GPUCOLL_U32 + (gpucoll_type)pick(6);
}

gpucoll_type pick_type(uint64_t count) {
    uint64_t bytes =
        PICK_FROM(1, 2, 3, 4, 6, 7, 8, 12, 16, 20, 24, 32, 33, 48, 100, 256, 1001, 4096, 70001);
    uint64_t budget = count < 300 ? 1 << 18 : larger(1 << 20, smaller(24 * count, 1 << 26));
    return one_in(2) && bytes * (count + 1) <= budget ? GPUCOLL_RECORD(bytes) : pick_number_type();
}

gpucoll_op pick_op(gpucoll_type type, gpucoll_op last) {
    for (;;) {
        gpucoll_op op = (gpucoll_op)pick(last + 1);
        if (takes_op(type, op)) {
            return op;
        }
    }
}

uint64_t pick_room(uint64_t needed) {
    needed = as_picked(needed);
    return PICK_FROM(needed, needed, needed + 1, needed + 100, needed + needed / 2,
                     needed - (needed > 0), pick(needed));
}

void *draw_elements(gpucoll_type type, uint64_t count) {
    void *elements = temporary(count, width_of(type));
    if (is_record(type) || count > 100000) {
        draw_bytes(elements, count * width_of(type));
    } else {
        for (uint64_t i = 0; i < count; i++) {
            store(type, elements, i, draw_value(type));
        }
    }
    return elements;
}

static double exact_operand(gpucoll_type type, gpucoll_op op, uint64_t count) {
    bool has_sign = is_signed(type) || is_float(type);
    if (op == GPUCOLL_OP_ADD) {
        return has_sign ? (double)draw(7) - 3 : (double)draw(count >> 20 ? 2 : 8);
    }
    return (draw(count) < 12 ? 2 : 1) * (has_sign && draw(2) ? -1 : 1);
}

void *draw_operands(gpucoll_type type, gpucoll_op op, bool exact, uint64_t count) {
    void *elements = temporary(count, width_of(type));
    uint64_t rarity = DRAW_FROM(2, 30, count / 40 + 1);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t value = next(&draws);
        if (op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX) {
            double trend = (double)(op == GPUCOLL_OP_MAX ? i : count - i) - (double)count / 4;
            value = rarity == 2 ? convert(GPUCOLL_I64, value, type)
                                : from_double(type, trend + (double)(value % (4 * rarity)));
        } else if (exact) {
            value = from_double(type, exact_operand(type, op, count));
        } else if (is_float(type)) {
            value = draw_value(type);
        } else if (op == GPUCOLL_OP_MUL) {
            value |= 1;
        } else if (op == GPUCOLL_OP_AND || op == GPUCOLL_OP_OR) {
            value = (uint64_t)(draw(rarity) == 0) << value % 64;
            value = op == GPUCOLL_OP_AND ? ~value : value;
        }
        store(type, elements, i, value);
    }
    if (is_float(type) && count && draw(4) == 0) {
        static const double special[] = {NAN, INFINITY, -INFINITY, -0.0};
        store(type, elements, count - 1 - draw(count / 2), from_double(type, special[draw(4)]));
    }
    return elements;
}

void *draw_flags(gpucoll_type type, uint64_t count) {
    void *flags = temporary(count, width_of(type));
    uint64_t per_mille = DRAW_FROM(0, 2, 100, 500, 500, 900, 998, 1000);
    uint64_t stretch = DRAW_FROM(1, 1, 1, 50, 5000), left = 0;
    bool flag = false;
    for (uint64_t i = 0; i < count; i++, left--) {
        if (left == 0) {
            flag = draw(1000) < per_mille;
            left = 1 + draw(stretch);
        }
        /* Any single bit, but for a float's sign: -0.0 is false. */
        uint64_t sign = 8 * width_of(type) - 1;
        if (flag) {
            store(type, flags, i, (uint64_t)1 << draw(sign + !is_float(type)));
        } else if (is_float(type)) {
            store(type, flags, i, draw(2) << sign);
        }
    }
    return flags;
}

static uint64_t zipf(uint64_t limit) {
    double exponent = (double)draw(1 << 24) * 0x1p-24;
    return (uint64_t)pow((double)limit + 1, exponent) - 1;
}

static uint64_t bad_index(gpucoll_type type, uint64_t limit) {
    /* The last would be valid if it were cut to 32 bits. */
    uint64_t aliased = width_of(type) == 8 ? ((uint64_t)1 << 32) + draw(limit) : limit;
    return DRAW_FROM(limit, limit + 1 + draw(70), NO_INDEX - 1, NO_INDEX,
                     (uint64_t)1 << (8 * width_of(type) - 1), aliased);
}

void *draw_indices(gpucoll_type type, uint64_t count, uint64_t limit) {
    enum { EVEN, SORTED, CLUSTERED, SKEWED, FEW, ASCENDING };
    uint64_t pattern = DRAW_FROM(EVEN, EVEN, EVEN, SORTED, CLUSTERED, SKEWED, FEW, ASCENDING);
    uint64_t centre = draw(limit), spread = DRAW_FROM(1, 40, 3000);
    void *indices = temporary(count, width_of(type));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t index;
        if (pattern == CLUSTERED && draw(200) == 0) {
            centre = draw(limit);
        }
        switch (pattern) {
        case EVEN: index = draw(limit); break;
        case SORTED: index = (i * limit + draw(limit)) / count; break;
        case SKEWED: index = centre + zipf(limit); break;
        case ASCENDING: index = centre + i; break;
        default: index = centre + draw(spread);
        }
        store(type, indices, i, limit ? index % limit : NO_INDEX);
    }
    enum { VALID, MISSES, ONE_BAD, MANY_BAD };
    uint64_t flaw = DRAW_FROM(VALID, VALID, VALID, MISSES, ONE_BAD, MANY_BAD);
    uint64_t flawed = flaw == VALID ? 0 : flaw == ONE_BAD ? 1 : count / 8 + 1;
    for (uint64_t i = 0; count && i < flawed; i++) {
        store(type, indices, draw(count), flaw == MISSES ? NO_INDEX : bad_index(type, limit));
    }
    return indices;
}

uint64_t *draw_lengths(uint64_t count, uint64_t total) {
    enum { EQUAL, EVEN, ZIPF, FEW_LONG, CROWDED };
    uint64_t *lengths = temporary(count, sizeof *lengths);
    uint64_t pattern = draw(5), centre = draw(count);
    for (uint64_t left = total, k = 0; count && left; k++) {
        uint64_t at = draw(count), share = 1 + draw(total / count / 4 + 1);
        if (pattern == EQUAL) {
            at = k;
            share = total / count + 1;
        } else if (pattern == ZIPF) {
            at = (centre + zipf(count) * 7919) % count;
        } else if (pattern == FEW_LONG) {
            share = 1 + draw(total);
        } else if (pattern == CROWDED) {
            at = (centre + draw(count / 50 + 1)) % count;
        }
        share = smaller(share, left);
        lengths[at] += share;
        left -= share;
    }
    return lengths;
}
