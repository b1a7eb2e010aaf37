/* The CPU's threads on a machine that gives them no core, or does not let them start. */
#include "support/suite.h"

#include "core/call.h"
#include "cpu/helpers.h"
#include "cpu/look_back.h"
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { PARTS = 6, CHUNKS = 50, PATIENCE_MS = 20000 };

static bool becomes(atomic_int *counter, int value) {
    for (int waited = 0; *counter < value && waited < PATIENCE_MS; waited++) {
        usleep(1000);
    }
    return *counter >= value;
}

/* It comes first, while there are no helpers yet. No thread can have such a stack. */
START_TEST(a_call_works_where_no_thread_can_start) {
    enum { N = 3000000 };
    pthread_attr_t usual, absurd;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&absurd);
    pthread_attr_setstacksize(&absurd, (size_t)1 << 60);
    EXPECT(pthread_setattr_default_np(&absurd) == 0);
    omp_set_num_threads(PARTS);
    uint64_t *sums = calloc(N, sizeof *sums), wrong = 0;
    OK(gpucoll_scan(ctx, gpucoll_counting(GPUCOLL_U64, NULL, NULL, N), GPUCOLL_OP_ADD,
                    GPUCOLL_INCLUSIVE, GPUCOLL_NONE, GPUCOLL_ARRAY(sums, N), GPUCOLL_NONE));
    for (uint64_t i = 0; i < N; i++) {
        wrong += sums[i] != i * (i + 1) / 2;
    }
    EXPECT_EQ(wrong, 0);
    free(sums);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
}
END_TEST

static atomic_int arrived, dismissed;

static gc_fault meet(const void *job, int part) {
    (void)job, (void)part;
    arrived++;
    EXPECT(becomes(&dismissed, 1));
    return 0;
}

static void *occupy_every_helper(void *unused) {
    gc_cpu_team(&(gc_task){0}, PARTS, meet, NULL);
    return unused;
}

static gc_fault count_part(const void *counts, int part) {
    ((atomic_int *)counts)[part]++;
    return 0;
}

START_TEST(a_caller_waits_for_no_helper_that_has_not_begun) {
    pthread_t other;
    atomic_int counts[PARTS] = {0};
    pthread_create(&other, NULL, occupy_every_helper, NULL);
    EXPECT(becomes(&arrived, PARTS));
    gc_cpu_team(&(gc_task){0}, PARTS, count_part, counts);
    dismissed = 1;
    pthread_join(other, NULL);
    for (int part = 0; part < PARTS; part++) {
        EXPECT_EQ(counts[part], 1);
    }
}
END_TEST

static atomic_int finished;
static uint64_t carries[CHUNKS];

/* The thread that takes chunk 1 stalls until every other chunk is done. */
static uint64_t measure(const void *job, gc_chunk *chunk) {
    (void)job;
    if (chunk->index == 1 && chunk->measured) {
        EXPECT(becomes(&finished, CHUNKS - 1));
    }
    return chunk->index;
}

static uint64_t add(const void *job, uint64_t carry, uint64_t sum) {
    (void)job;
    return carry + sum;
}

static uint64_t finish(const void *job, gc_chunk *chunk, uint64_t carry) {
    (void)job;
    carries[chunk->index] = carry;
    finished++;
    return carry + chunk->index;
}

START_TEST(a_look_back_passes_a_stalled_thread) {
    gc_call call;
    uint64_t total = 0;
    omp_set_num_threads(PARTS);
    gc_begin(&call, __func__, ctx, "ctx");
    EXPECT(gc_cpu_look_back(
        &call.task, &(gc_chunked_job){NULL, CHUNKS, UINT64_MAX, measure, add, finish}, &total));
    OK(gc_finish(&call));
    EXPECT_EQ(total, CHUNKS * (CHUNKS - 1) / 2);
    for (uint64_t i = 0; i < CHUNKS; i++) {
        EXPECT_EQ(carries[i], i * (i - 1) / 2);
    }
}
END_TEST

SUITE(1 << ON_CPU, a_call_works_where_no_thread_can_start,
      a_caller_waits_for_no_helper_that_has_not_begun, a_look_back_passes_a_stalled_thread)
