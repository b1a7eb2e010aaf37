/* Prints a compiled body to the log. */
#ifndef GC_COMPILER_LISTING_H
#define GC_COMPILER_LISTING_H

#include "body.h"

void gc_log_listing(const gc_body *body);

#endif
