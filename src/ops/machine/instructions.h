/* The one table of operators. The parser, the type checker, the listing and both back ends'
 * machines are made from it.
 *
 * The machine runs each instruction on many rounds of the loop at once. For each round it holds a
 * running value x, and whether the round is active. An instruction may name an operand y. Values
 * have 32 or 64 bits, and narrower ones are extended. An inactive round computes too, but neither
 * faults nor writes to an array. */
#ifndef GC_OPS_MACHINE_INSTRUCTIONS_H
#define GC_OPS_MACHINE_INSTRUCTIONS_H

#include "arithmetic.h"

typedef enum gc_form {
    GC_FORM_BINARY,      /* x = expression */
    GC_FORM_LONG_BINARY, /* the same, by a function that is too long to repeat in a kernel */
    GC_FORM_DIVISION,    /* the same, but an integer y of 0 gives 0 and a fault */
    GC_FORM_SHIFT,       /* likewise a y that is negative or past the width */
    GC_FORM_TEST,        /* a round stays active if the expression holds */
    GC_FORM_UNARY,       /* x = expression, which has no y */
    GC_FORM_LONG_UNARY,
    GC_FORM_MOVE /* each is written out in the machines */
} gc_form;

/* The types that an operator comes in. Signed integers take the unsigned code if they have none. */
#define GC_ON_WORD(X, ...) X(U32, __VA_ARGS__)
#define GC_ON_WIDE_WORD(X, ...) X(U64, __VA_ARGS__)
#define GC_ON_WORDS(X, ...) X(U32, __VA_ARGS__) X(U64, __VA_ARGS__)
#define GC_ON_SIGNED(X, ...) X(I32, __VA_ARGS__) X(I64, __VA_ARGS__)
#define GC_ON_FLOATS(X, ...) X(F32, __VA_ARGS__) X(F64, __VA_ARGS__)
#define GC_ON_SIZES(X, ...) X(U8, __VA_ARGS__) X(U16, __VA_ARGS__) GC_ON_WORDS(X, __VA_ARGS__)
#define GC_ON_INTEGERS(X, ...) GC_ON_WORDS(X, __VA_ARGS__) GC_ON_SIGNED(X, __VA_ARGS__)
#define GC_ON_SIGNLESS(X, ...) GC_ON_WORDS(X, __VA_ARGS__) GC_ON_FLOATS(X, __VA_ARGS__)
#define GC_ON_NEGATIVES(X, ...) GC_ON_SIGNED(X, __VA_ARGS__) GC_ON_FLOATS(X, __VA_ARGS__)
#define GC_ON_ALL(X, ...) GC_ON_INTEGERS(X, __VA_ARGS__) GC_ON_FLOATS(X, __VA_ARGS__)
#define GC_ON_WIDE(X, ...) X(U64, __VA_ARGS__) X(I64, __VA_ARGS__) X(F64, __VA_ARGS__)
#define GC_ON_FLOATS_I32(X, ...) X(I32, __VA_ARGS__) GC_ON_FLOATS(X, __VA_ARGS__)
#define GC_ON_FLOATS_U32(X, ...) X(U32, __VA_ARGS__) GC_ON_FLOATS(X, __VA_ARGS__)
#define GC_ON_FLOATS_U64(X, ...) X(U64, __VA_ARGS__) GC_ON_FLOATS(X, __VA_ARGS__)

/* X(name, spelling, precedence, form, types, expression). A spelling with a precedence of 0 is a
 * function's, and an empty one is for the compiler's own use. */

/* These also make totals. */
#define GC_FOLDS(X)                                                                                \
    X(ADD, "+", 9, BINARY, GC_ON_SIGNLESS, x + y)                                                  \
    X(MIN, "min", 0, BINARY, GC_ON_ALL, GC_LEAST(x, y))                                            \
    X(MAX, "max", 0, BINARY, GC_ON_ALL, GC_MOST(x, y))

