/* CPU calls on all threads beside the same call on one, while other programs fill the cores. */
#include "check.h"
#include "report.h"
#include <gpucoll/gpucoll.h>
#include <omp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct data {
    gpucoll_context *ctx;
    gpucoll_span keys, flags, out; /* the keys are below their number */
    gpucoll_bitset *set;
    gpucoll_vecarray *groups;
} data;

static gpucoll_status copy(const data *d) {
    return gpucoll_copy(d->ctx, d->keys, d->out);
}
static gpucoll_status zip(const data *d) {
    return gpucoll_zip(d->ctx, d->keys, GPUCOLL_OP_MUL, d->keys, d->out);
}
static gpucoll_status gather(const data *d) {
    return gpucoll_gather(d->ctx, d->keys, d->keys, GPUCOLL_BOUNDS_REPORT, d->out);
}
static gpucoll_status scatter_reduce(const data *d) {
    return gpucoll_scatter_reduce(d->ctx, d->keys, d->keys, GPUCOLL_OP_ADD, d->out);
}
static gpucoll_status select_half(const data *d) {
    return gpucoll_select(d->ctx, d->keys, d->flags, d->out, NULL);
}
static gpucoll_status scan(const data *d) {
    return gpucoll_scan(d->ctx, d->keys, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, d->out,
                        GPUCOLL_NONE);
}
static gpucoll_status reduce(const data *d) {
    return gpucoll_reduce(d->ctx, d->keys, GPUCOLL_OP_ADD, d->out);
}
static gpucoll_status sort(const data *d) {
    return gpucoll_sort(d->ctx, d->keys, d->out, GPUCOLL_NONE);
}
static gpucoll_status set_batch(const data *d) {
    check(gpucoll_bitset_fill(d->set, 0, d->keys.count, GPUCOLL_FILL_RESET));
    check(gpucoll_bitset_set_batch(d->set, d->keys, GPUCOLL_NONE));
    return gpucoll_bitset_count(d->set, d->out.data);
}
static gpucoll_status group(const data *d) {
    check(gpucoll_vecarray_group(d->groups, gpucoll_map_int(d->keys, GPUCOLL_OP_SHR, 4), d->keys));
    return gpucoll_vecarray_expand(d->groups, GPUCOLL_NONE, d->out, GPUCOLL_NONE, GPUCOLL_NONE,
                                   NULL);
}

typedef gpucoll_status call(const data *);
static const struct {
    const char *name;
    call *run;
} calls[] = {{"copy", copy},           {"zip", zip},
             {"gather", gather},       {"scatter_reduce", scatter_reduce},
             {"select", select_half},  {"scan", scan},
             {"reduce", reduce},       {"sort", sort},
             {"set_batch", set_batch}, {"group and expand", group}};

static data make_data(gpucoll_context *ctx, uint64_t n) {
    data d = {.ctx = ctx};
    check(gpucoll_array_create(ctx, GPUCOLL_U32, n, &d.keys));
    check(gpucoll_array_create(ctx, GPUCOLL_U8, n, &d.flags));
    check(gpucoll_array_create(ctx, GPUCOLL_U32, n, &d.out));
    check(gpucoll_bitset_create(ctx, n, &d.set));
    check(gpucoll_vecarray_create(ctx, GPUCOLL_U32, n / 16, n, &d.groups));
    for (uint64_t i = 0, noise = 1; i < n; i++) {
        noise = noise * 6364136223846793005U + 1;
        ((uint32_t *)d.keys.data)[i] = (uint32_t)((noise >> 32) % n);
        ((uint8_t *)d.flags.data)[i] = noise >> 63;
    }
    return d;
}

static uint64_t checksum(call *run, const data *d, int threads) {
    uint64_t sum = 0;
    omp_set_num_threads(threads);
    memset(d->out.data, 0, d->out.count * sizeof(uint32_t));
    check(run(d));
    for (uint64_t i = 0; i < d->out.count; i++) {
        sum = sum * 31 + ((const uint32_t *)d->out.data)[i];
    }
    return sum;
}

/* A mean over many of the scheduler's turns, since a median would hide the calls that wait for one.
 */
static double mean_us(call *run, const data *d, int threads) {
    omp_set_num_threads(threads);
    const double start = omp_get_wtime();
    int count = 0;
    for (; count < 2 || omp_get_wtime() - start < 0.1; count++) {
        check(run(d));
    }
    return (omp_get_wtime() - start) * 1e6 / count;
}

/* Two for each core, so that no thread of ours finds one free. They end with this process. */
static void start_other_programs(void) {
    const pid_t parent = getpid();
    for (int i = 0; i < 2 * omp_get_num_procs(); i++) {
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            while (getppid() == parent) {
            }
            _exit(0);
        }
    }
}

int main(int argc, char **argv) {
    const int all = omp_get_max_threads();
    gpucoll_context *ctx = NULL;
    check(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &ctx));
    bench_report report = bench_open(argc, argv, gpucoll_context_name(ctx));
    start_other_programs();
    for (int log_size = 16; log_size <= 24; log_size += 2) {
        const data d = make_data(ctx, (uint64_t)1 << log_size);
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
            char name[64];
            snprintf(name, sizeof name, "%s, 2^%d, on busy cores", calls[i].name, log_size);
            if (!bench_wants(&report, name)) {
                continue;
            }
            if (checksum(calls[i].run, &d, 1) != checksum(calls[i].run, &d, all)) {
                bench_wrong(&report, name);
                continue;
            }
            bench_row row = {.name = name,
                             .peer = "1 thread",
                             .bytes = 8.0 * (double)d.keys.count,
                             .floor = 1.0 / 3};
            row.peer_us = mean_us(calls[i].run, &d, 1);
            row.us = mean_us(calls[i].run, &d, all);
            bench_print(&report, gpucoll_context_name(ctx), &row);
        }
        gpucoll_array_destroy(d.keys);
        gpucoll_array_destroy(d.flags);
        gpucoll_array_destroy(d.out);
        gpucoll_bitset_destroy(d.set);
        gpucoll_vecarray_destroy(d.groups);
    }
    gpucoll_context_destroy(ctx);
    return bench_close(&report);
}
