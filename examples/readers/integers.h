/* Lists of integers, on one line of any length or on many. docs/examples.md gives the rules. */
#ifndef EXAMPLES_READERS_INTEGERS_H
#define EXAMPLES_READERS_INTEGERS_H

#include "input.h"

#define INTEGER_LIMIT UINT32_MAX

/* Neighbouring values with one and the same mark between them, which may be one number: 1,234. */
typedef struct digit_groups {
    char text[32];
    size_t length; /* may pass the room in `text` */
    size_t count;
    char mark;
    char before, after; /* the bytes around them */
} digit_groups;

/* Set `in`, and leave the rest zero. */
typedef struct integer_reader {
    input *in;
    uint64_t count;
    unsigned titles;     /* header and title lines so far */
    digit_groups groups; /* the latest */
    bool is_list;        /* some groups could not be one number */
    char doubtful[32];   /* the first groups that could */
} integer_reader;

/* False at the end, and at a problem, which the input keeps. An empty file is an empty list. */
bool integer_next(integer_reader *reader, uint64_t *value);

#endif