#define GC_ARITHMETIC(X)                                                                           \
    GC_FOLDS(X)                                                                                    \
    X(SUB, "-", 9, BINARY, GC_ON_SIGNLESS, x - y)                                                  \
    X(SUB_FROM, "", 0, BINARY, GC_ON_SIGNLESS, y - x)                                              \
    X(MUL, "*", 10, BINARY, GC_ON_SIGNLESS, (x) * (y))                                             \
    X(DIV, "/", 10, DIVISION, GC_ON_ALL, GC_QUOTIENT(x, y))                                        \
    X(MOD, "%", 10, DIVISION, GC_ON_INTEGERS, GC_REMAINDER(x, y))                                  \
    X(SHL, "<<", 8, SHIFT, GC_ON_WORDS, x << y)                                                    \
    X(SHR, ">>", 8, SHIFT, GC_ON_INTEGERS, x >> y)                                                 \
    X(AND, "&", 5, BINARY, GC_ON_WORDS, (x) & (y))                                                 \
    X(XOR, "^", 4, BINARY, GC_ON_WORDS, x ^ y)                                                     \
    X(OR, "|", 3, BINARY, GC_ON_WORDS, x | y)                                                      \
    X(POW, "pow", 0, LONG_BINARY, GC_ON_FLOATS, GC_MATH(pow, x, y))                                \
    X(LT, "<", 7, TEST, GC_ON_ALL, x < y)                                                          \
    X(LE, "<=", 7, TEST, GC_ON_ALL, x <= y)                                                        \
    X(GT, ">", 7, TEST, GC_ON_ALL, x > y)                                                          \
    X(GE, ">=", 7, TEST, GC_ON_ALL, x >= y)                                                        \
    X(EQ, "==", 6, TEST, GC_ON_SIGNLESS, x == y)                                                   \
    X(NE, "!=", 6, TEST, GC_ON_SIGNLESS, x != y)                                                   \
    X(ISNAN, "isnan", 0, TEST, GC_ON_FLOATS, isnan(x))                                             \
    X(NEG, "", 0, UNARY, GC_ON_SIGNLESS, -x)                                                       \
    X(ABS, "abs", 0, UNARY, GC_ON_NEGATIVES, GC_MAGNITUDE(x))                                      \
    X(POPCOUNT, "popcount", 0, UNARY, GC_ON_WORDS, gc_popcount(x))                                 \
    X(SQRT, "sqrt", 0, UNARY, GC_ON_FLOATS, GC_MATH(sqrt, x))                                      \
    X(FLOOR, "floor", 0, UNARY, GC_ON_FLOATS, GC_MATH(floor, x))                                   \
    X(CEIL, "ceil", 0, UNARY, GC_ON_FLOATS, GC_MATH(ceil, x))                                      \
    X(EXP, "exp", 0, LONG_UNARY, GC_ON_FLOATS, GC_MATH(exp, x))                                    \
    X(LOG, "log", 0, LONG_UNARY, GC_ON_FLOATS, GC_MATH(log, x))                                    \
    X(SIN, "sin", 0, LONG_UNARY, GC_ON_FLOATS, GC_MATH(sin, x))                                    \
    X(COS, "cos", 0, LONG_UNARY, GC_ON_FLOATS, GC_MATH(cos, x))                                    \
    X(TANH, "tanh", 0, LONG_UNARY, GC_ON_FLOATS, GC_MATH(tanh, x))                                 \
    X(TO_U8, "", 0, UNARY, GC_ON_WORD, (gc_U32)(uint8_t)x)                                         \
    X(TO_I8, "", 0, UNARY, GC_ON_WORD, (gc_I32)(x << 24) >> 24)                                    \
    X(TO_U16, "", 0, UNARY, GC_ON_WORD, (gc_U32)(uint16_t)x)                                       \
    X(TO_I16, "", 0, UNARY, GC_ON_WORD, (gc_I32)(x << 16) >> 16)                                   \
    X(TO_U32, "", 0, UNARY, GC_ON_FLOATS_U64, GC_TO_INTEGER(U32, x))                               \
    X(TO_I32, "", 0, UNARY, GC_ON_FLOATS, GC_TO_INTEGER(I32, x))                                   \
    X(TO_U64, "", 0, UNARY, GC_ON_FLOATS_U32, GC_TO_INTEGER(U64, x))                               \
    X(TO_I64, "", 0, UNARY, GC_ON_FLOATS_I32, GC_TO_INTEGER(I64, x))                               \
    X(TO_F32, "", 0, UNARY, GC_ON_ALL, (gc_F32)x)                                                  \
    X(TO_F64, "", 0, UNARY, GC_ON_ALL, (gc_F64)x)                                                  \
    X(TO_ODD, "", 0, UNARY, GC_ON_WIDE, GC_TO_ODD(x))                                              \
    X(TO_F16, "", 0, UNARY, GC_ON_WORD, gc_round_to_half(GPUCOLL_F16, x))                          \
    X(TO_BF16, "", 0, UNARY, GC_ON_WORD, gc_round_to_half(GPUCOLL_BF16, x))                        \
    X(FROM_F16, "", 0, UNARY, GC_ON_WORD, gc_widen_half(GPUCOLL_F16, x))                           \
    X(FROM_BF16, "", 0, UNARY, GC_ON_WORD, gc_widen_half(GPUCOLL_BF16, x))

