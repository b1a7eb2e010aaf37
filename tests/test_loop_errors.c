/* Each body that is refused, with the place and the cause that its message gives. */
#include "support/arguments.h"

#include <stdio.h>
#include <string.h>

enum { N = 4 };
static gpucoll_binding names[16];
static size_t name_count;

static void bind_names(void) {
    const float half = 0.5F;
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, 256, &set));
    destroy_later(NULL, set);
    const gpucoll_span x = SPAN(I32, 1, 2, 3, 0);
    const gpucoll_bounds wrap = GPUCOLL_BOUNDS_WRAP;
    const gpucoll_binding all[] = {{"x", x},
                                   {"f", SPAN(F32, 1, 2, 3, 4)},
                                   {"y", ROOM(I32, N)},
                                   {"t", ROOM(I64, 1)},
                                   {"few", ROOM(I32, N - 1)},
                                   {"byte", ROOM(U8, 1)},
                                   {"value", GPUCOLL_VALUE(half)},
                                   {"mapped", gpucoll_map_int(x, GPUCOLL_OP_ADD, 1)},
                                   {"chained", gpucoll_lookup(x, gpucoll_lookup(x, x, wrap), wrap)},
                                   {"live", gpucoll_live(x, live_count_of(2))},
                                   {"hits", new_array("hits", GPUCOLL_RECORD(12), N, NULL)->span},
                                   {"broken", gpucoll_slice(x, 9, 9)},
                                   {"twice", x},
                                   {"twice", x},
                                   {"alias", x},
                                   {"bits", gpucoll_bitset_bytes(set)}};
    memcpy(names, all, sizeof all);
    name_count = COUNT_OF(all);
}

static void expect_message(const char *body, const char *message) {
    note(" %.80s", body);
    REFUSED("", gpucoll_for_each(ctx, N, body, names, name_count));
    if (!strstr(gpucoll_last_error(), message)) {
        FAIL("\"%s\" does not say \"%s\"", gpucoll_last_error(), message);
    }
    clear_notes();
}

static void expect_messages(const char *const (*cases)[2], size_t count) {
    bind_names();
    for (size_t k = 0; k < count; k++) {
        expect_message(cases[k][0], cases[k][1]);
    }
}

