/* Gives a body's syntax the types that C would, and hands each statement to the generator. */
#ifndef GC_COMPILER_CHECKER_H
#define GC_COMPILER_CHECKER_H

#include "body.h"
#include "tree.h"

/* The spans come with their names, shapes and uses. */
void gc_check(gc_forest *f, const gc_parsed *parsed, gc_named_span *spans);

#endif