/* The last column is the step of that name in each machine. `array` is that of the instruction's
 * port. Those that need no type are listed under U32. */
#define GC_MOVES(X)                                                                                \
    /* x = y;  y = x;  x = active ? x : y;  x = i */                                               \
    X(LOAD, "", 0, MOVE, GC_ON_SIZES, load)                                                        \
    X(KEEP, "", 0, MOVE, GC_ON_WORDS, keep)                                                        \
    X(MERGE, "", 0, MOVE, GC_ON_WORDS, merge)                                                      \
    X(INDEX, "", 0, MOVE, GC_ON_WIDE_WORD, count)                                                  \
    /* x = array[x];  array[i] = x;  array[0] op= x;  array[y] = x, or op= x for a total */        \
    X(GATHER, "", 0, MOVE, GC_ON_SIZES, gather)                                                    \
    X(STORE, "", 0, MOVE, GC_ON_SIZES, store)                                                      \
    X(TOTAL, "", 0, MOVE, GC_ON_WORD, total)                                                       \
    X(SCATTER, "", 0, MOVE, GC_ON_WORD, scatter)                                                   \
    /* A test of x < y, which gives the port's fault where it fails. */                            \
    X(INSIDE, "", 0, MOVE, GC_ON_WIDE_WORD, inside)                                                \
    /* mask = active;  active = mask;  active = mask & ~active;  active |= mask */                 \
    X(SAVE, "", 0, MOVE, GC_ON_WORD, save)                                                         \
    X(RESTORE, "", 0, MOVE, GC_ON_WORD, restore)                                                   \
    X(INVERT, "", 0, MOVE, GC_ON_WORD, invert)                                                     \
    X(JOIN, "", 0, MOVE, GC_ON_WORD, join)                                                         \
    /* A hint: only the rounds that are active now read this set of columns. */                    \
    X(FETCH, "", 0, MOVE, GC_ON_WORD, fetch)

#define GC_INSTRUCTIONS(X) GC_ARITHMETIC(X) GC_MOVES(X)

#define GC_NAME_OPERATOR(name, ...) GC_DO_##name,
typedef enum gc_operator { GC_INSTRUCTIONS(GC_NAME_OPERATOR) GC_OPERATOR_COUNT } gc_operator;

/* A code is an operator in one type. */
#define GC_NAME_CODE(type, name) GC_CODE_##name##_##type,
#define GC_NAME_CODES(name, spelling, precedence, form, types, ...) types(GC_NAME_CODE, name)
enum { GC_NO_CODE, GC_INSTRUCTIONS(GC_NAME_CODES) GC_CODE_COUNT };

#endif
