/* Edge lists: SNAP, KONECT, Matrix Market and CSV. docs/examples.md gives the rules. */
#ifndef EXAMPLES_READERS_EDGES_H
#define EXAMPLES_READERS_EDGES_H

#include "input.h"

/* Set `in`, and leave the rest zero. */
typedef struct edge_reader {
    input *in;
    uint64_t edges;
    size_t width;     /* the filled cells of the first edge */
    size_t column[2]; /* where a header puts the two ids */
    char separator;   /* that header's; 0 if no header has moved the ids */
    unsigned titles;  /* header and title lines so far */
    char header[256]; /* the last of them, which files that were joined repeat */
    bool is_matrix, has_size;
    uint64_t size[3]; /* a matrix's rows, columns and entries */
} edge_reader;

/* False at the end, and at a problem, which the input keeps. A file with no edge is a problem. */
bool edge_next(edge_reader *reader, uint64_t ends[2]);

#endif
