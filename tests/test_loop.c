/* What a body does where the C compiler is no guide, and at the limits. */
#include "trials/trials.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define NAMES(...)                                                                                 \
    (const gpucoll_binding[]){__VA_ARGS__}, COUNT_OF(((const gpucoll_binding[]){__VA_ARGS__}))

/* Runs a body on x and y, of which `out` has one element for each. */
#define LOOP(body, x, y, out)                                                                      \
    do {                                                                                           \
        const gpucoll_binding names[] = {{"x", x}, {"y", y}, {"out", (out)->span}};                \
        CALL(gpucoll_for_each(ctx, (out)->count, body, names, COUNT_OF(names)));                   \
    } while (0)

START_TEST(bad_divisors_and_shifts_give_zero_and_a_fault) {
    struct array *out = blank(GPUCOLL_I32, 4);
    const gpucoll_span x = SPAN(I32, 7, 7, INT32_MIN, -7);
    LOOP("out[i] = x[i] / y[i]", x, SPAN(I32, 2, 0, -1, 2), out);
    WANT(out, 3, 0, INT32_MIN, -3);
    VERIFY_FAULT(OUT_OF_RANGE);
    LOOP("out[i] = x[i] % y[i]", x, SPAN(I64, 2, 0, -1, 2), out);
    WANT(out, 1, 0, 0, -1);
    VERIFY_FAULT(OUT_OF_RANGE);
    LOOP("out[i] = x[i] >> y[i]", x, SPAN(I64, 1, 4294967296, 32, -1), out);
    WANT(out, 3, 0, 0, 0);
    VERIFY_FAULT(OUT_OF_RANGE);
    LOOP("out[i] = 1 + (int64_t)x[i] / y", x, SPAN(I64, 0), out);
    WANT(out, 1, 1, 1, 1);
    VERIFY_FAULT(OUT_OF_RANGE);
    LOOP("out[i] = ((int64_t)x[i] << 32) / y >> 32", x, SPAN(I64, -1), out);
    WANT(out, -7, -7, INT32_MIN, 7);
    VERIFY();
}
END_TEST

START_TEST(what_is_passed_over_does_not_fault) {
    struct array *out = blank(GPUCOLL_I32, 3);
    const gpucoll_span x = SPAN(I32, 10, 20, 30), y = SPAN(I32, 2, 0, -1);
    LOOP("out[i] = y[i] > 0 ? x[y[i]] / y[i] : 9", x, y, out);
    WANT(out, 15, 9, 9);
    VERIFY();
    LOOP("out[i] = (y[i] <= 0 || x[y[i]] / y[i] > 99) + 2 * (y[i] > 0 && 1 << y[i])", x, y, out);
    WANT(out, 2, 1, 1);
    VERIFY();
    LOOP("if (i > 5) out[i] = 1 / 0 + x[7]; else if (i) out[i] = 4", x, y, out);
    WANT(out, 2, 4, 4);
    VERIFY();
}
END_TEST

START_TEST(floats_saturate_and_extremes_carry_nans) {
    const gpucoll_span x = SPAN(F64, 1e30, -1e30, NAN, 200.9, -0.9);
    struct array *bytes = blank(GPUCOLL_I8, 5), *words = blank(GPUCOLL_U32, 5);
    LOOP("out[i] = x[i]", x, GPUCOLL_NONE, bytes);
    WANT(bytes, 127, -128, 0, 127, 0);
    VERIFY();
    LOOP("out[i] = (uint64_t)(float)x[i] >> 32 | (uint8_t)x[i]", x, GPUCOLL_NONE, words);
    WANT(words, UINT32_MAX, 0, 0, 200, 0);
    VERIFY();
    struct array *out = blank(GPUCOLL_F32, 4);
    const gpucoll_span left = SPAN(F32, NAN, 1, 0.0, -0.0), right = SPAN(F32, 1, NAN, -0.0, 0.0);
    LOOP("out[i] = min(x[i], y[i])", left, right, out);
    WANT(out, NAN, NAN, -0.0, -0.0);
    VERIFY();
    LOOP("out[i] = max(x[i], (double)y[i])", left, right, out);
    WANT(out, NAN, NAN, 0.0, 0.0);
    VERIFY();
}
END_TEST

