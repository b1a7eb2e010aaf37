/* Reads an element of any span. An iterator's steps become part of the body. */
#ifndef GC_COMPILER_ELEMENTS_H
#define GC_COMPILER_ELEMENTS_H

#include "body.h"
#include "tree.h"

/* `index` is NULL for a name alone. The span's source is `port`. */
const gc_node *gc_element_of(gc_forest *f, gc_named_span *span, uint32_t port,
                             const gc_node *index);

#endif