START_TEST(bad_tokens_are_refused) {
    static const char *const cases[][2] = {
        {"y[i] = 1 /* x", "line 1, column 10: this comment never ends"},
        {"y[i] = 1;\r\n  y[i] = 09", "line 2, column 10: `09` is no number"},
        {"y[i] = 1f", "column 8: `1f` is no number"},
        {"y[i] = 1.2.3", "`1.2.3` is no number"},
        {"y[i] = 1e+", "`1e+` is no number"},
        {"y[i] = 0x1.8", "`0x1.8` is no number"},
        {"y[i] = 1uu", "`1uu` is no number"},
        {"y[i] = 1.0L", "`1.0L` is a long double"},
        {"y[i] = 1e39f", "`1e39f` is too large"},
        {"y[i] = 9223372036854775808", "is too large"},
        {"y[i] = 0x10000000000000000", "is too large"},
        {"y[i] = 'ab'", "column 8: quotes must hold one ASCII character"},
        {"y[i] = '", "quotes must hold"},
        {"y[i] = '\\", "quotes must hold"},
        {"/* \xC3\xA9 */ y[i] = \xE2\x88\x92 1", "column 16: the byte 0xE2"},
    };
    expect_messages(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(bad_syntax_is_refused) {
    static const char *const cases[][2] = {
        {"y[i] = ", "column 8: expected a value, but the body ends"},
        {"y[i] = (1 + 2;", "column 14: expected `)`, but found `;`"},
        {"y[i] = 1\ny[i] = 2", "line 2, column 1: expected `;`, but found `y`"},
        {"y[i] = x[i] ? 1", "expected `:`"},
        {"y[i] = \"a\"", "expected a value, but found `\"`"},
        {"y[i] = 1, y[i] = 2", "expected `;`, but found `,`"},
        {"x[i] + 1;", "expected an assignment, but found `+`"},
        {"3 = 1", "expected a statement, but found `3`"},
        {"else y[i] = 1", "expected a statement, but found `else`"},
        {"if x[i] y[i] = 1", "expected `(`"},
        {"if (x[i])", "expected a statement, but the body ends"},
        {"if (x[i]) { y[i] = 1;", "column 11: this `{` is never closed"},
        {"y[i] = 1; }", "column 11: this `}` closes nothing"},
        {"if (y[i] = 1) t += 1", "column 10: an assignment cannot be part of an expression"},
        {"y[i] = y[i] += 1", "an assignment cannot be part"},
        {"y[i]++", "column 5: a body cannot hold `++`: write `+= 1`"},
        {"for (;;) {}", "cannot hold `for`: it has no loops"},
        {"if (x[i]) continue;", "cannot hold `continue`: use `if` and `else`"},
        {"long k = 1", "cannot hold `long`: its types are"},
        {"y[i] = hits[i].x", "cannot hold `.`: bind each member"},
        {"y[i] = *x", "column 8: a body has no pointers"},
        {"float *p = f", "column 7: a body has no pointers"},
        {"y[i] = (auto)1", "a cast cannot be to `auto`"},
        {"y[i] = atan(1)", "`atan` is none of the functions"},
        {"y[i] = min(1)", "`min` takes 2 arguments, not 1"},
        {"y[i] = sqrt(1, 2, 3)", "`sqrt` takes 1 argument, not 3"},
        {"int k;", "column 5: the local `k` needs a first value"},
        {"int if = 1", "expected the name of a local"},
        {"int k = 1; float k = 2", "column 18: `k` is declared twice"},
        {"int k = k + 1", "`k` is used in its own first value"},
        {"int k = 1; y[i] = k[0]", "`k` is a number, and takes no index"},
        {"if (x[i]) int k = 1;", "a local under an `if` or an `else` needs braces"},
        {"i += 1", "`i` cannot be assigned"},
    };
    expect_messages(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(bad_types_and_names_are_refused) {
    static const char *const cases[][2] = {
        {"y[i] = f[i] % 2", "column 13: `%` needs an integer operand, not a float"},
        {"y[i] <<= 1.", "`<<=` needs an integer operand, not a double"},
        {"y[i] = ~f[i]", "`~` needs an integer operand"},
        {"y[i] = popcount(value)", "`popcount` needs an integer operand"},
        {"y[i] = x[f[i]]", "column 8: `x` needs an integer index, not a float"},
        {"y[i] =\n\n  z[i]", "line 3, column 3: `z` is neither a local nor a binding"},
        {"{ int k = 1; } y[i] = k", "`k` is neither a local nor a binding"},
        {"y[i] = twice[i]", "`twice` is bound more than once"},
        {"y[i] = hits[i]", "`hits` is a record of 12 bytes"},
        {"y[i] = broken[i]", "`broken` is refused: gpucoll_slice"},
        {"y[i] = x[i] + x", "column 15: `x` has 4 elements, and so needs an index"},
        {"y[i] = few[i]", "`few` has 3 elements, but the loop has 4 rounds"},
        {"y[i] = value[i]", "`value` has 1 element, but the loop has 4"},
        {"y[i] = live[x[i]]", "`live` is live, and so must be indexed by [i]"},
        {"value += 1", "`value` is written, and so must be an array, not a value"},
        {"mapped[i] = 1", "must be an array, not an iterator"},
        {"bits[i] = 1", "`bits` is written, but is for reading only"},
        {"byte += 1", "`byte` is a total, which needs 32 or 64 bits, and not U8"},
        {"alias[i] = x[i]", "is written, and overlaps `x`"},
    };
    expect_messages(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(races_are_refused) {
    static const char *const cases[][2] = {
        {"y[i] = y[i + 1]", "column 8: `y` is written at [i], and so can be read only there"},
        {"t = x[i]", "`t` would be written by every round"},
        {"t = t + x[i]", "column 5: `t` cannot be read, since other rounds write it"},
        {"t += 1; y[i] = t", "column 16: `t` cannot be read"},
        {"t += t", "column 6: `t` cannot be read"},
        {"if (t) t += 1", "column 5: `t` cannot be read"},
        {"y[y[i]] = 1", "column 3: `y` cannot be read"},
        {"y[x[i]] = min(y[x[i] + 1], 1)", "column 15: `y` cannot be read"},
        {"t *= 2", "`t` is a total, which takes only"},
        {"t += 1; t = max(t, 2)", "column 9: `t` is a total of two kinds"},
        {"y[x[i]] += 1; y[i] = 0", "`y` is both a total and the output of a scatter"},
    };
    expect_messages(cases, COUNT_OF(cases));
}
END_TEST

/* `link` may use its number. */
static const char *repeated(const char *start, const char *link, int links) {
    char *text = temporary(links + 1, strlen(start) + strlen(link) + 8);
    char *end = stpcpy(text, start);
    for (int k = 0; k < links; k++) {
        end += sprintf(end, link, k);
    }
    return text;
}

START_TEST(bodies_past_the_limits_are_refused) {
    bind_names();
    expect_message(repeated("", " ", 1 << 20), "longer than 65536 bytes");
    expect_message(repeated("y[i] = ", "(", 50000),
                   "column 136: the body has more than 128 levels");
    expect_message(repeated("", "{", 50000), "more than 128 levels");
    expect_message(repeated("y[i] = ", "x[", 20000), "more than 128 levels");
    expect_message(repeated("y[i] = ", "!", 50000), "more than 512 operators");
    expect_message(repeated("y[i] = 1", " + 1", 600), "more than 512 operators");
    expect_message(repeated("", "if (1); else ", 3000), "more than 512 operators");
    expect_message(repeated("y[i] = 1", " + s%d", 32),
                   "with `s31`, the body uses more than 32 spans");
    expect_message(repeated("", "int k%d = 0;", 33), "with `k32`, more than 32 locals");
    expect_message(repeated("y[i] = live[i]", " + chained[live[%d]]", 170), "the body is too long");
}
END_TEST

START_TEST(missing_arguments_are_refused) {
    const gpucoll_binding nameless = {NULL, ROOM(I32, N)};
    REFUSED("`body` NULL", gpucoll_for_each(ctx, N, NULL, NULL, 0));
    REFUSED("`bindings` NULL", gpucoll_for_each(ctx, N, "", NULL, 1));
    REFUSED("name NULL", gpucoll_for_each(ctx, N, "", &nameless, 1));
    REFUSED("`count`", gpucoll_for_each(ctx, UINT64_MAX, "", NULL, 0));
    OK(gpucoll_for_each(ctx, N, "", NULL, 0));
}
END_TEST

START_TEST(a_fault_names_its_span_after_the_name_is_gone) {
    char name[] = "table";
    struct array *out = blank(GPUCOLL_I32, 2);
    const gpucoll_binding bound[] = {{name, SPAN(I32, 5, 6)}, {"out", out->span}};
    upload_arrays();
    const gpucoll_status status = gpucoll_for_each(ctx, 2, "out[i] = table[i + 1]", bound, 2);
    memset(name, 0, sizeof name);
    EXPECT_STATUS(status ? status : gpucoll_context_sync(ctx), GPUCOLL_ERROR_OUT_OF_RANGE);
    EXPECT(
        strstr(gpucoll_last_error(), "`table` is given an index that is negative or not below 2"));
}
END_TEST

SUITE(EACH_BACKEND, bad_tokens_are_refused, bad_syntax_is_refused, bad_types_and_names_are_refused,
      races_are_refused, bodies_past_the_limits_are_refused, missing_arguments_are_refused,
      a_fault_names_its_span_after_the_name_is_gone)
