#include "edges.h"

#include <inttypes.h>
#include <string.h>

/* ---- what comes before the edges ---- */

static bool is_before_data(const edge_reader *reader) {
    return reader->edges == 0 && !reader->has_size;
}

static void take_comment(edge_reader *reader, const char *text) {
    const banner b = banner_of(text);
    if (b == BANNER_ONE_SIDED || b == BANNER_TWO_SIDED) {
        const bool is_two_sided = b == BANNER_TWO_SIDED;
        if (reader->edges > 0 && is_two_sided != reader->is_two_sided)
            input_fail(reader->in, "a bipartite graph is joined to one that is not");
        reader->has_banner = true;
        reader->is_two_sided |= is_two_sided;
    } else if (b == BANNER_COORDINATE && !is_before_data(reader)) {
        input_fail(reader->in, "a Matrix Market banner below the data; a file holds one matrix");
    } else if (b != BANNER_NONE && !reader->is_matrix) {
        if (b == BANNER_OTHER_MATRIX)
            input_fail(reader->in,
                       "only Matrix Market's coordinate format lists edges, not '%.60s'", text);
        reader->is_matrix = true;
    }
}

static void take_size(edge_reader *reader, const char *line) {
    row r;
    split(line, separator_of_values(line), &r);
    for (size_t i = 0; i < 3; i++)
        if (!is_whole(cell_at(&r, i), &reader->size[i]))
            input_fail(reader->in, "expected a Matrix Market size line: rows, columns and entries");
    reader->has_size = reader->has_banner = true;
    reader->is_two_sided |= reader->size[0] != reader->size[1];
}

/* ---- rows that only look like edges ---- */

/* Refuses a format that a name or shape suggests, unless the file says that it lists edges. */
static void refuse_guess(edge_reader *reader, const char *format) {
    if (format && !reader->has_banner && !reader->layout.is_named)
        input_fail(reader->in,
                   "the file looks like %s; convert it to an edge list, or if it is one, name its "
                   "columns in a header: source and target",
                   format);
}

/* "1 234", a tab and "5" would read as an edge from 1 to 234. */
static void refuse_spaced_thousands(edge_reader *reader, const char *line) {
    row r;
    split(line, '\t', &r);
    for (size_t i = 0; i < 2; i++) {
        const cell c = cell_at(&r, reader->layout.column[i]);
        uint64_t id;
        if (has_thousands(c.text, c.length))
            input_number(reader->in, c.text, c.length, UINT64_MAX, &id);
    }
}

static void check_row(edge_reader *reader, const char *line, const row *r) {
    const layout *l = &reader->layout;
    if (r->separator == ' ' && strchr(line, '\t') && strchr(line, ' '))
        refuse_spaced_thousands(reader, line);
    uint64_t extra;
    if (l->is_named && is_whole(cell_at(r, l->width), &extra))
        input_fail(reader->in,
                   "%zu cells, but the header has %zu; name every column, and remove thousands "
                   "separators",
                   r->count, l->width);
    /* Under a header, a row may leave its last cells out. A title's words are no such header. */
    if (l->separator != ' ' && r->count <= l->width && reader->shape.width <= l->width)
        return;
    refuse_guess(reader, format_of_row(&reader->shape, line, r));
    if (reader->edges == 0 && !l->is_named && cell_at(r, 2).length > 0)
        input_note(reader->in, "only two columns are read as ids; the others are ignored");
}

/* ---- edges ---- */

static void start_edges(edge_reader *reader, const char *line) {
    /* A matrix's entries are row, column and value under any title. */
    reader->layout = reader->has_size ? (layout){.column = {0, 1}}
                                      : titles_choose(&reader->titles, reader->in, line);
    reader->is_two_sided |= reader->layout.is_two_sided;
    refuse_guess(reader, format_of_name(reader->in->name));
    if (reader->is_two_sided)
        input_note(reader->in,
                   "the two sides are different vertices; 10^19 is added to the second's ids");
}

static bool take_ids(edge_reader *reader, const char *line, const row *r, uint64_t ends[2]) {
    input *in = reader->in;
    const uint64_t side_limits[2] = {SECOND_SIDE - 1, UINT64_MAX - SECOND_SIDE};
    /* Tabs in a row may align the ids, but not if a value has gone missing as well. */
    bool has_gap = r->separator == ' ' && r->count < reader->shape.width &&
                   (line[0] == '\t' || strncmp(line + strcspn(line, "\t"), "\t\t", 2) == 0);
    for (size_t i = 0; i < 2; i++) {
        cell id = cell_at(r, reader->layout.column[i]);
        if (id.length == 0 || has_gap)
            return input_fail(in, "expected two vertex ids, but found '%.60s'%s", line,
                              r->count == 1 ? "; METIS and adjacency lists are not read" : "");
        if (!input_number(in, id.text, id.length,
                          reader->is_two_sided ? side_limits[i] : UINT64_MAX, &ends[i]))
            return false;
        if (reader->has_size && ends[i] > reader->size[i])
            return input_fail(in, "%" PRIu64 " is past the size line's %" PRIu64, ends[i],
                              reader->size[i]);
    }
    return true;
}

static bool take_edge(edge_reader *reader, const char *line, uint64_t ends[2]) {
    input *in = reader->in;
    const layout *l = &reader->layout;
    if (reader->edges == 0)
        start_edges(reader, line);
    row r;
    const bool has_moved = l->column[0] + l->column[1] > 1;
    split(line, has_moved ? l->separator : separator_of_values(line), &r);
    if (!take_ids(reader, line, &r, ends))
        return false;
    if (!reader->has_banner)
        check_row(reader, line, &r);
    if (reader->has_size && reader->edges == reader->size[2])
        return input_fail(in, "more entries than the size line's %" PRIu64, reader->size[2]);
    shape_add(&reader->shape, line, &r, l->column[0], ends);
    ends[1] += reader->is_two_sided ? SECOND_SIDE : 0;
    reader->edges++;
    return !in->problem[0];
}

bool edge_next(edge_reader *reader, uint64_t ends[2]) {
    input *in = reader->in;
    for (const char *line; (line = input_row(in));) {
        const char *text = line + strspn(line, " \t\"'");
        if (is_comment(text) && !(is_before_data(reader) && is_numbered_header(line))) {
            take_comment(reader, text);
            continue;
        }
        if (!text[strspn(text, " \t\"',;")]) {
            reader->titles.detached = reader->titles.count;
            continue;
        }
        if (titles_hold(&reader->titles, line))
            continue;
        if (!is_before_data(reader))
            return take_edge(reader, line, ends);

        const char *format = format_of_line(text);
        if (format)
            return input_fail(in, "the file looks like %s; convert it to an edge list", format);
        if (titles_take(&reader->titles, in, line))
            continue;
        /* A matrix may lack its banner. A wrong guess shows, as the entries are counted. */
        if (!reader->is_matrix && !is_matrix_name(in->name))
            return take_edge(reader, line, ends);
        take_size(reader, line);
    }
    if (reader->edges < reader->size[2])
        input_fail(in, "the file ends after %" PRIu64 " of the size line's %" PRIu64 " entries",
                   reader->edges, reader->size[2]);
    if (reader->edges == 0)
        return input_fail(in, "no edge found; an edge is a line with two whole numbers");
    refuse_guess(reader, format_of_shape(&reader->shape));
    return false;
}
