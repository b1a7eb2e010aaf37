/* Seeded random numbers, in two streams. `pick` decides what a call is given on the host: types,
 * counts, operators and addresses. `draw` decides what its arrays hold. Running a trial again with
 * the same picks and new draws gives new data to a graph that was captured the first time. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include "reference.h"

void seed_random(uint64_t seed);

/* From 0 to limit - 1; 0 if the limit is 0. */
uint64_t pick(uint64_t limit);
uint64_t draw(uint64_t limit);
static inline bool one_in(uint64_t odds) {
    return pick(odds) == 0;
}
#define PICK_FROM(...) ((const uint64_t[]){__VA_ARGS__})[pick(WORDS_IN(__VA_ARGS__))]
#define DRAW_FROM(...) ((const uint64_t[]){__VA_ARGS__})[draw(WORDS_IN(__VA_ARGS__))]
#define WORDS_IN(...) (sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

void remember_picks(void);
void repeat_picks(void);
/* Lets a pick depend on drawn data: when picks repeat, this returns what it did before. */
uint64_t as_picked(uint64_t value);

/* Small numbers, the type's edge cases and random bits. */
uint64_t pick_value(gpucoll_type type);
uint64_t draw_value(gpucoll_type type);
void draw_bytes(void *bytes, size_t count);

gpucoll_type pick_number_type(void);
/* Any but a half. */
gpucoll_type pick_arithmetic_type(void);
gpucoll_type pick_index_type(void);
/* A number of 32 or 64 bits. */
gpucoll_type pick_wide_type(void);
/* A number, or a record small enough to have `count` of. */
gpucoll_type pick_type(uint64_t count);
gpucoll_op pick_op(gpucoll_type type, gpucoll_op last);
/* Room for a result: mostly enough, often exactly, and sometimes too little. */
uint64_t pick_room(uint64_t needed);

/* These return temporary memory. */
void *draw_elements(gpucoll_type type, uint64_t count);
/* Operands under which a running result keeps changing. With `exact`, no order of float
 * operations rounds. */
void *draw_operands(gpucoll_type type, gpucoll_op op, bool exact, uint64_t count);
void *draw_flags(gpucoll_type type, uint64_t count);
/* Places below `limit`: even, sorted, clustered or skewed, and at times some that are not valid. */
void *draw_indices(gpucoll_type type, uint64_t count, uint64_t limit);
/* Lengths that add up to `total`: even, Zipf, a few long ones, or crowds of empty ones. */
uint64_t *draw_lengths(uint64_t count, uint64_t total);

#endif
