/* The element types. A number in flight is a "value": 64 bits that hold an integer extended by its
 * own signedness, or a float's bits extended with zeros. */
#ifndef GC_OPS_TYPES_H
#define GC_OPS_TYPES_H

#include "base.h"
#include <assert.h>
#include <gpucoll/span.h>

enum {
    GC_TYPE_UNSIGNED = 1 << 0,
    GC_TYPE_SIGNED = 1 << 1,
    GC_TYPE_FLOAT = 1 << 2,
    GC_TYPE_INDEX = 1 << 3, /* serves for indices, ids, sizes and offsets */
    GC_TYPE_HALF = 1 << 4   /* is stored, compared and cast, but has no arithmetic */
};

/* X(name, size, traits, argument): a row for each type of number. */
#define GC_TYPES(X, argument)                                                                      \
    X(U8, 1, GC_TYPE_UNSIGNED, argument)                                                           \
    X(I8, 1, GC_TYPE_SIGNED, argument)                                                             \
    X(U16, 2, GC_TYPE_UNSIGNED, argument)                                                          \
    X(I16, 2, GC_TYPE_SIGNED, argument)                                                            \
    X(U32, 4, GC_TYPE_UNSIGNED | GC_TYPE_INDEX, argument)                                          \
    X(I32, 4, GC_TYPE_SIGNED | GC_TYPE_INDEX, argument)                                            \
    X(U64, 8, GC_TYPE_UNSIGNED | GC_TYPE_INDEX, argument)                                          \
    X(I64, 8, GC_TYPE_SIGNED | GC_TYPE_INDEX, argument)                                            \
    X(F32, 4, GC_TYPE_FLOAT, argument)                                                             \
    X(F64, 8, GC_TYPE_FLOAT, argument)                                                             \
    X(F16, 2, GC_TYPE_FLOAT | GC_TYPE_HALF, argument)                                              \
    X(BF16, 2, GC_TYPE_FLOAT | GC_TYPE_HALF, argument)

/* Kernels ask about types in their inner loops. So the compiler folds each column of the table into
 * one constant, with a bit or four for each type, and a question costs a shift and no load. */
enum { GC_TYPE_CODES = 16 };
#define GC_TYPE_CHECK(name, size, traits, unused)                                                  \
    static_assert((int)GPUCOLL_##name < (int)GC_TYPE_CODES && (size) < 16, #name " does not fit");
GC_TYPES(GC_TYPE_CHECK, )
#define GC_TRAIT_COLUMN(name, size, traits, wanted) | (((traits) & (wanted)) != 0) << GPUCOLL_##name
#define GC_SIZE_COLUMN(name, size, traits, unused) | (uint64_t)(size) << 4 * GPUCOLL_##name
#define GC_IF_UNSIGNED(name, size, traits, wanted)                                                 \
    (GC_TYPE_UNSIGNED & (traits)) && (size) == (wanted) ? GPUCOLL_##name:

/* Whether it has any of the traits. This takes any `type`, valid or not. */
GC_INLINE bool gc_type_is(gpucoll_type type, int traits) {
    return gc_has_bit(0 GC_TYPES(GC_TRAIT_COLUMN, traits), type);
}

GC_INLINE bool gc_is_number(gpucoll_type type) {
    return gc_type_is(type, GC_TYPE_UNSIGNED | GC_TYPE_SIGNED | GC_TYPE_FLOAT);
}
GC_INLINE bool gc_is_float(gpucoll_type type) {
    return gc_type_is(type, GC_TYPE_FLOAT);
}
GC_INLINE bool gc_is_half(gpucoll_type type) {
    return gc_type_is(type, GC_TYPE_HALF);
}
GC_INLINE bool gc_is_signed(gpucoll_type type) {
    return gc_type_is(type, GC_TYPE_SIGNED);
}
GC_INLINE bool gc_is_index(gpucoll_type type) {
    return gc_type_is(type, GC_TYPE_INDEX);
}

/* GPUCOLL_RECORD puts a record's size above the low byte. */
GC_INLINE bool gc_is_record(gpucoll_type type) {
    return type >= GPUCOLL_RECORD(1);
}

GC_INLINE bool gc_is_type(gpucoll_type type) {
    return gc_is_record(type) ? type % GPUCOLL_RECORD(1) == 0 : gc_is_number(type);
}

/* The size of a valid type; 0 for type 0, which marks what was left out. */
GC_INLINE uint32_t gc_size(gpucoll_type type) {
    return gc_is_record(type) ? type / GPUCOLL_RECORD(1)
                              : (uint32_t)((0 GC_TYPES(GC_SIZE_COLUMN, )) >> 4 * type) & 0xF;
}

/* The unsigned type of 1, 2, 4 or 8 bytes. */
GC_INLINE gpucoll_type gc_unsigned(uint32_t size) {
    return GC_TYPES(GC_IF_UNSIGNED, size) 0;
}

/* The top bit of a signed integer type, or 0. */
GC_INLINE uint64_t gc_sign_bit(gpucoll_type type) {
    return gc_is_signed(type) ? (uint64_t)1 << (8 * gc_size(type) - 1) : 0;
}

/* The value of `type` that the low bits of `bits` hold. */
GC_INLINE uint64_t gc_wrap(gpucoll_type type, uint64_t bits) {
    const uint64_t sign = gc_sign_bit(type);
    return ((bits & gc_low_bits((uint64_t)8 * gc_size(type))) ^ sign) - sign;
}

/* The bits of a value that make it true as a flag: all but a float's sign. */
GC_INLINE uint64_t gc_truth_mask(gpucoll_type type) {
    return gc_low_bits((uint64_t)8 * gc_size(type) - gc_is_float(type));
}

GC_INLINE float gc_f32(uint64_t value) {
    const uint32_t bits = (uint32_t)value;
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

GC_INLINE double gc_f64(uint64_t value) {
    double number;
    memcpy(&number, &value, sizeof number);
    return number;
}

GC_INLINE uint64_t gc_of_f32(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

GC_INLINE uint64_t gc_of_f64(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

#endif
