/* Arguments in poisoned memory between guard zones, and calls that are checked against them.
 *
 * Each array has a copy, `want`, that the test owns. CALL gives the library that content and makes
 * the call. The test then changes `want` as the call should have, and VERIFY compares every byte
 * of every array, inputs and guard zones too. */
#ifndef TESTS_ARRAYS_H
#define TESTS_ARRAYS_H

#include "device.h"
#include "reference.h"
#include "suite.h"

struct array {
    const char *name;
    gpucoll_span span; /* what the call is given; GPUCOLL_NONE if it is left out */
    gpucoll_type type;
    uint64_t count;
    void *want;
    void *got;        /* after CALL, for results that may be one of several */
    bool either_zero; /* whether +0.0 and -0.0 count as equal */
    enum memory memory;
    unsigned char *zone; /* the array and its guards, where the library sees them */
    size_t offset, lead, zone_bytes;
};

struct style {
    bool plain;      /* aligned arrays, and no iterators or live counts */
    bool repeatable; /* the same picks give the same addresses, and no handles */
};
extern struct style style;

/* Forgets all arrays, temporary memory and notes. */
void start_over(void);
/* Zeroed memory that lasts until then. */
void *temporary(uint64_t count, size_t width);
void destroy_later(gpucoll_texture *texture, gpucoll_bitset *set);

/* Holds `elements`, or poison if that is NULL. */
struct array *new_array(const char *name, gpucoll_type type, uint64_t count, const void *elements);
/* An output that the call is not given, though a reference may write it. */
struct array *absent_array(gpucoll_type type, uint64_t count);
static inline void put(struct array *array, uint64_t i, uint64_t value) {
    store(array->type, array->want, i, value);
}
static inline bool is_given(const struct array *array) {
    return array->zone != NULL;
}

/* Written-out arrays, which are in place at once. An unsigned -1 is no index. */
struct array *literal(gpucoll_type type, const double *values, uint64_t count);
struct array *blank(gpucoll_type type, uint64_t count);
void put_all(struct array *array, const double *values, uint64_t count);
#define DOUBLES(...) (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))
#define ARRAY(type, ...) literal(GPUCOLL_##type, DOUBLES(__VA_ARGS__))
#define SPAN(type, ...) (ARRAY(type, __VA_ARGS__)->span)
#define ROOM(type, count) (blank(GPUCOLL_##type, count)->span)
#define WANT(array, ...) put_all(array, DOUBLES(__VA_ARGS__))

/* A container's own memory, as temporary memory, and the way back. */
void *read_span(gpucoll_span span);
void write_span(gpucoll_span span, const void *elements);
/* Reports the first element that differs, and how many do. */
bool compare_elements(const char *file, int line, const char *name, gpucoll_type type,
                      const void *got, const void *want, uint64_t count);
#define EXPECT_ELEMENTS(...) compare_elements(__FILE__, __LINE__, __VA_ARGS__)
/* Compares the start of a container's own memory with written-out values. */
#define EXPECT_HOLDS(span, ...) expect_holds(__FILE__, __LINE__, #span, span, DOUBLES(__VA_ARGS__))
void expect_holds(const char *file, int line, const char *name, gpucoll_span span,
                  const double *values, uint64_t count);

/* Compares two long spans where they lie, through calls that other tests check. */
#define EXPECT_SAME(...) expect_same(__FILE__, __LINE__, __VA_ARGS__)
void expect_same(const char *file, int line, gpucoll_span got, gpucoll_span want);

void upload_arrays(void);
void download_arrays(void);
void compare_arrays(const char *file, int line);

#endif
