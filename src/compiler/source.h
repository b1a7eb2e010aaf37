/* A body's text, and errors at a place in it. */
#ifndef GC_COMPILER_SOURCE_H
#define GC_COMPILER_SOURCE_H

#include "core/message.h"
#include <setjmp.h>

/* A stretch of the text. */
typedef struct gc_words {
    uint32_t first;
    uint32_t length;
} gc_words;

typedef struct gc_source_text {
    const char *text;
    jmp_buf escape;
    gc_message error;
} gc_source_text;

/* The arguments of a "%.*s". */
#define GC_WORDS(text, words) (int)gc_min((words).length, 60), (text) + (words).first

/* Writes "line 1, column 5: " and the cause. A column counts characters of UTF-8. */
void gc_describe(gc_message *message, const char *text, uint32_t at, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Ends the compilation. */
#define GC_REJECT(source, at, ...)                                                                 \
    (gc_describe(&(source)->error, (source)->text, at, __VA_ARGS__), longjmp((source)->escape, 1))

static inline bool gc_spells(const char *text, gc_words words, const char *spelling) {
    uint32_t same = 0;
    while (same < words.length && text[words.first + same] == spelling[same]) {
        same++;
    }
    return same == words.length && !spelling[same];
}

static inline bool gc_same_words(const char *text, gc_words a, gc_words b) {
    return a.length == b.length && memcmp(text + a.first, text + b.first, a.length) == 0;
}

#endif
