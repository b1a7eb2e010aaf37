/* Tells graph formats apart: by a file's name, by one of its lines, or by the shape of its rows. */
#ifndef EXAMPLES_READERS_FORMATS_H
#define EXAMPLES_READERS_FORMATS_H

#include "cells.h"

typedef enum banner {
    BANNER_NONE,
    BANNER_ONE_SIDED,  /* KONECT's "sym" and "asym" */
    BANNER_TWO_SIDED,  /* KONECT's "bip", and SuiteSparse's "kind: bipartite graph" */
    BANNER_COORDINATE, /* Matrix Market's list of entries */
    BANNER_OTHER_MATRIX,
} banner;

/* What a comment declares the file to be. */
banner banner_of(const char *comment);
bool is_matrix_name(const char *name);

/* What has been seen of some rows that claim to be edges. Starts as all zeros. */
typedef struct shape {
    uint64_t rows;
    size_t width, tabs;  /* of the first row */
    uint64_t first[3];   /* its numbers */
    bool first_is_whole; /* it holds nothing but whole numbers */
    uint64_t largest[2]; /* of the later rows' ids */
    size_t columns;      /* of the first row, from its first id on */
    bool has_diagonal;   /* row i has something other than 0 in column i */
    bool has_non_bit;    /* a cell is neither 0 nor 1 */
} shape;

/* `column` is that of the first id. */
void shape_add(shape *s, const char *line, const row *r, size_t column, const uint64_t ends[2]);

/* Each of these names a format that is no edge list, or returns NULL. */
const char *format_of_name(const char *name);
const char *format_of_line(const char *line);
/* Of a row that is yet to be added. */
const char *format_of_row(const shape *s, const char *line, const row *r);
/* Of all rows, once the last has been added. */
const char *format_of_shape(const shape *s);

#endif
