#include "titles.h"

#include "cells.h"

#include <string.h>

static const char *const sources[] = {"source", "sourceid", "src",        "from", "fromid",
                                      "id1",    "node1",    "fromnodeid", NULL};
static const char *const targets[] = {"target",      "targetid", "dst",  "dest",
                                      "destination", "to",       "toid", "id2",
                                      "node2",       "tonodeid", NULL};
/* Tables of ratings, purchases and credits number their people and their things apart. */
static const char *const people[] = {"user",     "userid", "customer", "customerid", "author",
                                     "authorid", "actor",  "actorid",  NULL};
static const char *const things[] = {"item",  "itemid",  "movie", "movieid", "product", "productid",
                                     "paper", "paperid", "book",  "bookid",  NULL};
static const char *const row_numbers[] = {"", "#", "unnamed0", "index", "row", NULL};

static bool find_columns(const row *header, const char *const *first, const char *const *second,
                         size_t column[2]) {
    for (size_t i = 0; i < 2; i++) {
        for (column[i] = 0; !is_named(cell_at(header, column[i]), i ? second : first); column[i]++)
            if (column[i] == header->count)
                return false;
    }
    return true;
}

/* The ids are in the first two columns, unless the header names them or starts with the row numbers
 * that pandas and R write. */
static layout layout_of(const char *line) {
    row header;
    split(line, separator_of_names(line), &header);
    layout l = {.width = header.count, .separator = header.separator};
    l.is_named = find_columns(&header, sources, targets, l.column);
    if (!l.is_named)
        l.is_named = l.is_two_sided = find_columns(&header, people, things, l.column);
    if (!l.is_named) {
        l.column[0] = header.count > 2 && is_named(header.cells[0], row_numbers) ? 1 : 0;
        l.column[1] = l.column[0] + 1;
    }
    /* A row of units, such as ",,kg" or "-,-,kg", has no name above an id. */
    static const char *const blank[] = {"", NULL};
    if (is_named(cell_at(&header, l.column[0]), blank) ||
        is_named(cell_at(&header, l.column[1]), blank))
        l.width = 0;
    return l;
}

/* How well a title suits an edge as its header; 0 for not at all. Names count most, then as many
 * cells as the edge has, and then no blank row below it. */
static unsigned merit(const titles *t, unsigned index, const char *edge) {
    const layout *l = &t->layouts[index];
    row r;
    split(edge, l->separator, &r);
    const bool fits = r.count == l->width;
    /* "Links from pages to pages" names no column. */
    const bool is_prose = l->separator == ' ' && !fits && l->column[0] + l->column[1] > 1;
    if (l->width == 0 || is_prose)
        return 0;
    return 1 + 4 * l->is_named + 2 * fits + (index >= t->detached);
}

static layout best_layout(const titles *t, const char *edge, bool *is_disputed) {
    layout best = {.column = {0, 1}};
    unsigned most = 0;
    *is_disputed = false;
    for (unsigned i = 0; i < t->count; i++) {
        const unsigned m = merit(t, i, edge);
        if (m > most) {
            most = m;
            best = t->layouts[i];
            *is_disputed = false;
        } else if (m == most && m > 0) {
            *is_disputed |= memcmp(best.column, t->layouts[i].column, sizeof best.column) != 0;
        }
    }
    return best;
}

/* R's write.table gives each row a quoted name, and the header no cell above them. */
static bool has_unnamed_labels(const layout *l, const char *edge) {
    row r;
    split(edge, l->separator, &r);
    return r.count == l->width + 1 && edge[0] == '"' && r.cells[1].text[-1] != '"';
}

layout titles_choose(const titles *t, input *in, const char *edge) {
    bool is_disputed;
    layout l = best_layout(t, edge, &is_disputed);
    if (is_disputed)
        input_fail(in,
                   "the header rows above disagree on the columns of the ids; keep one of them");
    if (l.width > 0 && has_unnamed_labels(&l, edge)) {
        l.column[0]++;
        l.column[1]++;
        l.width++;
    }
    return l;
}

static bool holds_an_id(const char *line, char separator) {
    row r;
    split(line, separator, &r);
    cell first = cell_at(&r, 0), second = cell_at(&r, 1);
    uint64_t id;
    size_t sign = second.length > 0 && second.text[0] == '-';
    return starts_like_number(first.text, first.length) ||
           parse_number(second.text + sign, second.length - sign, &id) != NUMBER_MALFORMED;
}

/* A line with a number where an id belongs is an edge, if only a damaged one, and never a title. */
static bool is_title(const titles *t, const char *line) {
    if (holds_an_id(line, separator_of_values(line)) || holds_an_id(line, separator_of_names(line)))
        return false;
    /* Under a header, an edge's first cells may be labels. */
    bool is_disputed;
    const layout l = best_layout(t, line, &is_disputed);
    if (l.width == 0)
        return true;
    row r;
    split(line, l.separator, &r);
    const cell id = cell_at(&r, l.column[0]);
    return !starts_like_number(id.text, id.length);
}

static uint64_t hash_of(const char *line) {
    uint64_t hash = 0xCBF29CE484222325u; /* FNV-1a */
    for (; *line; line++)
        hash = (hash ^ (unsigned char)*line) * 0x100000001B3u;
    return hash;
}

bool titles_take(titles *t, input *in, const char *line) {
    if (t->count == TITLE_LIMIT || !is_title(t, line))
        return false;
    input_note_header(in);
    t->layouts[t->count] = layout_of(line);
    t->hashes[t->count++] = hash_of(line);
    return true;
}

bool titles_hold(const titles *t, const char *line) {
    const uint64_t hash = t->count ? hash_of(line) : 0;
    for (unsigned i = 0; i < t->count; i++)
        if (t->hashes[i] == hash)
            return true;
    return false;
}

bool is_numbered_header(const char *line) {
    const char *text = line + (line[0] == '"');
    return text[0] == '#' && text[1] && strchr(",;\"", text[1]) && layout_of(line).is_named;
}
