/* A trial makes one call with random arguments of about `n` elements, and checks it against the
 * serial reference. The suites sweep each trial over sizes; sequences, failed allocations, bad
 * arguments, streams and graphs run the same trials in their own way. */
#ifndef TESTS_TRIALS_H
#define TESTS_TRIALS_H

#include "../support/arguments.h"

/* Two containers of one kind, each beside a model of it. Trials change the first. */
struct family {
    void (*prepare)(uint64_t n); /* new containers, with random contents */
    void (*check)(void);
    void (*release)(void);
};
extern const struct family no_family, bitset_family, vecarray_family, fixedvec_family;

enum {
    WAITS = 1, /* even on device memory */
    VAST = 2   /* has paths that only many millions of elements reach */
};

#define TRIALS(X)                                                                                  \
    X(copy, no, VAST)                                                                              \
    X(zip, no, 0)                                                                                  \
    X(gather, no, 0)                                                                               \
    X(scattered_gather, no, 0)                                                                     \
    X(scatter, no, 0)                                                                              \
    X(scatter_reduce, no, 0)                                                                       \
    X(select, no, VAST)                                                                            \
    X(sort, no, 0)                                                                                 \
    X(search, no, 0)                                                                               \
    X(scan, no, VAST)                                                                              \
    X(scan_groups, no, 0)                                                                          \
    X(scan_segments, no, VAST)                                                                     \
    X(reduce, no, VAST)                                                                            \
    X(vote_groups, no, 0)                                                                          \
    X(array_create, no, WAITS)                                                                     \
    X(bitset_create, bitset, WAITS)                                                                \
    X(bitset_resize, bitset, WAITS)                                                                \
    X(bitset_copy, bitset, 0)                                                                      \
    X(bitset_fill, bitset, 0)                                                                      \
    X(bitset_set, bitset, VAST)                                                                    \
    X(bitset_reset, bitset, 0)                                                                     \
    X(bitset_test, bitset, 0)                                                                      \
    X(bitset_count, bitset, 0)                                                                     \
    X(bitset_combine, bitset, 0)                                                                   \
    X(bitset_to_indices, bitset, VAST)                                                             \
    X(bitset_rank, bitset, 0)                                                                      \
    X(bitset_select, bitset, 0)                                                                    \
    X(bitset_find, bitset, 0)                                                                      \
    X(bitset_claim, bitset, 0)                                                                     \
    X(bitset_assign, bitset, 0)                                                                    \
    X(bitset_flags, bitset, 0)                                                                     \
    X(bitset_import, bitset, 0)                                                                    \
    X(vecarray_create, vecarray, WAITS)                                                            \
    X(vecarray_clear, vecarray, 0)                                                                 \
    X(vecarray_resize, vecarray, WAITS)                                                            \
    X(vecarray_copy, vecarray, WAITS)                                                              \
    X(vecarray_usage, vecarray, 0)                                                                 \
    X(vecarray_alloc, vecarray, 0)                                                                 \
    X(vecarray_assign, vecarray, 0)                                                                \
    X(vecarray_group, vecarray, VAST)                                                              \
    X(vecarray_expand, vecarray, 0)                                                                \
    X(fixedvec_create, fixedvec, WAITS)                                                            \
    X(fixedvec_clear, fixedvec, 0)                                                                 \
    X(fixedvec_resize, fixedvec, WAITS)                                                            \
    X(fixedvec_copy, fixedvec, WAITS)                                                              \
    X(fixedvec_usage, fixedvec, 0)                                                                 \
    X(fixedvec_push, fixedvec, VAST)                                                               \
    X(fixedvec_pop, fixedvec, 0)                                                                   \
    X(fixedvec_set_sizes, fixedvec, 0)                                                             \
    X(fixedvec_items, fixedvec, 0)                                                                 \
    X(fixedvec_expand, fixedvec, 0)

#define DECLARE_TRIAL(name, family, traits) void try_##name(uint64_t n);
#define NUMBER_TRIAL(name, family, traits) TRIAL_##name,
TRIALS(DECLARE_TRIAL)
enum { TRIALS(NUMBER_TRIAL) TRIAL_COUNT };

extern const struct trial {
    const char *name;
    void (*run)(uint64_t n);
    const struct family *family;
    unsigned traits;
} trials[TRIAL_COUNT];
#define TRIAL(name) (&trials[TRIAL_##name])

/* Returns false if the call was refused. Leaves the containers unchecked. */
bool run_trial(const struct trial *trial, uint64_t n);
/* Runs it on the containers as they are, and checks them. */
void check_trial(const struct trial *trial, uint64_t n);
/* At sizes around word, warp and tile boundaries. */
void sweep(const struct trial *trial);
#define SWEEP(name)                                                                                \
    START_TEST(name##_matches_reference) {                                                         \
        sweep(TRIAL(name));                                                                        \
    }                                                                                              \
    END_TEST

/* The first that applies: with GPUCOLL_TEST_SMALL, on device memory, otherwise. */
uint64_t scaled(uint64_t small, uint64_t on_device, uint64_t otherwise);
/* A new context to copy through: the CPU, or a second one like `ctx`. NULL for a direct copy. */
gpucoll_context *pick_other_context(void);

/* Trials with some of their picks given. */
typedef void operator_trial(gpucoll_type type, gpucoll_op op, uint64_t n);
operator_trial check_zip, check_scatter_reduce, check_scan, check_groups, check_segments,
    check_reduce;
/* Runs one for the types from `first` on and the operators up to `last`, where they go together. */
void for_each_operator(gpucoll_type first, gpucoll_op last, operator_trial *trial);
void check_scattered_gather(uint64_t table_bytes, uint64_t n);
void check_width(uint32_t width, gpucoll_type type, gpucoll_op op, uint64_t n);
void prepare_bitsets(uint64_t bits);
void prepare_vecarrays(gpucoll_type type, uint64_t vectors, uint64_t capacity);
void prepare_fixedvecs(gpucoll_type type, uint64_t vectors, uint64_t capacity);

#endif
