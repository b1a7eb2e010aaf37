/* The lines of text above an edge list, and the columns in which they put the two ids. */
#ifndef EXAMPLES_READERS_TITLES_H
#define EXAMPLES_READERS_TITLES_H

#include "input.h"

/* So much text before any edge is a graph of names, or no graph. */
enum { TITLE_LIMIT = 16 };

/* What a line says of the edges, if it is their header. */
typedef struct layout {
    size_t column[2];
    size_t width;   /* 0 if the line is no header */
    char separator; /* the line's own */
    bool is_named;  /* it names both columns */
    bool is_two_sided;
} layout;

/* Starts as all zeros. */
typedef struct titles {
    unsigned count;
    unsigned detached; /* so many of them are above a blank row */
    layout layouts[TITLE_LIMIT];
    uint64_t hashes[TITLE_LIMIT];
} titles;

/* Keeps and notes a line above the first edge. False if it is an edge, or one title too many. */
bool titles_take(titles *t, input *in, const char *line);
/* Files that were joined repeat their titles. */
bool titles_hold(const titles *t, const char *line);
/* The layout of the title that suits the first edge best. It fails if two such disagree. */
layout titles_choose(const titles *t, input *in, const char *edge);
/* Whether a line that starts like a comment is a header whose first column is named "#". */
bool is_numbered_header(const char *line);

#endif
