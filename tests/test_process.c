/* Threads, forks and the order of destruction. On CUDA, the library shares this process with the
 * tests' own copy of the runtime. */
#include "trials/trials.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8 };

/* Large enough to wake the CPU's threads. */
static void expect_working(gpucoll_context *context, uint64_t step) {
    uint64_t n = small_sizes ? 5000 : 300000, last = 0;
    gpucoll_span sums = GPUCOLL_NONE;
    OK(gpucoll_array_create(context, GPUCOLL_U64, n, &sums));
    OK(gpucoll_scan(context, gpucoll_constant(GPUCOLL_U64, &step, n), GPUCOLL_OP_ADD,
                    GPUCOLL_INCLUSIVE, GPUCOLL_NONE, sums, GPUCOLL_NONE));
    OK(gpucoll_reduce(context, sums, GPUCOLL_OP_ADD, gpucoll_array(GPUCOLL_U64, &last, 1)));
    EXPECT_EQ(last, step * n * (n + 1) / 2);
    gpucoll_array_destroy(sums);
}

static struct worker {
    pthread_t thread;
    gpucoll_context *context;
    gpucoll_bitset *slots;
    uint32_t claimed[12][5];
} workers[THREADS];

static void *work(void *argument) {
    struct worker *self = argument;
    uint32_t id = (uint32_t)(self - workers), value = 0;
    gpucoll_context *context = self->context ? self->context : new_context();
    gpucoll_span one = gpucoll_array(GPUCOLL_U32, &value, 1);
    for (size_t round = 0; round < COUNT_OF(self->claimed); round++) {
        /* Faults and messages stay with the thread that caused them. */
        gpucoll_status status = id % 2 ? gpucoll_gather(context, gpucoll_array(GPUCOLL_U32, &id, 1),
                                                        gpucoll_constant(GPUCOLL_U32, &id, 1),
                                                        GPUCOLL_BOUNDS_REPORT, one)
                                       : gpucoll_copy(context, GPUCOLL_NONE, one);
        EXPECT_EQ(status, id % 2 ? GPUCOLL_ERROR_OUT_OF_RANGE : GPUCOLL_ERROR_INVALID_ARGUMENT);
        expect_working(context, id + 1);
        OK(gpucoll_bitset_claim_batch(
            self->slots, gpucoll_array(GPUCOLL_U32, self->claimed[round], COUNT_OF(*self->claimed)),
            NULL));
        EXPECT(strstr(gpucoll_last_error(), id % 2 ? "gpucoll_gather" : "gpucoll_copy"));
    }
    if (!self->context) {
        gpucoll_context_destroy(context);
    }
    return NULL;
}

/* Without a context, each thread makes its own. All claim their slots from one set. */
static void run_workers(gpucoll_context *context) {
    enum { EACH = sizeof workers->claimed / sizeof(uint32_t), SLOTS = THREADS * EACH };
    gpucoll_bitset *slots = NULL;
    bool taken[SLOTS] = {0};
    OK(gpucoll_bitset_create(ctx, SLOTS, &slots));
    for (struct worker *worker = workers; worker < workers + THREADS; worker++) {
        *worker = (struct worker){.context = context, .slots = slots};
        EXPECT(pthread_create(&worker->thread, NULL, work, worker) == 0);
    }
    for (struct worker *worker = workers; worker < workers + THREADS; worker++) {
        pthread_join(worker->thread, NULL);
        for (uint64_t i = 0; i < EACH; i++) {
            uint64_t slot = load(GPUCOLL_U32, worker->claimed, i);
            if (EXPECT(slot < SLOTS && !taken[slot])) {
                taken[slot] = true;
            }
        }
    }
    gpucoll_bitset_destroy(slots);
}

START_TEST(eight_threads_share_a_context) {
    run_workers(ctx);
}
END_TEST

START_TEST(eight_threads_have_a_context_each) {
    run_workers(NULL);
}
END_TEST

START_TEST(forked_child_makes_a_new_context) {
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, 100, &set));
    expect_working(ctx, 1);
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        gpucoll_context *own = NULL;
        EXPECT_STATUS(gpucoll_bitset_fill(set, 0, 1, GPUCOLL_FILL_SET),
                      GPUCOLL_ERROR_INVALID_ARGUMENT);
        EXPECT(strstr(gpucoll_last_error(), "fork"));
        gpucoll_bitset_destroy(set);
        gpucoll_context_destroy(ctx);
        OK(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &own));
        expect_working(own, 2);
        _exit(failures() > 0);
    }
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child);
    EXPECT_EQ(status, 0);
    expect_working(ctx, 3);
    gpucoll_bitset_destroy(set);
}
END_TEST

