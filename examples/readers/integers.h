/* Lists of integers, on one line of any length or on many. docs/examples.md gives the rules. */
#ifndef EXAMPLES_READERS_INTEGERS_H
#define EXAMPLES_READERS_INTEGERS_H

#include "input.h"

#define INTEGER_LIMIT UINT32_MAX

/* Set `in`, and leave the rest zero. */
typedef struct integer_reader {
    input *in;
    uint64_t count;
    unsigned titles; /* header and title lines so far */
} integer_reader;

/* False at the end, and at a problem, which the input keeps. An empty file is an empty list. */
bool integer_next(integer_reader *reader, uint64_t *value);

#endif
