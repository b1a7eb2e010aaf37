/* Loop bodies on one thread of the CPU, each beside the same text as the C compiler builds it for
 * this machine. */
#include "check.h"
#include "report.h"
#include <gpucoll/gpucoll.h>
#include <math.h>
#include <omp.h>
#include <string.h>

/* All that a body may name. */
typedef struct data {
    float *x, *y, *z, *out;
    int32_t *day, *group;
    int64_t *price, *sums;
} data;

#define min(a, b) ((a) < (b) ? (a) : (b))

#define BODY(name, ...)                                                                            \
    static const char name##_text[] = #__VA_ARGS__;                                                \
    static void name(const data *d, int64_t n) {                                                   \
        __attribute__((unused)) const float *restrict x = d->x, *restrict y = d->y,                \
                                                      *restrict z = d->z;                          \
        __attribute__((unused)) const int32_t *restrict day = d->day, *restrict group = d->group;  \
        __attribute__((unused)) const int64_t *restrict price = d->price;                          \
        __attribute__((unused)) float *restrict out = d->out;                                      \
        __attribute__((unused)) int64_t *restrict sums = d->sums;                                  \
        int64_t revenue = 0;                                                                       \
        for (int64_t i = 0; i < n; i++) {                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        sums[0] += revenue;                                                                        \
    }

BODY(two_operators, out[i] = x[i] * y[i] + z[i];)
BODY(sixteen_operators, out[i] = (((x[i] * 0.3F + y[i]) * x[i] - 0.7F) * x[i] + z[i]) * y[i] +
                                 (z[i] * z[i] - x[i]) * 1.5F + (y[i] - 2.F) * z[i] - x[i];)
BODY(choice, out[i] = x[i] > 0.5F ? min(y[i], z[i]) : y[i] / (z[i] + 1);)
BODY(gather, out[i] = x[day[i]] * y[i];)
BODY(filtered_sum,
     if (day[i] >= 731 && day[i] < 1096 && group[i] < 3) revenue += price[i] * group[i];)
BODY(sums_by_group, if (day[i] <= 2480) sums[group[i]] += price[i] * (100 - group[i]);)

typedef struct row_plan {
    const char *name;
    const char *text;
    void (*loop)(const data *, int64_t);
    double bytes; /* for each round */
} row_plan;

/* Arrays that lay a power of two apart would meet in the caches. */
enum { GROUPS = 6, GAP = 1040 };

static void run_body(gpucoll_context *ctx, const char *text, const data *d, uint64_t n) {
#define COLUMN(name)                                                                               \
    { #name, GPUCOLL_ARRAY(d->name, n) }
    const bool is_grouped = strstr(text, "sums");
    check(GPUCOLL_FOR_EACH(
        ctx, n, text, COLUMN(x), COLUMN(y), COLUMN(z), COLUMN(out), COLUMN(day), COLUMN(group),
        COLUMN(price),
        {is_grouped ? "sums" : "revenue", GPUCOLL_ARRAY(d->sums, is_grouped ? GROUPS : 1)}));
}

static void *allocate(gpucoll_context *ctx, gpucoll_type type, uint64_t n) {
    gpucoll_span array;
    check(gpucoll_array_create(ctx, type, n, &array));
    return array.data;
}

static void run_row(bench_report *report, gpucoll_context *ctx, const row_plan *plan, data d,
                    float *expected, int log_size) {
    char name[80];
    snprintf(name, sizeof name, "loop of %s, 2^%d, 1 thread", plan->name, log_size);
    if (!bench_wants(report, name)) {
        return;
    }
    const uint64_t n = (uint64_t)1 << log_size;
    int64_t sums[2][GROUPS] = {{0}};
    data peer = d;
    peer.out = memcpy(expected, d.out, n * sizeof *expected);
    peer.sums = sums[0];
    d.sums = sums[1];
    plan->loop(&peer, (int64_t)n);
    run_body(ctx, plan->text, &d, n);
    if (memcmp((char *)d.out, (char *)expected, n * sizeof *expected) != 0 ||
        memcmp(sums[0], sums[1], sizeof sums[0]) != 0) {
        bench_wrong(report, name);
        return;
    }
    bench_row row = {.name = name,
                     .peer = "native loop",
                     .bytes = plan->bytes * (double)n,
                     .us = INFINITY,
                     .peer_us = INFINITY,
                     .floor = 0.5};
    for (int round = 0; round < (log_size > 20 ? 7 : 200); round++) {
        const double start = omp_get_wtime();
        run_body(ctx, plan->text, &d, n);
        const double middle = omp_get_wtime();
        plan->loop(&d, (int64_t)n);
        row.peer_us = fmin(row.peer_us, (omp_get_wtime() - middle) * 1e6);
        row.us = fmin(row.us, (middle - start) * 1e6);
    }
    bench_print(report, gpucoll_context_name(ctx), &row);
}

int main(int argc, char **argv) {
    static const row_plan plans[] = {
        {"2 operators", two_operators_text, two_operators, 16},
        {"16 operators", sixteen_operators_text, sixteen_operators, 16},
        {"a choice", choice_text, choice, 16},
        {"a gather", gather_text, gather, 12},
        {"a filtered sum", filtered_sum_text, filtered_sum, 16},
        {"sums by group", sums_by_group_text, sums_by_group, 16}};
    const uint64_t n = 1 << 24;
    omp_set_num_threads(1);
    gpucoll_context *ctx = NULL;
    check(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &ctx));
    float *floats = allocate(ctx, GPUCOLL_F32, 5 * (n + GAP));
    int32_t *integers = allocate(ctx, GPUCOLL_I32, 2 * (n + GAP));
    const data d = {.x = floats,
                    .y = floats + (n + GAP),
                    .z = floats + 2 * (n + GAP),
                    .out = floats + 3 * (n + GAP),
                    .day = integers,
                    .group = integers + (n + GAP),
                    .price = allocate(ctx, GPUCOLL_I64, n)};
    for (uint64_t i = 0; i < n; i++) {
        d.x[i] = (float)drand48(), d.y[i] = (float)drand48(), d.z[i] = (float)drand48();
        d.day[i] = (int32_t)(lrand48() % 2526);
        d.group[i] = (int32_t)(lrand48() % GROUPS);
        d.price[i] = lrand48() % 10000000;
    }
    bench_report report = bench_open(argc, argv, gpucoll_context_name(ctx));
    for (size_t k = 0; k < sizeof plans / sizeof *plans; k++) {
        run_row(&report, ctx, &plans[k], d, floats + 4 * (n + GAP), 16);
        run_row(&report, ctx, &plans[k], d, floats + 4 * (n + GAP), 24);
    }
    return bench_close(&report);
}
