#include "hits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { AXES = 3, IDS = HIT_COLUMNS - AXES, MOST_CELLS = 256 };

static const char *const names[HIT_COLUMNS] = {"x", "y", "z", "volume_id", "layer_id", "module_id"};
/* Of each id in the packed module. */
static const unsigned id_bits[IDS] = {16, 16, 32};

/* Cuts the line into cells without their blanks and quotes, and returns how many. */
static size_t cut_cells(char *line, char separator, char *cells[MOST_CELLS]) {
    size_t count = 0;
    for (bool more = true; more && count < MOST_CELLS; line++) {
        char *start = line;
        for (bool quoted = false; *line && (quoted || *line != separator); line++)
            quoted ^= *line == '"';
        more = *line != '\0';
        *line = '\0';
        start += strspn(start, " \t\"");
        for (char *end = line; end > start && strchr(" \t\"", end[-1]);)
            *--end = '\0';
        cells[count++] = start;
    }
    return count;
}

/* Returns the first name that the cells lack, or NULL if they are a header. */
static const char *find_columns(char *const *cells, size_t count, size_t column[HIT_COLUMNS]) {
    for (size_t k = 0; k < HIT_COLUMNS; k++) {
        for (column[k] = 0; column[k] < count && strcasecmp(cells[column[k]], names[k]) != 0;)
            column[k]++;
        if (column[k] == count)
            return names[k];
    }
    return NULL;
}

/* A title fills few cells, where a header or a hit fills many. */
static bool is_title(char *const *cells, size_t count) {
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += *cells[i] != '\0';
    return filled <= AXES && !starts_like_number(cells[0], strlen(cells[0]));
}

/* A header's further rows give units or types. */
static bool holds_a_number(char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (starts_like_number(cells[i], strlen(cells[i])))
            return true;
    return false;
}

static bool take_coordinate(hit_reader *reader, char *cell, float *value) {
    char *mark = strpbrk(cell, ".,");
    if (mark) {
        /* Where semicolons or tabs part the cells, a comma may be the decimal mark. */
        if ((*mark == ',' && reader->separator == ',') || strpbrk(mark + 1, ".,") ||
            (reader->mark && *mark != reader->mark))
            return input_fail(reader->in,
                              "'%.40s' has a thousands separator, or not the file's decimal mark",
                              cell);
        reader->mark = *mark;
        reader->mark_is_sure |= !has_thousands(cell, strlen(cell));
        *mark = '.';
    }
    char *end;
    *value = strtof(cell, &end);
    return (end != cell && !*end && isfinite(*value)) ||
           input_fail(reader->in, "'%.40s' is not a finite coordinate", cell);
}

static bool take_hit(hit_reader *reader, char *const *cells, uint64_t *module,
                     hit_position *position) {
    float *const axes[AXES] = {&position->x, &position->y, &position->z};
    for (size_t k = 0; k < AXES; k++)
        if (!take_coordinate(reader, cells[reader->column[k]], axes[k]))
            return false;
    *module = 0;
    for (size_t k = 0; k < IDS; k++) {
        const char *cell = cells[reader->column[AXES + k]];
        uint64_t id;
        if (!input_number(reader->in, cell, strlen(cell), (UINT64_C(1) << id_bits[k]) - 1, &id))
            return false;
        *module = *module << id_bits[k] | id;
    }
    reader->hits++;
    reader->under_header = false;
    return true;
}

bool hit_next(hit_reader *reader, uint64_t *module, hit_position *position) {
    input *in = reader->in;
    while (input_row(in)) {
        const char first = in->text[strspn(in->text, " \t\",;")];
        if (first == '\0' || first == '#')
            continue;
        const char *mark = reader->separator ? &reader->separator : strpbrk(in->text, ",;\t");
        const char separator = (char)(mark ? *mark : ',');
        char *cells[MOST_CELLS];
        size_t column[HIT_COLUMNS];
        const size_t count = cut_cells(in->text, separator, cells);
        const char *missing = find_columns(cells, count, column);
        /* Files that were joined have a header each. */
        if (!missing) {
            reader->separator = separator;
            reader->width = count;
            reader->under_header = true;
            memcpy(reader->column, column, sizeof column);
        } else if (!reader->separator && !is_title(cells, count)) {
            return input_fail(in, "expected a header with a column named %s", missing);
        } else if (!reader->separator || (reader->under_header && !holds_a_number(cells, count))) {
            input_note_header(in);
        } else if (count != reader->width) {
            return input_fail(in, "%zu cells, but the header has %zu", count, reader->width);
        } else {
            return take_hit(reader, cells, module, position);
        }
    }
    if (reader->hits == 0)
        input_fail(in,
                   "no hit found under a header with x, y, z, volume_id, layer_id and module_id");
    if (reader->mark == ',' && !reader->mark_is_sure)
        input_fail(in, "every comma in a coordinate may be a thousands separator or a decimal "
                       "mark; write plain digits and decimal points");
    return false;
}
