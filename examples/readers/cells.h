/* Cuts a line of an edge list into cells, which point into it. */
#ifndef EXAMPLES_READERS_CELLS_H
#define EXAMPLES_READERS_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CELL_LIMIT = 64 };

typedef struct cell {
    const char *text;
    size_t length;
} cell;

typedef struct row {
    cell cells[CELL_LIMIT];
    size_t count;
    char separator; /* ' ' stands for any run of blanks */
} row;

/* What follows the first value separates them all. Any other mark stays inside its cell, so that
 * "1,234;5" is an error and not an edge from 1 to 234. */
char separator_of_values(const char *line);
/* Names may hold spaces. */
char separator_of_names(const char *line);
/* The first cells, without their blanks and quotes, up to any comment. */
void split(const char *line, char separator, row *out);
/* An empty cell past the row's end. */
cell cell_at(const row *r, size_t column);

/* Compares with a list that ends in NULL, by letters and digits alone and in any case: "Source ID"
 * is "sourceid". */
bool is_named(cell c, const char *const *names);
bool is_whole(cell c, uint64_t *value);

#endif
