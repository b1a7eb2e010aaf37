/* Edge lists: SNAP, KONECT, Matrix Market and CSV. docs/examples.md gives the rules. */
#ifndef EXAMPLES_READERS_EDGES_H
#define EXAMPLES_READERS_EDGES_H

#include "formats.h"
#include "input.h"
#include "titles.h"

/* Where each side of a graph numbers its own vertices, this is added to the second side's ids. */
#define SECOND_SIDE UINT64_C(10000000000000000000)

/* Set `in`, and leave the rest zero. */
typedef struct edge_reader {
    input *in;
    uint64_t edges;
    titles titles;
    layout layout; /* chosen at the first edge */
    shape shape;
    bool has_banner; /* a comment or a size line says that the rows are edges */
    bool is_matrix, is_two_sided, has_size;
    uint64_t size[3]; /* a matrix's rows, columns and entries */
} edge_reader;

/* False at the end, and at a problem, which the input keeps. A file with no edge is a problem, and
 * so is another format, which may show only at the end. */
bool edge_next(edge_reader *reader, uint64_t ends[2]);

#endif
