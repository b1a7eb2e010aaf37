/* Loops: a body of C, run over whole spans in one pass. */
#ifndef GPUCOLL_LOOP_H
#define GPUCOLL_LOOP_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a name in a body stands for. */
typedef struct gpucoll_binding {
    const char *name;
    gpucoll_span span;
} gpucoll_binding;

/* Runs `for (int64_t i = 0; i < count; i++) { body }`, with its rounds in parallel:
 *
 *     "y[i] = a * x[i] + y[i];"
 *     "if (day[i] >= first && qty[i] < 24) revenue += price[i] * discount[i];"
 *     "auto g = flag[i] * 2 + status[i]; totals[g] += price[i]; counts[g] += 1;"
 *
 * No compiler is needed. A context keeps the programs of its last 64 bodies, so put values in
 * bindings and never in the text.
 *
 * Statements.   Assignments, compound ones too; locals, which need a first value; if and else;
 *               braces; comments. The last semicolon is optional. There are no loops, pointers, ++
 *               or assignments within expressions.
 * Expressions.  Literals, casts, operators, precedence and conversions are C's, so 0.5 is a double
 *               and 0.5f a float. There is no comma operator and no sizeof.
 * Types.        bool, int, unsigned, float, double, int8_t to uint64_t, and auto, which is the type
 *               of the first value. F16 and BF16 are read as float, and rounded once when stored.
 *               Records are refused.
 * Functions.    min and max, under the usual conversions; abs; popcount, which counts in its
 *               argument's own type and gives an int; and sqrt, exp, log, sin, cos, tanh, floor,
 *               ceil, pow and isnan, typed as in <tgmath.h>.
 * Arithmetic.   Where C leaves a result undefined, integers wrap, a float saturates in an integer
 *               type and a NaN gives 0 there, and a divisor of 0 or a shift past the width gives 0
 *               and an OUT_OF_RANGE fault. min and max carry a NaN, and put -0.0 below 0.0. Each
 *               operator rounds by itself, so both back ends give the same bits, except that NaNs
 *               may differ, and exp, log, sin, cos, tanh and pow are only within 4 ulp.
 * Names.        A name alone is a span of one element. An index is any integer expression. Outside
 *               its span a read gives 0 and a write is skipped, with an OUT_OF_RANGE fault; a write
 *               at no index has no fault. What an `if`, `?:`, `&&` or `||` passes over neither
 *               faults nor writes. A span that is indexed by a plain `[i]` has at least `count`
 *               elements, and if it is live the loop ends with it. No other span may be live. A
 *               binding that the body does not use is ignored.
 *
 * A span that is written is an array or a strided span, overlaps no other, and is used in just one
 * of these ways:
 *
 * Own element.  `y[i]`, read and written freely.
 * Total.        `t += e` and `t -= e`, or `t = min(t, e)`, or `t = max(t, e)`; never read. `t` is
 *               `name` or `name[index]`, has 32 or 64 bits, and starts from what it holds. `e` is
 *               converted to its type. Float sums onto a name alone are as accurate as those of
 *               gpucoll_reduce, and repeat likewise. Those through an index come in any order.
 * Scatter.      `out[index] = e`, never read. Of several writes to one place any may win.
 *
 * An array of C's bools is U8, and so stores 2 as 2. Bound as gpucoll_map_int(array, GPUCOLL_OP_NE,
 * 0), it stores any value as 0 or 1.
 *
 * Anything else is a bad argument, as is a name that is unknown or bound twice. The message gives
 * the line, the column and the cause.
 *
 * Limits. A body has up to 64 KiB of text, 128 levels of nesting, 32 spans, 32 locals in scope and
 * 512 operators, among which count assignments, ifs and indices other than `[i]`. Its program has
 * up to 3520 instructions and constants. That is ample for 256 operators on arrays, but an
 * iterator's steps are repeated wherever it is read. The live spans have up to 3 different live
 * lengths. */
gpucoll_status gpucoll_for_each(gpucoll_context *ctx, uint64_t count, const char *body,
                                const gpucoll_binding *bindings, size_t binding_count);

/* gpucoll_for_each with its bindings, at least one, written out. Each is evaluated once:
 *
 *     GPUCOLL_FOR_EACH(ctx, n, "y[i] += a * x[i]", {"x", x}, {"y", y}, {"a", GPUCOLL_VALUE(a)}) */
#ifdef __cplusplus
}
extern "C++" {
template <size_t Count>
inline gpucoll_status gpucoll_detail_for_each(gpucoll_context *ctx, uint64_t count,
                                              const char *body,
                                              const gpucoll_binding (&bindings)[Count]) {
    return gpucoll_for_each(ctx, count, body, bindings, Count);
}
}
#define GPUCOLL_FOR_EACH(ctx, count, body, ...)                                                    \
    gpucoll_detail_for_each(ctx, count, body, {__VA_ARGS__})
#else
#define GPUCOLL_FOR_EACH(ctx, count, body, ...)                                                    \
    gpucoll_for_each(ctx, count, body, (const gpucoll_binding[]){__VA_ARGS__},                     \
                     sizeof((const gpucoll_binding[]){__VA_ARGS__}) / sizeof(gpucoll_binding))
#endif

#endif
