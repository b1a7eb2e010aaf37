/* How a body uses each span. Its rounds run at once, so this refuses what would make them race. */
#ifndef GC_COMPILER_USES_H
#define GC_COMPILER_USES_H

#include "syntax.h"

/* Where a span is first used in each way. A length of 0 means that it is not. */
typedef struct gc_span_use {
    gc_words by_name;
    gc_words by_round;
    gc_words by_index;
    gc_words written;
    gc_words written_elsewhere; /* than at [i], which makes it a total or a scatter */
    gc_words totalled;
    gc_operator fold; /* of a total */
} gc_span_use;

void gc_find_uses(gc_source_text *source, const gc_parsed *parsed, gc_span_use *uses);

/* The `e` of an assignment that is written as a total is, or NULL. */
const gc_syntax *gc_term_of(const gc_syntax *assignment);

#endif
