/* Cuts a body into tokens, and reads its literals. */
#ifndef GC_COMPILER_TOKENIZER_H
#define GC_COMPILER_TOKENIZER_H

#include "source.h"

typedef enum gc_token_kind {
    GC_TOKEN_END,
    GC_TOKEN_NAME,
    GC_TOKEN_LITERAL,
    GC_TOKEN_SIGN
} gc_token_kind;

typedef struct gc_token {
    gc_token_kind kind;
    gc_words words;
    gpucoll_type type; /* of a literal */
    uint64_t value;
} gc_token;

/* The first token from `at` on, past spaces and comments. */
gc_token gc_read_token(gc_source_text *source, uint32_t at);

#endif
