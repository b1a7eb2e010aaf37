/* At sizes that wake threads and bypass the caches, every instruction set and number of threads
 * must give the bits of the portable code on one thread, which the other suites check. */
#include "support/suite.h"

#include <fenv.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { N = 700001, LARGE = (32 << 20) + 1000 };

/* Appends the results of some calls to `results`. */
typedef void experiment(gpucoll_context *cpu);

static struct {
    char *bytes;
    size_t used;
} results;

/* Zeroed room at a multiple of 16 bytes. */
static gpucoll_span output(gpucoll_type type, uint64_t n) {
    const gpucoll_span span = gpucoll_array(type, results.bytes + results.used, n);
    results.used += (n * gpucoll_type_size(type) + 15) / 16 * 16;
    return span;
}

static uint64_t *count_output(void) {
    return output(GPUCOLL_U64, 1).data;
}

static char *run_on(const char *instructions, int threads, experiment *calls) {
    gpucoll_context *cpu = NULL;
    setenv("GPUCOLL_CPU", instructions, 1);
    omp_set_num_threads(threads);
    results.bytes = calloc(4, LARGE);
    results.used = 0;
    OK(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &cpu));
    calls(cpu);
    gpucoll_context_destroy(cpu);
    unsetenv("GPUCOLL_CPU");
    return results.bytes;
}

static void expect_agreement(experiment *calls) {
    static const struct {
        const char *instructions;
        int threads;
    } others[] = {{"portable", 2}, {"avx2", 5}, {"avx512", 1}, {"avx512", 4}};
    char *expected = run_on("portable", 1, calls);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        char *got = run_on(others[i].instructions, others[i].threads, calls);
        if (memcmp(got, expected, results.used) != 0) {
            FAIL("%s on %d threads differs", others[i].instructions, others[i].threads);
        }
        free(got);
    }
    free(expected);
}

static uint64_t noise_words[LARGE / 8];

__attribute__((constructor)) static void make_noise(void) {
    uint64_t state = 1;
    for (size_t i = 0; i < COUNT_OF(noise_words); i++) {
        state = state * 6364136223846793005U + 1;
        noise_words[i] = state ^ state >> 32;
    }
}

static gpucoll_span noise(gpucoll_type type, uint64_t n) {
    return gpucoll_array(type, noise_words, n);
}

static gpucoll_span below(uint32_t limit, uint64_t n) {
    return gpucoll_map(noise(GPUCOLL_U32, n), GPUCOLL_OP_MOD, &limit);
}

static gpucoll_span stored(gpucoll_context *cpu, gpucoll_span in) {
    const gpucoll_span out = output(in.type, in.count);
    OK(gpucoll_copy(cpu, in, out));
    return out;
}

/* A crowd of empty runs, short ones, one that ends on a power of two, and then long ones. */
static gpucoll_span mixed_offsets(uint32_t n) {
    const gpucoll_span offsets = output(GPUCOLL_U32, 3003);
    uint32_t *at = offsets.data;
    for (uint32_t i = 1; i < 3000; i++) {
        at[i] = at[i - 1] + (i / 1000 == 1 ? 0 : noise_words[i] % 70);
    }
    at[3000] = 1 << 17;
    at[3001] = (n + at[3000]) / 2;
    at[3002] = n;
    return offsets;
}

static gpucoll_type scanned_type;

static void scans(gpucoll_context *cpu) {
    const gpucoll_type type = scanned_type;
    const uint32_t n = N / 2;
    const gpucoll_span computed = gpucoll_cast(noise(GPUCOLL_I32, n), type);
    const gpucoll_span offsets = mixed_offsets(n);
    const gpucoll_span init = gpucoll_slice(computed, 5, 1);
    /* As floats, raw noise is full of NaNs and overflows. */
    const gpucoll_span inputs[] = {computed, stored(cpu, computed), noise(type, n)};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const gpucoll_span in = inputs[i];
        const gpucoll_scan_mode mode = (gpucoll_scan_mode)(i % 2);
        OK(gpucoll_scan(cpu, in, GPUCOLL_OP_ADD, mode, init, output(type, n), output(type, 1)));
        OK(gpucoll_scan_segments(cpu, in, offsets, GPUCOLL_OP_ADD, mode, i ? init : GPUCOLL_NONE,
                                 output(type, n), output(type, offsets.count - 1)));
        OK(gpucoll_scan_groups(cpu, in, 64, GPUCOLL_OP_MUL, mode, GPUCOLL_NONE, GPUCOLL_NONE,
                               output(type, n / 64 + 1)));
        OK(gpucoll_reduce(cpu, in, GPUCOLL_OP_ADD, output(type, 1)));
        OK(gpucoll_reduce(cpu, in, GPUCOLL_OP_MAX, output(type, 1)));
    }
}

START_TEST(scans_agree) {
    for (scanned_type = GPUCOLL_I32; scanned_type <= GPUCOLL_F64; scanned_type++) {
        expect_agreement(scans);
    }
}
END_TEST

START_TEST(threads_round_as_their_caller_does) {
    scanned_type = GPUCOLL_F32;
    expect_agreement(scans);
    fesetround(FE_UPWARD);
    expect_agreement(scans);
    fesetround(FE_TONEAREST);
}
END_TEST

