#include "formats.h"

#include <err.h>
#include <regex.h>

/* ---- names and lines ---- */

/* A regular expression, in any case, that is compiled at its first use. */
typedef struct sign {
    const char *pattern, *format;
    bool is_compiled;
    regex_t compiled;
} sign;

static bool matches(sign *s, const char *text) {
    if (!s->is_compiled && regcomp(&s->compiled, s->pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
        errx(1, "cannot compile the pattern %s", s->pattern);
    s->is_compiled = true;
    return regexec(&s->compiled, text, 0, NULL, 0) == 0;
}

static const char *find_format(sign *signs, const char *text) {
    while (signs->pattern && !matches(signs, text))
        signs++;
    return signs->format;
}

/* A spreadsheet adds quotes and empty cells, and a web page no-break spaces. */
#define GAP "[ \t,;\"\xC2\xA0]"
#define WEIGHTS "(" GAP "+[a-z]*(weighted|positive|signed|dynamic))?" GAP "*$"
#define MATRIX "matrixmarket" GAP "+matrix" GAP "+"
#define FIELD "(" GAP "+(real|double|integer|complex|pattern)(" GAP "+[a-z-]+)?)?" GAP "*$"
#define SUFFIX(choices) "\\.(" choices ")(\\.gz)?$"

/* Some collections write Matrix Market's banner with one '%' or a blank. Then only its words tell
 * it from a remark. */
banner banner_of(const char *comment) {
    static sign signs[] = {
        [BANNER_ONE_SIDED] = {.pattern = "^%" GAP "*a?sym" WEIGHTS},
        [BANNER_TWO_SIDED] = {.pattern = "^%" GAP "*(bip" WEIGHTS "|kind: [a-z ]*bipartite)"},
        [BANNER_COORDINATE] = {.pattern =
                                   "^(%%" MATRIX "coordinate|%+ *" MATRIX "coordinate" FIELD ")"},
        [BANNER_OTHER_MATRIX] = {.pattern = "^(%%matrixmarket|%+ *" MATRIX "array" FIELD ")"},
    };
    for (banner b = BANNER_ONE_SIDED; comment[0] == '%' && b <= BANNER_OTHER_MATRIX; b++)
        if (matches(&signs[b], comment))
            return b;
    return BANNER_NONE;
}

bool is_matrix_name(const char *name) {
    static sign suffix = {.pattern = SUFFIX("mtx")};
    return matches(&suffix, name);
}

const char *format_of_name(const char *name) {
    static sign suffixes[] = {
        {SUFFIX("graph|metis|chaco"), .format = "METIS"},
        {SUFFIX("hgr"), .format = "hMETIS"},
        {SUFFIX("adj|adjlist"), .format = "an adjacency list"},
        {SUFFIX("tgf"), .format = "Trivial Graph Format"},
        {0},
    };
    return find_format(suffixes, name);
}

const char *format_of_line(const char *line) {
    static sign lines[] = {
        {"^p +(edges?|col|sp|max|min|asn|cnf) +[0-9]", .format = "DIMACS"},
        {"^\\*(network|vertices|arcs|edges)", .format = "Pajek"},
        {"^(graph *(\\[|$)|creator \")", .format = "GML"},
        {"^(strict +)?(di)?graph[^{]*\\{", .format = "Graphviz DOT"},
        {"^<(\\?xml|graphml|gexf)", .format = "XML"},
        {"^[[{] *([[{\"]|$)", .format = "JSON"},
        {"^dl( +nr? *=|$)", .format = "UCINET DL"},
        {"^nodedef>", .format = "GDF"},
        {"^node_coord_section", .format = "TSPLIB"},
        {"^((weighted)?adjacencygraph|[0-9]+ *:)", .format = "an adjacency list"},
        {0},
    };
    return find_format(lines, line);
}

/* ---- shapes ---- */

/* With fewer rows, a true edge list has another format's shape too often. */
enum { TELLING_ROWS = 3 };

static size_t count_tabs(const char *line) {
    size_t tabs = 0;
    for (; *line; line++)
        tabs += *line == '\t';
    return tabs;
}

static bool all_whole(const row *r) {
    uint64_t value;
    for (size_t i = 0; i < r->count; i++)
        if (!is_whole(r->cells[i], &value))
            return false;
    return true;
}

void shape_add(shape *s, const char *line, const row *r, size_t column, const uint64_t ends[2]) {
    uint64_t value;
    if (s->rows == 0)
        *s = (shape){.width = r->count,
                     .tabs = count_tabs(line),
                     .first = {ends[0], ends[1], is_whole(cell_at(r, 2), &value) ? value : 0},
                     .first_is_whole = all_whole(r),
                     .columns = r->count - column};
    for (size_t i = 0; i < 2 && s->rows > 0; i++)
        s->largest[i] = ends[i] > s->largest[i] ? ends[i] : s->largest[i];
    if (s->rows < s->columns)
        s->has_diagonal |= !is_whole(cell_at(r, column + s->rows), &value) || value != 0;
    for (size_t i = column; i < r->count && !s->has_non_bit; i++)
        s->has_non_bit = !is_whole(r->cells[i], &value) || value > 1;
    s->rows++;
}

const char *format_of_row(const shape *s, const char *line, const row *r) {
    /* Between tabs, an empty cell shows only in their number. */
    const bool is_ragged = r->count != s->width && (s->tabs == 0 || count_tabs(line) != s->tabs);
    return s->first_is_whole && is_ragged && all_whole(r)
               ? "METIS or an adjacency list (its rows differ in length)"
               : NULL;
}

const char *format_of_shape(const shape *s) {
    const bool is_square =
        s->rows == s->columns || (s->width == CELL_LIMIT && s->rows > s->columns);
    if (s->rows >= TELLING_ROWS && s->columns > 2 &&
        (!s->has_non_bit || (is_square && !s->has_diagonal)))
        return "an adjacency matrix";

    const uint64_t *first = s->first, later = s->rows - 1;
    if (later < TELLING_ROWS || s->largest[0] > first[0])
        return NULL;
    if (s->width == 3 && first[2] == later && s->largest[1] <= first[1])
        return "Matrix Market without its banner (its first row counts the others)";
    /* A row for each edge, or one for each vertex with all its neighbours. */
    const bool counts_edges = s->width == 2 && first[1] == later;
    const bool counts_vertices = first[0] == later && 2 * first[1] == later * s->width;
    return (counts_edges || counts_vertices) && s->largest[1] <= first[0]
               ? "METIS or a list under its counts (its first row counts the others)"
               : NULL;
}
