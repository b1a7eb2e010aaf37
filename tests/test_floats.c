/* Calls regroup their floats. At the edges of the range, and over millions of terms, they must
 * still give what a loop gives. */
#include "trials/trials.h"

#include <float.h>
#include <math.h>
#include <omp.h>

#define NONE GPUCOLL_NONE
#define ADD GPUCOLL_OP_ADD
#define MUL GPUCOLL_OP_MUL

enum { HALF = 50000, N = 2 * HALF + 1, GROUP = 1024, WIDTH = 3 };

static gpucoll_type type;
/* Half the range of its exponents, less a little. */
static int reach;

static double rounded(double x) {
    return to_double(type, from_double(type, x));
}

static void *stored(const double *values, uint64_t n) {
    void *elements = temporary(n, width_of(type));
    for (uint64_t i = 0; i < n; i++) {
        store(type, elements, i, from_double(type, values[i]));
    }
    return elements;
}

static gpucoll_span given(const char *name, const double *values, uint64_t n) {
    return new_array(name, type, n, stored(values, n))->span;
}

static gpucoll_span filled(double value, uint64_t n) {
    double *values = temporary(n, sizeof *values);
    for (uint64_t i = 0; i < n; i++) {
        values[i] = value;
    }
    return given("filled", values, n);
}

/* Element i must be near want[i * step]. A loop's result can stick among the denormals. */
static void expect_near(const char *what, gpucoll_span span, const double *want, uint64_t step,
                        double tolerance) {
    OK(gpucoll_context_sync(ctx));
    const void *elements = read_span(span);
    for (uint64_t i = 0; i < span.count; i++) {
        const double got = to_double(type, load(type, elements, i)), wanted = want[i * step];
        const double slack = tolerance * fabs(wanted) + (type == GPUCOLL_F32 ? FLT_MIN : DBL_MIN);
        if (isnan(wanted)   ? !isnan(got)
            : isinf(wanted) ? got != wanted
                            : !(fabs(got - wanted) <= slack)) {
            FAIL("%s: element %" PRIu64 " is %g, not %g", what, i, got, wanted);
            return;
        }
    }
}

