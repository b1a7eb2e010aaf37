#include "trials.h"

#include <assert.h>
#include <string.h>

static void prepare_nothing(uint64_t n) {
    (void)n;
}
static void nothing(void) {}
static void *no_handles[2];
const struct family no_family = {prepare_nothing, nothing, nothing, no_handles};

enum { MAX_TRIALS = 256 };
struct trial trials[MAX_TRIALS];
size_t trial_count;

void add_trial(struct trial trial) {
    assert(trial_count < MAX_TRIALS);
    trials[trial_count++] = trial;
}

const struct trial *trial_named(const char *name) {
    for (const struct trial *trial = trials; trial < trials + trial_count; trial++) {
        if (strcmp(trial->name, name) == 0) {
            return trial;
        }
    }
    ck_abort_msg("there is no trial %s", name);
    return NULL;
}

int run_module_suite(const char *file, const TTest *const *tests, size_t count) {
    const TTest *all[count + trial_count];
    size_t total = count;
    memcpy(all, tests, count * sizeof(const TTest *));
    for (const struct trial *trial = trials; trial < trials + trial_count; trial++) {
        if (strcmp(basename(trial->file), file) == 0) {
            all[total++] = trial->sweep;
        }
    }
    assert(total > count);
    return run_suite(EVERYWHERE, all, total);
}

uint64_t scaled(uint64_t small, uint64_t on_device, uint64_t otherwise) {
    return small_sizes ? small : place == ON_DEVICE ? on_device : otherwise;
}

gpucoll_context *pick_other_context(void) {
    if (style.repeatable || !one_in(3)) {
        return NULL;
    }
    bool cpu = one_in(2);
    note(" through another %s context", cpu ? "CPU" : "like");
    gpucoll_context *other = NULL;
    OK(gpucoll_context_create(cpu ? GPUCOLL_BACKEND_CPU : gpucoll_context_backend(ctx), 0, &other));
    return other;
}

bool run_trial(const struct trial *trial, uint64_t n) {
    start_over();
    note("%s n=%" PRIu64 ":", trial->name, n);
    jmp_buf refusal;
    on_refusal = &refusal;
    if (setjmp(refusal) != 0) {
        on_refusal = NULL;
        return false;
    }
    trial->run(n);
    on_refusal = NULL;
    return true;
}

void check_trial(const struct trial *trial, uint64_t n) {
    run_trial(trial, n);
    trial->family->check();
}

static void repeat(const struct trial *trial, uint64_t n, uint64_t times) {
    for (uint64_t i = 0; i < times && failures() < 3; i++) {
        unsigned before = failures();
        trial->family->prepare(n);
        style.plain = times > 1 ? i % 4 == 0 : one_in(3);
        check_trial(trial, n);
        style.plain = false;
        /* A second call meets what the first left: refusals, or a full vector. */
        if (n < 10000 && failures() == before) {
            check_trial(trial, n);
        }
    }
}

void sweep(const struct trial *trial) {
    /* The GPU's scan takes about 32 KiB for each of an H100's multiprocessors at a time, and its
     * ring comes round after eight of those waves. */
    enum { WAVE = 132 * 8192, RING = 8 * WAVE };
    bool thorough =
        !small_sizes && (place == ON_CPU || (place == ON_DEVICE && !(trial->traits & WAITS)));
    uint64_t times = trial->family == &no_family ? 4 : 2;
    for (uint64_t n = 0; n < 3; n++) {
        repeat(trial, n, thorough ? times : 1);
    }
    for (uint64_t tile = 8; tile <= (small_sizes ? 16384 : 65536); tile *= 2) {
        if (!thorough) {
            repeat(trial, tile - 1 + pick(3), 1);
            continue;
        }
        for (uint64_t n = tile - 1; n <= tile + 1; n++) {
            repeat(trial, n, tile <= 8192 ? times : times / 2);
        }
        repeat(trial, tile + pick(2 * tile), 1);
    }
    if (thorough) {
        repeat(trial, place == ON_DEVICE ? WAVE + 1 : 400009, times / 2);
    }
    if (thorough && place == ON_DEVICE && trial->traits & VAST) {
        repeat(trial, RING + 2 * WAVE + 8191, times / 2);
    }
    trial->family->release();
}

void for_each_operator(gpucoll_type first, gpucoll_op last, operator_trial *trial) {
    for (gpucoll_type type = first; type <= GPUCOLL_F64; type++) {
        for (gpucoll_op op = GPUCOLL_OP_ADD; op <= last; op++) {
            for (uint64_t round = 0;
                 round < scaled(1, 2, 1 + (place == ON_CPU)) && takes_op(type, op); round++) {
                start_over();
                style.plain = round == 1;
                trial(type, op, pick(scaled(3000, 40000, 40000)));
                style.plain = false;
            }
        }
    }
}
