/* Turns a body's tokens into its syntax, by recursive descent. */
#ifndef GC_COMPILER_PARSER_H
#define GC_COMPILER_PARSER_H

#include "syntax.h"

void gc_parse(gc_source_text *source, gc_parsed *parsed);

#endif