/* Runs a check for each pattern, in both types and on one thread and several. */
static void for_each_pattern(int patterns, void check(int pattern)) {
    const int threads = omp_get_max_threads();
    for (type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        reach = (type == GPUCOLL_F32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 8;
        for (int run = 0; run < patterns * (place == ON_CPU ? 2 : 1); run++) {
            start_over();
            note("type %u, pattern %d", type, run % patterns);
            omp_set_num_threads(run < patterns ? 1 : 5);
            check(run % patterns);
        }
    }
    omp_set_num_threads(threads);
}

/* ---- Products ---- */

enum { PRODUCT_PATTERNS = 10 };

static double factor(int pattern, int i) {
    switch (pattern) {
    case 0: return i ? 2 : 0;
    case 1: return i ? -0.5 : INFINITY;
    case 2: return i < HALF ? 2 : 0.5;
    case 3: return i < HALF ? -0.5 : 2;
    /* The running product crosses nearly the whole range, again and again. */
    case 4: return !i ? ldexp(1, -reach) : (i - 1) / (2 * reach) % 2 ? 0.5 : 2;
    case 5: return !i ? ldexp(1, reach) : ldexp(1, (i - 1) / 2 % 2 ? reach : -reach);
    /* Here a loop makes a NaN too. */
    case 6: return i == 5 ? 0 : i == HALF ? INFINITY : 3;
    case 7: return i == HALF ? NAN : 1;
    case 8: return i == HALF ? 0 : i < HALF ? 1 : -1e30;
    default: return rounded(1 + sin(i) / 100);
    }
}

static double *running_products(const double *x) {
    double *products = temporary(N, sizeof *products);
    for (uint64_t i = 0; i < N; i++) {
        products[i] = i ? rounded(products[i - 1] * x[i]) : x[i];
    }
    return products;
}

static void check_products(int pattern) {
    const double tolerance = type == GPUCOLL_F32 ? 1e-3 : 1e-11;
    double *x = temporary(N, sizeof *x), *rows = temporary((uint64_t)N * WIDTH, sizeof *rows);
    for (int i = 0; i < N * WIDTH; i++) {
        rows[i] = x[i / WIDTH] = factor(pattern, i / WIDTH);
    }
    const double *want = running_products(x), *last = want + N - 1;
    const gpucoll_span in = given("in", x, N), wide = given("rows", rows, (uint64_t)N * WIDTH);
    const gpucoll_span rest = gpucoll_slice(in, 1, N - 1), out = filled(0, N),
                       row = filled(0, WIDTH);
    const gpucoll_span total = gpucoll_slice(row, 0, 1), offsets = SPAN(U32, 0, N);
    const gpucoll_span first_row = filled(x[0], WIDTH), first = filled(x[0], 1);
    const gpucoll_span zeros = gpucoll_constant(GPUCOLL_U32, &(uint32_t){0}, N - 1);
    upload_arrays();

    OK(gpucoll_scan(ctx, in, MUL, GPUCOLL_INCLUSIVE, NONE, out, NONE));
    expect_near("scan", out, want, 1, tolerance);
    OK(gpucoll_scan(ctx, rest, MUL, GPUCOLL_EXCLUSIVE, gpucoll_slice(in, 0, 1), out, total));
    expect_near("exclusive scan", gpucoll_slice(out, 0, N - 1), want, 1, tolerance);
    expect_near("its total", total, last, 0, tolerance);
    OK(gpucoll_scan_segments(ctx, in, offsets, MUL, GPUCOLL_INCLUSIVE, NONE, out, NONE));
    expect_near("scan_segments", out, want, 1, tolerance);
    OK(gpucoll_scan_groups(ctx, in, GROUP, MUL, GPUCOLL_INCLUSIVE, NONE, out, NONE));
    expect_near("scan_groups", gpucoll_slice(out, 0, GROUP), want, 1, tolerance);
    OK(gpucoll_reduce(ctx, in, MUL, total));
    expect_near("reduce", total, last, 0, tolerance);
    OK(gpucoll_scan_segments(ctx, in, offsets, MUL, GPUCOLL_INCLUSIVE, NONE, NONE, total));
    expect_near("a segment's total", total, last, 0, tolerance);
    OK(gpucoll_reduce_rows(ctx, wide, WIDTH, NONE, NONE, offsets, MUL, row));
    expect_near("reduce_rows", row, last, 0, tolerance);
    OK(gpucoll_scatter_reduce_rows(ctx, gpucoll_slice(wide, WIDTH, wide.count - WIDTH), WIDTH,
                                   zeros, MUL, first_row));
    expect_near("scatter_reduce_rows", first_row, last, 0, tolerance);
    OK(gpucoll_scatter_reduce(ctx, rest, zeros, MUL, first));
    expect_near("scatter_reduce", first, last, 0, tolerance);
    OK(gpucoll_scan(ctx, in, MUL, GPUCOLL_INCLUSIVE, NONE, in, NONE));
    expect_near("a scan in place", in, want, 1, tolerance);
}

START_TEST(products_overflow_only_where_a_loop_does) {
    for_each_pattern(PRODUCT_PATTERNS, check_products);
}
END_TEST

START_TEST(a_zero_among_halves_stays_zero) {
    const double two = 2;
    const gpucoll_span twos = gpucoll_cast(gpucoll_constant(GPUCOLL_F64, &two, HALF), GPUCOLL_F16);
    struct array *out = ARRAY(F16, 0, 5);
    CALL(gpucoll_scatter_reduce_rows(
        ctx, twos, 1, gpucoll_constant(GPUCOLL_U32, &(uint32_t){0}, HALF), MUL, out->span));
    VERIFY();
}
END_TEST

/* Stretches of factors near 1 take turns with ones that make the product swing widely. */
START_TEST(products_repeat_on_any_threads) {
    const int threads = omp_get_max_threads();
    const uint64_t n = scaled(N, 7 * N, 7 * N);
    for (type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        start_over();
        double *x = temporary(n, sizeof *x);
        for (uint64_t i = 0; i < n; i++) {
            const double swing = i % 40000 == 77 ? 1e-25 : i % 40000 == 99 ? 1e25 : 1;
            x[i] = swing * (1 + ((double)draw(2001) - 1000) / 1e6);
        }
        const gpucoll_span in = given("in", x, n), out = filled(0, 2 * n + 1);
        const gpucoll_span offsets = SPAN(U64, 0, 7, 70001, (double)n);
        const void *first = NULL;
        upload_arrays();
        for (int run = 1; run <= 5; run += 2) {
            omp_set_num_threads(run);
            OK(gpucoll_scan(ctx, in, MUL, GPUCOLL_INCLUSIVE, NONE, out, NONE));
            OK(gpucoll_scan_segments(ctx, in, offsets, MUL, GPUCOLL_EXCLUSIVE, NONE,
                                     gpucoll_slice(out, n, n), NONE));
            OK(gpucoll_reduce(ctx, in, MUL, gpucoll_slice(out, 2 * n, 1)));
            OK(gpucoll_context_sync(ctx));
            first = first ? first : read_span(out);
            EXPECT_ELEMENTS("another run", type, read_span(out), first, out.count);
        }
    }
    omp_set_num_threads(threads);
}
END_TEST

/* ---- Recurrences ---- */

enum { RECURRENCE_PATTERNS = 13 };

typedef struct step {
    double a, b;
} step;

static step step_at(int pattern, int i) {
    switch (pattern) {
    case 0: return (step){0.9, i ? 1 : INFINITY};
    case 1: return (step){2, 0};
    /* It overflows with the sign of its start, which the later terms do not share. */
    case 2: return (step){2, i ? -1 : 5};
    case 3: return (step){-2, i ? i % 3 : 9};
    case 4: return (step){i < HALF ? 1 : 3, i == HALF ? -0.25 : i < HALF ? 0 : 0.125};
    case 5: return (step){i < HALF ? 2 : 0.5, 1};
    /* A huge start decays, and in the next one grows again. */
    case 6: return (step){0.875, i % 9000 ? 0 : ldexp(1, reach)};
    case 7: return (step){(i - 1) / (2 * reach) % 2 ? 2 : 0.5, i ? 0 : ldexp(1, reach)};
    case 8: return (step){ldexp(1, (i - 1) / 2 % 2 ? reach : -reach), i ? 0 : ldexp(1, reach)};
    case 9: return (step){i == HALF ? -INFINITY : 0.5, 1};
    case 10: return (step){i % 1000 == 999 ? 0 : 1.0625, 1};
    /* Here a loop makes a NaN too. */
    case 11: return (step){i == HALF ? 0 : 0.5, i == 7 ? -INFINITY : 1};
    default: return (step){i == HALF ? INFINITY : 1, 0};
    }
}

static void check_recurrence(int pattern) {
    double *a = temporary(N, sizeof *a), *b = temporary(N, sizeof *b);
    double *want = temporary(N, sizeof *want), x = 0;
    for (int i = 0; i < N; i++) {
        a[i] = rounded(step_at(pattern, i).a);
        b[i] = step_at(pattern, i).b;
        want[i] = x = rounded(rounded(a[i] * x) + b[i]);
    }
    const gpucoll_span factors = given("a", a, N), terms = given("b", b, N), out = filled(0, N - 1);
    const gpucoll_span init = given("init", want, 1), offsets = SPAN(U32, 0, 0, N - 1);
    const double tolerance = type == GPUCOLL_F32 ? 1e-4 : 1e-12;
    upload_arrays();
    OK(gpucoll_scan_affine(ctx, gpucoll_slice(factors, 1, N - 1), gpucoll_slice(terms, 1, N - 1),
                           offsets, init, out));
    expect_near("from an init", out, want + 1, 1, tolerance);
    const gpucoll_span backwards =
        gpucoll_counting(GPUCOLL_I32, &(int32_t){N - 1}, &(int32_t){-1}, N);
    const gpucoll_span mirrored = filled(0, N), straight = filled(0, N);
    OK(gpucoll_scan_affine_rows(ctx, gpucoll_lookup(factors, backwards, GPUCOLL_BOUNDS_REPORT),
                                gpucoll_lookup(terms, backwards, GPUCOLL_BOUNDS_REPORT), 1, NONE,
                                NONE, GPUCOLL_DESCENDING, mirrored));
    OK(gpucoll_gather(ctx, mirrored, backwards, GPUCOLL_BOUNDS_REPORT, straight));
    expect_near("as rows", straight, want, 1, tolerance);
    OK(gpucoll_scan_affine(ctx, factors, terms, NONE, NONE, terms));
    expect_near("in place", terms, want, 1, tolerance);
}

START_TEST(recurrences_overflow_only_where_a_loop_does) {
    for_each_pattern(RECURRENCE_PATTERNS, check_recurrence);
}
END_TEST

/* ---- Sums ---- */

/* All terms go to the first row of an output that is short, as long as the batch, or far longer. */
static void check_long_sum(int pattern) {
    const uint64_t width = pattern == 1 ? WIDTH : 1;
    const uint64_t terms = pattern == 3 ? 20000 : scaled(N, 1000000, 1000000);
    const double term = rounded(0.1), want = term * (double)terms;
    const double tolerance = type == GPUCOLL_F32 ? 1e-5 : 2e-14;
    const gpucoll_span in = gpucoll_cast(gpucoll_constant(GPUCOLL_F64, &term, terms * width), type);
    const gpucoll_span zeros = gpucoll_constant(GPUCOLL_U32, &(uint32_t){0}, terms);
    const uint64_t rows = pattern == 2 ? terms : pattern == 3 ? 100 * terms : 1;
    const gpucoll_span out = filled(0, rows * width), other = filled(0, rows * width);
    const gpucoll_span row = filled(0, width), offsets = SPAN(U64, 0, (double)terms);
    upload_arrays();
    OK(gpucoll_reduce_rows(ctx, in, width, zeros, NONE, offsets, ADD, row));
    expect_near("reduce_rows", row, &want, 0, tolerance);
    const gpucoll_span all_ones =
        gpucoll_cast(gpucoll_constant(GPUCOLL_U8, &(uint8_t){1}, in.count), type);
    const double whole = want * (double)width;
    OK(gpucoll_dot_rows(ctx, in, NONE, all_ones, NONE, in.count, 1, row));
    expect_near("dot_rows", gpucoll_slice(row, 0, 1), &whole, 0, tolerance);
    OK(gpucoll_scatter_reduce_rows(ctx, in, width, zeros, ADD, out));
    expect_near("scatter_reduce_rows", gpucoll_slice(out, 0, width), &want, 0, tolerance);
    OK(gpucoll_scatter_reduce(ctx, gpucoll_slice(in, 0, terms), zeros, ADD, other));
    /* A GPU's atomics add in turn, though to many tables. */
    expect_near("scatter_reduce", gpucoll_slice(other, 0, 1), &want, 0,
                tolerance * (place == ON_CPU ? 1 : 1000));
}

START_TEST(long_sums_stay_accurate) {
    for_each_pattern(4, check_long_sum);
}
END_TEST

START_TEST(a_sum_does_not_stall) {
    const uint64_t n = scaled(N, 18000000, 18000000);
    const float one = 1;
    const gpucoll_span ones = gpucoll_constant(GPUCOLL_F32, &one, n);
    const gpucoll_span zeros = gpucoll_constant(GPUCOLL_U32, &(uint32_t){0}, n);
    struct array *out = ARRAY(F32, 0, 0);
    CALL(gpucoll_scatter_reduce_rows(ctx, ones, 1, zeros, ADD, out->span));
    WANT(out, (double)n, 0);
    VERIFY();
    CALL(gpucoll_scatter_reduce(ctx, ones, zeros, ADD, out->span));
    WANT(out, 2.0 * (double)n, 0);
    VERIFY();
}
END_TEST

/* Of both row calls, one after the other in `out`. */
static void sum_live_rows(gpucoll_span in, uint64_t width, gpucoll_span indices,
                          gpucoll_span offsets, gpucoll_span out) {
    OK(gpucoll_scatter_reduce_rows(ctx, in, width, indices, ADD, gpucoll_slice(out, 0, width)));
    OK(gpucoll_reduce_rows(
        ctx, in, width,
        gpucoll_live(gpucoll_counting(GPUCOLL_U32, NULL, NULL, indices.count), indices.live_count),
        NONE, offsets, ADD, gpucoll_slice(out, width, width)));
    OK(gpucoll_context_sync(ctx));
}

/* With an argument on the host, a call reads live counts before it plans its kernels. */
START_TEST(bits_do_not_depend_on_where_the_output_lies) {
    static const uint64_t sizes[][3] = {{1025, 1023, 8}, {2000, 900, 1}, {1100000, 90000, 128}};
    type = GPUCOLL_F32;
    for (size_t k = 0; k < scaled(2, COUNT_OF(sizes), 2); k++) {
        const uint64_t rows = sizes[k][0], live = sizes[k][1], width = sizes[k][2];
        start_over();
        double *x = temporary(live * width, sizeof *x);
        for (uint64_t i = 0; i < live * width; i++) {
            x[i] = 1 / (1 + (double)i);
        }
        const gpucoll_span cells = gpucoll_counting(GPUCOLL_U64, NULL, NULL, rows * width);
        const gpucoll_span in =
            gpucoll_lookup(given("x", x, live * width), cells, GPUCOLL_BOUNDS_ZERO);
        const gpucoll_span indices = gpucoll_live(
            gpucoll_constant(GPUCOLL_U32, &(uint32_t){0}, rows), SPAN(U64, (double)live).data);
        const gpucoll_span offsets = SPAN(U64, 0, (double)live), out = filled(0, 2 * width);
        float *on_host = temporary(2 * width, sizeof *on_host);
        upload_arrays();
        sum_live_rows(in, width, indices, offsets, out);
        sum_live_rows(in, width, indices, offsets, GPUCOLL_ARRAY(on_host, 2 * width));
        EXPECT(on_host[0] > 1 && on_host[width] > 1);
        EXPECT_ELEMENTS("on the host", type, on_host, read_span(out), 2 * width);
    }
}
END_TEST

SUITE(EVERYWHERE, products_overflow_only_where_a_loop_does, a_zero_among_halves_stays_zero,
      products_repeat_on_any_threads, recurrences_overflow_only_where_a_loop_does,
      long_sums_stay_accurate, a_sum_does_not_stall, bits_do_not_depend_on_where_the_output_lies)
