/* A parsed body. Every name is resolved, and nothing has a type yet but literals and casts. */
#ifndef GC_COMPILER_SYNTAX_H
#define GC_COMPILER_SYNTAX_H

#include "operators.h"
#include "source.h"

/* The limits that the manual states. */
enum {
    GC_MAX_TEXT = 64 << 10,
    GC_MAX_NESTING = 128,
    GC_MAX_OPERATORS = 512,
    GC_MAX_SPANS = 32,
    GC_MAX_LOCALS = 32
};

/* An operator brings at most three leaves, and each of those may have an index. */
enum { GC_MAX_SYNTAX = 7 * GC_MAX_OPERATORS + 8 };

typedef enum gc_syntax_kind {
    /* Expressions. */
    GC_SYNTAX_LITERAL,
    GC_SYNTAX_ROUND,    /* i */
    GC_SYNTAX_LOCAL,    /* `declaration` */
    GC_SYNTAX_SPAN,     /* span[a], or with no `a` its name alone */
    GC_SYNTAX_OPERATOR, /* a op b, op(a, b) or op(a) */
    GC_SYNTAX_CAST,     /* (type)a */
    GC_SYNTAX_PLUS,
    GC_SYNTAX_COMPLEMENT,
    GC_SYNTAX_NOT,
    GC_SYNTAX_AND,
    GC_SYNTAX_OR,
    GC_SYNTAX_CHOICE, /* a ? b : c */
    /* Statements, which are linked by `next`. */
    GC_SYNTAX_DECLARE, /* type name = a; `auto` is type 0 */
    GC_SYNTAX_ASSIGN,  /* a = b; for a compound one, `b` is an operator whose `a` is this `a` */
    GC_SYNTAX_IF,      /* if (a) b else c */
    GC_SYNTAX_BLOCK    /* { a } */
} gc_syntax_kind;

typedef struct gc_syntax {
    gc_syntax_kind kind;
    gc_words words; /* its name or its sign */
    gc_operator op;
    gpucoll_type type;
    uint8_t span;
    uint8_t local;    /* a declaration's number among those in scope */
    bool is_assigned; /* a declaration whose local gets another value later */
    uint64_t value;
    const struct gc_syntax *a, *b, *c, *next, *declaration;
} gc_syntax;

typedef struct gc_parsed {
    const gc_syntax *statements;
    uint32_t spans;
    gc_words span_name[GC_MAX_SPANS]; /* at its first use */
    uint32_t nodes;
    gc_syntax node[GC_MAX_SYNTAX];
} gc_parsed;

#endif