static gpucoll_bitset *noisy_set(gpucoll_context *cpu, uint64_t bits, uint64_t first_bit) {
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(cpu, bits, &set));
    OK(gpucoll_bitset_import(set, noise(GPUCOLL_U8, LARGE), first_bit));
    return set;
}

static void large_outputs(gpucoll_context *cpu) {
    const uint64_t n = LARGE / 4;
    const gpucoll_span sums = output(GPUCOLL_U32, n);
    OK(gpucoll_scan(cpu, noise(GPUCOLL_U32, n), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                    sums, GPUCOLL_NONE));
    uint32_t sum = 0;
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < n; i++) {
        sum += ((const uint32_t *)noise_words)[i];
        wrong += sum != ((const uint32_t *)sums.data)[i];
    }
    const uint64_t words = LARGE / 8 - 1;
    gpucoll_bitset *sets[3];
    for (int i = 0; i < 3; i++) {
        sets[i] = noisy_set(cpu, words * 64, i == 1 ? 64 : 0);
    }
    OK(gpucoll_bitset_combine(sets[2], sets[0], GPUCOLL_OP_XOR, sets[1], count_output()));
    const uint64_t *combined = gpucoll_bitset_bytes(sets[2]).data;
    for (uint64_t i = 0; i < words; i++) {
        wrong += combined[i] != (noise_words[i] ^ noise_words[i + 1]);
    }
    EXPECT_EQ(wrong, 0);
    for (int i = 0; i < 3; i++) {
        gpucoll_bitset_destroy(sets[i]);
    }
}

START_TEST(outputs_that_bypass_the_caches_are_right) {
    expect_agreement(large_outputs);
}
END_TEST

static void lists(gpucoll_context *cpu) {
    const uint32_t bits = 8 * N + 3;
    const gpucoll_type types[] = {GPUCOLL_U8, GPUCOLL_U16, GPUCOLL_U32, GPUCOLL_U64,
                                  GPUCOLL_RECORD(3)};
    for (uint32_t one_in = 2; one_in < 1000; one_in *= 10) {
        const gpucoll_span flags = gpucoll_map(below(one_in, N), GPUCOLL_OP_EQ, &(uint32_t){0});
        const gpucoll_span bytes = stored(cpu, flags);
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            OK(gpucoll_select(cpu, noise(types[i], N), i % 2 ? flags : bytes,
                              output(types[i], 2 * N / one_in), count_output()));
        }
        gpucoll_bitset *set = NULL;
        OK(gpucoll_bitset_create(cpu, bits, &set));
        OK(gpucoll_bitset_set_batch(set, below(bits, bits / one_in), GPUCOLL_NONE));
        OK(gpucoll_bitset_reset_batch(set, gpucoll_counting(GPUCOLL_U32, NULL, NULL, N),
                                      GPUCOLL_NONE));
        OK(gpucoll_bitset_count_range(set, N + 70, bits - 1, count_output()));
        OK(gpucoll_bitset_to_indices(set, output(GPUCOLL_U32, bits / one_in), count_output()));
        EXPECT_STATUS(gpucoll_bitset_to_indices(set, output(GPUCOLL_U64, bits / one_in / 3), NULL),
                      GPUCOLL_ERROR_OVERFLOW);
        gpucoll_bitset_destroy(set);
    }
}

START_TEST(lists_agree) {
    expect_agreement(lists);
}
END_TEST

static void keyed_work(gpucoll_context *cpu) {
    const uint32_t n = N / 4;
    const gpucoll_span values = noise(GPUCOLL_U64, n);
    OK(gpucoll_sort(cpu, values, output(GPUCOLL_U64, n), output(GPUCOLL_U32, n)));
    for (uint32_t keys = 100; keys < n; keys *= 1000) {
        gpucoll_vecarray *array = NULL;
        OK(gpucoll_scatter_reduce(cpu, values, below(keys, n), GPUCOLL_OP_ADD,
                                  output(GPUCOLL_U64, keys)));
        OK(gpucoll_vecarray_create(cpu, GPUCOLL_U64, keys, 2 * n, &array));
        OK(gpucoll_vecarray_group(array, below(keys, n), values));
        OK(gpucoll_vecarray_expand(array, GPUCOLL_NONE, output(GPUCOLL_U64, n),
                                   output(GPUCOLL_U32, n), output(GPUCOLL_U32, keys + 1), NULL));
        EXPECT_STATUS(gpucoll_vecarray_alloc_batch(array, below(keys, n), below(5, n),
                                                   output(GPUCOLL_U32, n)),
                      GPUCOLL_ERROR_OVERFLOW);
        OK(gpucoll_vecarray_usage(array, output(GPUCOLL_U8, sizeof(gpucoll_usage)).data));
        gpucoll_vecarray_destroy(array);
    }
}

START_TEST(keyed_work_agrees) {
    expect_agreement(keyed_work);
}
END_TEST

START_TEST(unknown_instructions_are_refused) {
    gpucoll_context *cpu = NULL;
    setenv("GPUCOLL_CPU", "sse9", 1);
    EXPECT_STATUS(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &cpu),
                  GPUCOLL_ERROR_INVALID_ARGUMENT);
    EXPECT(strstr(gpucoll_last_error(), "sse9"));
    unsetenv("GPUCOLL_CPU");
}
END_TEST

SUITE(1 << ON_CPU, scans_agree, threads_round_as_their_caller_does,
      outputs_that_bypass_the_caches_are_right, lists_agree, keyed_work_agrees,
      unknown_instructions_are_refused)