enum { CONTEXT, ARRAY, BITSET, VECARRAY, FIXEDVEC, TEXTURE, KINDS };

struct handles {
    gpucoll_context *context;
    gpucoll_span array;
    gpucoll_bitset *set;
    gpucoll_vecarray *vecarray;
    gpucoll_fixedvec *fixedvec;
    gpucoll_texture *texture;
};

static struct handles new_handles(void) {
    struct handles made = {.context = new_context()};
    OK(gpucoll_array_create(made.context, GPUCOLL_U32, 4, &made.array));
    OK(gpucoll_bitset_create(made.context, 9, &made.set));
    OK(gpucoll_vecarray_create(made.context, GPUCOLL_U32, 2, 4, &made.vecarray));
    OK(gpucoll_fixedvec_create(made.context, GPUCOLL_U32, 2, 4, &made.fixedvec));
    OK(gpucoll_texture_create(made.context, made.array, &made.texture));
    /* Work that may still be queued when its handles go. */
    OK(gpucoll_bitset_set_batch(made.set, made.array, GPUCOLL_NONE));
    OK(gpucoll_vecarray_group(made.vecarray, made.array, made.array));
    OK(gpucoll_fixedvec_push_batch(made.fixedvec, made.array, gpucoll_texture_span(made.texture),
                                   GPUCOLL_NONE, GPUCOLL_NONE));
    return made;
}

static void destroy_one(struct handles *handles, uint64_t kind) {
    switch (kind) {
    case CONTEXT: gpucoll_context_destroy(handles->context); break;
    case ARRAY: gpucoll_array_destroy(handles->array); break;
    case TEXTURE: gpucoll_texture_destroy(handles->texture); break;
    case BITSET: gpucoll_bitset_destroy(handles->set); break;
    case VECARRAY: gpucoll_vecarray_destroy(handles->vecarray); break;
    default: gpucoll_fixedvec_destroy(handles->fixedvec);
    }
}

static void expect_intact(const struct handles *handles, uint64_t kind) {
    gpucoll_usage usage = {0};
    if (kind == BITSET) {
        OK(gpucoll_bitset_count(handles->set, &usage.used));
    } else if (kind == VECARRAY) {
        OK(gpucoll_vecarray_usage(handles->vecarray, &usage));
    } else if (kind == FIXEDVEC) {
        OK(gpucoll_fixedvec_usage(handles->fixedvec, &usage));
    } else {
        return;
    }
    EXPECT_EQ(usage.used, kind == BITSET ? 1 : 4);
}

/* A CUDA context costs more to make, so there a sample of the orders has to do. */
START_TEST(handles_go_in_any_order) {
    enum { ORDERS = 6 * 5 * 4 * 3 * 2 };
    for (uint64_t order = 0; order < ORDERS; order += place == ON_CPU ? 1 : scaled(97, 11, 0)) {
        struct handles handles = new_handles();
        uint64_t left[KINDS] = {CONTEXT, ARRAY, BITSET, VECARRAY, FIXEDVEC, TEXTURE};
        for (uint64_t count = KINDS, code = order; count > 0; code /= count, count--) {
            uint64_t *chosen = &left[code % count];
            if (count < KINDS) {
                expect_intact(&handles, *chosen);
            }
            destroy_one(&handles, *chosen);
            *chosen = left[count - 1];
        }
    }
    for (uint64_t kind = 0; kind < KINDS; kind++) {
        destroy_one(&(struct handles){0}, kind);
    }
}
END_TEST

static struct handles survivors[PLACES];

static void destroy_survivors(void) {
    for (size_t i = 0; i < PLACES; i++) {
        for (uint64_t kind = 0; kind < KINDS; kind++) {
            destroy_one(&survivors[i], kind);
        }
    }
}

/* Registered first, so it runs after the CUDA runtime's own handlers. */
__attribute__((constructor)) static void register_exit_handler(void) {
    atexit(destroy_survivors);
}

/* A crash or a leak at exit fails the program. */
START_TEST(handles_go_at_exit) {
    if (!survivors[place].context) {
        survivors[place] = new_handles();
    }
    expect_intact(&survivors[place], VECARRAY);
}
END_TEST

SUITE(EACH_BACKEND, eight_threads_share_a_context, eight_threads_have_a_context_each,
      forked_child_makes_a_new_context, handles_go_in_any_order, handles_go_at_exit)