START_TEST(halves_are_floats_that_round_when_stored) {
    struct array *out = ARRAY(F16, 2048, 1);
    LOOP("out[i] += x[i]; out[i] += x[i]", SPAN(BF16, 1, 0.5), GPUCOLL_NONE, out);
    WANT(out, 2048, 2);
    VERIFY();
    LOOP("out[i] = x[i]", SPAN(F64, 2049 + 1e-9, 1e9), GPUCOLL_NONE, out);
    WANT(out, 2050, INFINITY);
    VERIFY();
}
END_TEST

START_TEST(an_array_of_bools_stores_truth) {
    struct array *out = blank(GPUCOLL_U8, 4);
    const gpucoll_span bools = gpucoll_map_int(out->span, GPUCOLL_OP_NE, 0);
    const gpucoll_span x = SPAN(F32, 256, 0.5, -0.0, 3);
    CALL(gpucoll_for_each(ctx, 4, "b[i] = x[i]; b[i] -= i == 3", NAMES({"x", x}, {"b", bools})));
    WANT(out, 1, 1, 0, 0);
    VERIFY();
}
END_TEST

static void check_function(const char *body, long double function(long double, long double),
                           gpucoll_type type) {
    enum { N = 3000 };
    start_over();
    struct array *x = new_array("x", type, N, NULL), *y = new_array("y", type, N, NULL);
    struct array *out = new_array("out", type, N, NULL);
    for (int i = 0; i < N; i++) {
        put(x, i, from_double(type, (double)(1 + draw(1 << 30)) / DRAW_FROM(1 << 24, 1 << 30)));
        put(y, i, from_double(type, (double)draw(1 << 30) / (1 << 26) - 8));
    }
    LOOP(body, x->span, y->span, out);
    for (int i = 0; i < N && failures() < 3; i++) {
        const long double exact = function(to_double(type, load(type, x->want, i)),
                                           to_double(type, load(type, y->want, i)));
        const long double ulp =
            ldexpl(type == GPUCOLL_F32 ? FLT_EPSILON : DBL_EPSILON, ilogbl(exact));
        if (!(fabsl(to_double(type, load(type, out->got, i)) - exact) <= 4 * ulp)) {
            FAIL("%s is not within 4 ulp of %Lg in %s", body, exact, type_name(type));
        }
    }
}

#define EXACT(name)                                                                                \
    static long double exact_##name(long double x, long double y) {                                \
        return (void)y, name##l(x);                                                                \
    }
EXACT(exp)
EXACT(log)
EXACT(sin)
EXACT(cos)
EXACT(tanh)

START_TEST(functions_are_within_4_ulp) {
    for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        check_function("out[i] = exp(x[i])", exact_exp, type);
        check_function("out[i] = log(x[i])", exact_log, type);
        check_function("out[i] = sin(x[i])", exact_sin, type);
        check_function("out[i] = cos(x[i])", exact_cos, type);
        check_function("out[i] = tanh(x[i])", exact_tanh, type);
        check_function("out[i] = pow(x[i], y[i])", powl, type);
    }
}
END_TEST

START_TEST(float_sums_are_accurate_and_repeat) {
    const uint64_t n = scaled(50000, 50000000, 3000000);
    const float tenth = 0.1F;
    struct array *first = ARRAY(F32, 0), *again = ARRAY(F32, 0);
    for (struct array *sum = first; sum; sum = sum == first ? again : NULL) {
        CALL(gpucoll_for_each(ctx, n, "sum += x * (i % 3)",
                              NAMES({"sum", sum->span}, {"x", GPUCOLL_VALUE(tenth)})));
        memcpy(sum->want, sum->got, sizeof tenth);
        VERIFY();
    }
    EXPECT(fabs(*(float *)first->want / (0.1 * (double)(n - 1)) - 1) < 5e-5);
    EXPECT_ELEMENTS("sum", GPUCOLL_F32, again->want, first->want, 1);
}
END_TEST

