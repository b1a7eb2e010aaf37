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
    void *handles; /* the array of the two */
};
extern const struct family no_family, bitset_family, vecarray_family, fixedvec_family,
    hashset_family;

enum {
    WAITS = 1, /* even on device memory */
    VAST = 2   /* has paths that only many millions of elements reach */
};

struct trial {
    const char *name;
    const char *file;
    void (*run)(uint64_t n);
    const struct family *family;
    unsigned traits;
    const TTest *sweep;
};

extern struct trial trials[];
extern size_t trial_count;
void add_trial(struct trial trial);
const struct trial *trial_named(const char *name);

/* Follows the function try_NAME, and makes it a trial. Its family is `no`, or a container's name.
 */
#define TRIAL(name, family, traits)                                                                \
    START_TEST(name##_matches_reference) {                                                         \
        sweep(trial_named(#name));                                                                 \
    }                                                                                              \
    END_TEST                                                                                       \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        add_trial((struct trial){#name, __FILE__, try_##name, &family##_family, traits,            \
                                 name##_matches_reference});                                       \
    }

/* A module's suite: these tests, and a sweep of each trial in trials/MODULE.c. */
#define MODULE_SUITE(module, ...)                                                                  \
    int main(void) {                                                                               \
        const TTest *const tests[] = {__VA_ARGS__};                                                \
        return run_module_suite(#module ".c", tests, COUNT_OF(tests));                             \
    }
int run_module_suite(const char *file, const TTest *const *tests, size_t count);

/* Returns false if the call was refused. Leaves the containers unchecked. */
bool run_trial(const struct trial *trial, uint64_t n);
/* Runs it on the containers as they are, and checks them. */
void check_trial(const struct trial *trial, uint64_t n);
/* At sizes around word, warp and tile boundaries. */
void sweep(const struct trial *trial);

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
typedef void rows_trial(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n);
rows_trial check_reduce_rows, check_arg_rows, check_scatter_rows;
/* Finds the first k keys of each of these segments, or sorts them if k is 0. */
void check_order_of(gpucoll_type type, void *keys, uint64_t *offsets, uint64_t segments,
                    uint64_t k);
void check_scattered_gather(uint64_t table_bytes, uint64_t n);
void check_scattered_writes(uint64_t out_bytes, uint64_t n);
void check_width(uint32_t width, gpucoll_type type, gpucoll_op op, uint64_t n);
void prepare_bitsets(uint64_t bits);
void prepare_vecarrays(gpucoll_type type, uint64_t vectors, uint64_t capacity);
void prepare_fixedvecs(gpucoll_type type, uint64_t vectors, uint64_t capacity);
void prepare_hashsets(gpucoll_type type, uint64_t capacity);

#endif
