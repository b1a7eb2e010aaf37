/* What the models of vecarray and fixedvec share. */
#ifndef TESTS_VECTORS_H
#define TESTS_VECTORS_H

#include "trials.h"

struct vectors {
    gpucoll_type type;
    gpucoll_usage usage; /* with a demand that saturates only at UINT64_MAX */
    uint64_t *slots, *sizes;
    uint64_t *refused; /* pushes, for each fixed vector */
    void *arena;
    uint64_t arena_count;
};

/* Empty vectors. */
struct vectors new_vectors(gpucoll_type type, uint64_t count, uint64_t capacity,
                           uint64_t arena_count);
void free_vectors(struct vectors *model);

/* As the library reports it. */
gpucoll_usage usage_of(const struct vectors *model);
struct array *usage_output(void);
void check_vectors(const struct vectors *model, gpucoll_usage usage, gpucoll_span sizes,
                   gpucoll_span arena);

/* From 1 to far more than `n`, around the widths of a sort's digits. */
uint64_t pick_vector_count(uint64_t n);
/* Turns lengths into an array of sizes, at times with a few that are negative or huge. */
void *draw_sizes(gpucoll_type type, const uint64_t *lengths, uint64_t count, bool flawless);
/* False for a negative size, with the fault that this calls for. */
bool size_at(const struct input *sizes, uint64_t i, uint64_t *size);

struct expansion {
    struct length length;
    struct input ids;
    struct array *values, *owners, *offsets, *count;
};
struct expansion pick_expansion(const struct vectors *model, uint64_t n);
void expect_expansion(const struct vectors *model, const struct expansion *e);

#endif