START_TEST(tiny_terms_reach_their_totals) {
    struct array *out = ARRAY(F32, 0, 0, 0), *sum = ARRAY(F32, -0.0);
    const gpucoll_span x = SPAN(F32, 0x1p-149, 0x1p-148, 0x1p-147);
    CALL(gpucoll_for_each(ctx, 3, "out[i / 2] += x[i]; sum += x[i]",
                          NAMES({"x", x}, {"out", out->span}, {"sum", sum->span})));
    WANT(out, 0x3p-149, 0x1p-147, 0);
    WANT(sum, 0x7p-149);
    VERIFY();
}
END_TEST

/* Most rounds meet at a few elements of a total that is too long for a GPU's shared memory. */
START_TEST(crowds_reach_a_long_total) {
    const uint64_t n = scaled(5000, 400000, 50000), bins = 100000;
    for (uint64_t kinds = 1; kinds < 100; kinds *= 3) {
        start_over();
        struct array *out = blank(GPUCOLL_U64, bins);
        uint64_t *want = memset(out->want, 0, bins * sizeof *want);
        CALL(gpucoll_for_each(ctx, n, "if (i % 11) out[i % 7 ? i % kinds * 1009 : i / 7] += i",
                              NAMES({"out", out->span}, {"kinds", GPUCOLL_VALUE(kinds)})));
        for (uint64_t i = 0; i < n; i++) {
            want[i % 7 ? i % kinds * 1009 : i / 7] += i % 11 ? i : 0;
        }
        VERIFY();
    }
}
END_TEST

START_TEST(a_live_column_ends_the_loop_and_its_own_elements) {
    struct array *out = ARRAY(I32, 9, 9, 9, 9);
    const gpucoll_span x = gpucoll_live(SPAN(I32, 1, 2, 4, 8), live_count_of(3));
    LOOP("out[i] = x[i + 1] - x[i]", x, GPUCOLL_NONE, out);
    WANT(out, 1, 2, -4, 9);
    VERIFY_FAULT(OUT_OF_RANGE);
}
END_TEST

START_TEST(names_hide_one_another_as_in_c) {
    struct array *out = blank(GPUCOLL_I64, 2);
    LOOP("int y = 1, min = 5; { auto y = 10; { int i = 0; min += x[i]; } min += y; }"
         "out[i] = min(min, 99) + y + x[+i];",
         SPAN(U8, 3, 4), GPUCOLL_NONE, out);
    WANT(out, 22, 23);
    VERIFY();
}
END_TEST

START_TEST(a_file_as_an_editor_saves_it_is_a_body) {
    struct array *out = blank(GPUCOLL_I32, 1);
    LOOP("\xEF\xBB\xBF// gr\xC3\xB6\xC3\x9F\x65\r\n\tout[i] = 0b101 +\r\n 1;;\r\n", GPUCOLL_NONE,
         GPUCOLL_NONE, out);
    WANT(out, 6);
    VERIFY();
    LOOP("/* nothing */", GPUCOLL_NONE, GPUCOLL_NONE, out);
    VERIFY();
}
END_TEST

START_TEST(a_remembered_body_takes_new_values_and_types) {
    struct array *out = blank(GPUCOLL_F64, 1);
    for (int round = 0; round < 300; round++) {
        char body[64];
        const int whole = round;
        const double real = round;
        snprintf(body, sizeof body, "out[i] = x / 2 + %d", round % 100 < 80 ? round % 100 : 0);
        LOOP(body, round % 3 ? GPUCOLL_VALUE(whole) : GPUCOLL_VALUE(real), GPUCOLL_NONE, out);
        WANT(out, (round % 3 ? round >> 1 : real / 2) + (round % 100 < 80 ? round % 100 : 0));
        VERIFY();
    }
}
END_TEST

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

