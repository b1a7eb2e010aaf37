/* Serial arithmetic on single elements, written from the headers and sharing no code with the
 * library. A number travels as 64 bits: an integer extended by its sign, a float as its bits. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <gpucoll/gpucoll.h>
#include <stdbool.h>

#define NO_INDEX UINT64_MAX

static inline bool is_record(gpucoll_type type) {
    return type > 255;
}
static inline bool is_half(gpucoll_type type) {
    return type == GPUCOLL_F16 || type == GPUCOLL_BF16;
}
static inline bool is_float(gpucoll_type type) {
    return type == GPUCOLL_F32 || type == GPUCOLL_F64 || is_half(type);
}
static inline bool is_signed(gpucoll_type type) {
    return type <= GPUCOLL_I64 && type % 2 == 0;
}
static inline bool is_index(gpucoll_type type) {
    return type >= GPUCOLL_U32 && type <= GPUCOLL_I64;
}
static inline bool is_comparison(gpucoll_op op) {
    return op >= GPUCOLL_OP_EQ && op <= GPUCOLL_OP_GE;
}
static inline bool is_negative(gpucoll_type type, uint64_t value) {
    return is_signed(type) && value >> 63;
}
static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}
static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}
static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

size_t width_of(gpucoll_type type);
const char *type_name(gpucoll_type type);

uint64_t load(gpucoll_type type, const void *elements, uint64_t i);
void store(gpucoll_type type, void *elements, uint64_t i, uint64_t value);
void move_elements(gpucoll_type type, void *to, uint64_t to_first, const void *from,
                   uint64_t from_first, uint64_t count);
/* Equal bits, or two NaNs. */
bool same_element(gpucoll_type type, const void *a, uint64_t i, const void *b, uint64_t j);

double to_double(gpucoll_type type, uint64_t value);
uint64_t from_double(gpucoll_type type, double value);
uint64_t convert(gpucoll_type from, uint64_t value, gpucoll_type to);
bool is_true(gpucoll_type type, uint64_t value);

bool takes_op(gpucoll_type type, gpucoll_op op);
/* False for an integer divisor of 0 and for a shift past the width. */
bool takes_operand(gpucoll_type type, gpucoll_op op, uint64_t operand);
uint64_t apply(gpucoll_type type, uint64_t a, gpucoll_op op, uint64_t b);
uint64_t identity(gpucoll_type type, gpucoll_op op);

/* The place that `index` reads in a table, or NO_INDEX if it reads zero. */
uint64_t bounded(gpucoll_type type, uint64_t index, uint64_t length, gpucoll_bounds bounds);

#endif
