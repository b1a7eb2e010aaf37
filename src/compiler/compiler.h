/* Compiles a loop body for the machine of ops/machine/instructions.h:
 *
 *     tokenizer, parser   the text becomes syntax, with its names resolved
 *     uses                each span is found to be read, an own element, a total or a scatter
 *     checker             C's rules give each statement a typed tree; `elements` reads the spans
 *     generator           a tree becomes instructions, which the `assembler` collects
 *
 * An error anywhere jumps back here. */
#ifndef GC_COMPILER_COMPILER_H
#define GC_COMPILER_COMPILER_H

#include "body.h"
#include <gpucoll/status.h>

/* Finds the shape of span number `span`, or returns false with an error. */
typedef bool gc_shape_finder(void *user, uint32_t span, const char *text, gc_words name,
                             gc_shape *shape, gc_message *error);

/* The caller frees `*body`. A failure's cause is in `error`. */
gpucoll_status gc_compile(const char *text, gc_shape_finder *find, void *user, gc_body **body,
                          gc_message *error);

#endif