/* 32 spans of which 16 are totals, 16 locals, 32 levels and over 256 operators. */
START_TEST(a_large_body_runs) {
    enum { SPANS = 32, HALF = SPANS / 2 };
    static char body[1 << 15];
    char names[SPANS][16];
    gpucoll_binding bindings[SPANS];
    struct array *arrays[SPANS];
    const uint64_t n = scaled(700, 600000, 20000);
    body[0] = 0;
    for (int k = 0; k < SPANS; k++) {
        const uint64_t count = k < HALF ? n : 1U + k % 2;
        snprintf(names[k], sizeof names[k], "s%d", k);
        arrays[k] = new_array(names[k], GPUCOLL_I64, count, draw_elements(GPUCOLL_I64, count));
        bindings[k] = (gpucoll_binding){names[k], arrays[k]->span};
    }
    for (int k = 0; k < HALF; k++) {
        APPEND(body, "%*sint64_t t%d = s%d[i] ^ %d;", 1000, "", k, k, k);
    }
    for (int k = 0; k < 32; k++) {
        APPEND(body, "if (i != %d) {", 2 * k);
    }
    for (int k = 0; k < HALF; k++) {
        APPEND(body, "s%d%s += 0", HALF + k, k % 2 ? "[i & 1]" : "");
        for (int j = 0; j < 7; j++) {
            APPEND(body, " + t%d * %d", (k + j) % HALF, 7 * k + j);
        }
        APPEND(body, ";");
    }
    APPEND(body, "}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}");
    CALL(gpucoll_for_each(ctx, n, body, bindings, SPANS));
    for (uint64_t i = 1; i < n; i += i < 63 ? 2 : 1) {
        for (int k = 0; k < HALF; k++) {
            for (int j = 0; j < 7; j++) {
                const int column = (k + j) % HALF;
                const uint64_t local = ((uint64_t *)arrays[column]->want)[i] ^ column;
                ((uint64_t *)arrays[HALF + k]->want)[i & k & 1] += local * (7 * k + j);
            }
        }
    }
    VERIFY();
}
END_TEST

/* The shapes that take the most instructions, masks and temporaries for each operator. */
START_TEST(long_chains_of_any_operator_run) {
    static const struct {
        const char *link;
        int links;
        double result[3];
    } chains[] = {{"x[i] || ", 255, {1, 1, 1}},
                  {"x[i] ? y[i] : ", 255, {4, 5, 6}},
                  {"x[i] < ", 255, {1, 1, 1}},
                  {"!", 255, {0, 0, 0}},
                  {"(x[i] - 1.) * (x[i] + 1.) + ", 63, {-59, 5, 195}}};
    const gpucoll_span x = SPAN(I8, 0, 1, -2), y = SPAN(F16, 4, 5, 6);
    struct array *out = blank(GPUCOLL_F64, 3);
    for (size_t c = 0; c < COUNT_OF(chains); c++) {
        char body[1 << 13] = "out[i] = ";
        for (int k = 0; k < chains[c].links; k++) {
            APPEND(body, "%s", chains[c].link);
        }
        APPEND(body, "y[i]");
        note(" %s", chains[c].link);
        LOOP(body, x, y, out);
        put_all(out, chains[c].result, 3);
        VERIFY();
    }
}
END_TEST

MODULE_SUITE(loop, bad_divisors_and_shifts_give_zero_and_a_fault,
             what_is_passed_over_does_not_fault, floats_saturate_and_extremes_carry_nans,
             halves_are_floats_that_round_when_stored, an_array_of_bools_stores_truth,
             functions_are_within_4_ulp, float_sums_are_accurate_and_repeat,
             tiny_terms_reach_their_totals, crowds_reach_a_long_total,
             a_live_column_ends_the_loop_and_its_own_elements, names_hide_one_another_as_in_c,
             a_file_as_an_editor_saves_it_is_a_body, a_remembered_body_takes_new_values_and_types,
             a_large_body_runs, long_chains_of_any_operator_run)
