#include "edges.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* So much text before any edge is a graph of names, or no graph. */
enum { TITLE_LIMIT = 16, CELL_LIMIT = 64 };

typedef struct cell {
    const char *text;
    size_t length;
} cell;

typedef struct row {
    cell cells[CELL_LIMIT];
    size_t count;
    char separator; /* ' ' stands for any run of blanks */
} row;

/* ---- lines into cells ---- */

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

static bool is_comment(const char *text) {
    return text[0] == '#' ? !is_spreadsheet_error(text + 1)
                          : text[0] == '%' || (text[0] == '/' && text[1] == '/');
}

/* Past the quoted text that starts here, in which a doubled quote stands for itself. */
static const char *skip_quoted(const char *text) {
    const char *end = text;
    for (const char *close; is_quote(*text) && *end == *text && (close = strchr(end + 1, *text));)
        end = close + 1;
    return end;
}

static cell trim(const char *text, const char *end) {
    for (;; text++, end--) {
        while (text < end && is_blank(*text))
            text++;
        while (text < end && is_blank(end[-1]))
            end--;
        if (end - text < 2 || !is_quote(*text) || end[-1] != *text)
            return (cell){text, (size_t)(end - text)};
    }
}

/* What follows the first value separates them all. Any other mark stays inside its cell, so that
 * "1,234;5" is an error and not an edge from 1 to 234. */
static char separator_of_values(const char *line) {
    line = skip_quoted(line + strspn(line, " \t"));
    while (*line && !is_blank(*line) && *line != ',' && *line != ';')
        line++;
    while (is_blank(*line))
        line++;
    return (char)(*line == ',' || *line == ';' ? *line : ' ');
}

/* Names may hold spaces. */
static char separator_of_names(const char *line) {
    const char *mark = strpbrk(line, ",;\t");
    return (char)(mark ? *mark : ' ');
}

static bool separates(char separator, char c) {
    return separator == ' ' ? is_blank(c) : c == separator;
}

static void split(const char *line, char separator, row *out) {
    out->separator = separator;
    for (out->count = 0; out->count < CELL_LIMIT; line++) {
        while (*line == ' ' || (*line == '\t' && separator != '\t'))
            line++;
        if (separator == ' ' && !*line)
            return;
        const char *start = line;
        line = skip_quoted(line);
        while (*line && !separates(separator, *line) && !(is_blank(*line) && is_comment(line + 1)))
            line++;
        out->cells[out->count++] = trim(start, line);
        if (!separates(separator, *line))
            return;
    }
}

static cell cell_at(const row *r, size_t column) {
    return column < r->count ? r->cells[column] : (cell){"", 0};
}

/* ---- what comes before the edges ---- */

/* Compares by letters and digits alone, in any case: "Source ID" is "sourceid". */
static bool is_named(cell c, const char *const *names) {
    char name[32];
    size_t length = 0;
    for (size_t i = 0; i < c.length && length + 1 < sizeof name; i++)
        if (!strchr(" _-.:", c.text[i]))
            name[length++] = c.text[i];
    name[length] = '\0';
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static size_t find_column(const row *header, const char *const *names) {
    size_t column = 0;
    while (column < header->count && !is_named(header->cells[column], names))
        column++;
    return column;
}

/* The ids are in the first two columns, unless the header names them or starts with the row numbers
 * that pandas and R write. */
static void choose_columns(edge_reader *reader, const char *line) {
    static const char *const sources[] = {"source", "sourceid", "src",        "from", "fromid",
                                          "id1",    "node1",    "fromnodeid", NULL};
    static const char *const targets[] = {"target",      "targetid", "dst",  "dest",
                                          "destination", "to",       "toid", "id2",
                                          "node2",       "tonodeid", NULL};
    static const char *const row_numbers[] = {"", "unnamed0", "index", "row", NULL};
    row header;
    split(line, separator_of_names(line), &header);
    size_t source = find_column(&header, sources), target = find_column(&header, targets);
    if (source == header.count || target == header.count) {
        source = header.count > 2 && is_named(header.cells[0], row_numbers) ? 1 : 0;
        target = source + 1;
    }
    reader->column[0] = source;
    reader->column[1] = target;
    reader->separator = (char)(source + target > 1 ? header.separator : 0);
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
static bool is_title(const edge_reader *reader, const char *line) {
    if (holds_an_id(line, separator_of_values(line)) || holds_an_id(line, separator_of_names(line)))
        return false;
    if (!reader->separator)
        return true;
    /* Under a header, an edge's first cells may be labels. */
    row r;
    split(line, reader->separator, &r);
    cell id = cell_at(&r, reader->column[0]);
    return !starts_like_number(id.text, id.length);
}

static void take_title(edge_reader *reader, const char *line) {
    input_note_header(reader->in);
    reader->titles++;
    snprintf(reader->header, sizeof reader->header, "%s", line);
    choose_columns(reader, line);
}

static void take_comment(edge_reader *reader, const char *text) {
    text += strspn(text, "% ");
    if (reader->edges > 0 || strncasecmp(text, "MatrixMarket", strlen("MatrixMarket")) != 0)
        return;
    reader->is_matrix = true;
    if (!strcasestr(text, "coordinate"))
        input_fail(reader->in, "only Matrix Market's coordinate format lists edges");
}

static void take_size(edge_reader *reader, const row *r) {
    for (size_t i = 0; i < 3; i++) {
        cell c = cell_at(r, i);
        if (parse_number(c.text, c.length, &reader->size[i]) != NUMBER_OK)
            input_fail(reader->in, "expected a Matrix Market size line: rows, columns and entries");
    }
    reader->has_size = true;
}

/* Some collections leave the banner out. A wrong guess shows, as the entries are counted. */
static bool is_named_matrix(const char *name) {
    const char *suffix = strcasestr(name, ".mtx");
    return suffix && (!suffix[4] || strcasecmp(suffix + 4, ".gz") == 0);
}

/* ---- edges ---- */

static bool take_edge(edge_reader *reader, const char *line, const row *r, uint64_t ends[2]) {
    input *in = reader->in;
    if (reader->edges == 0)
        reader->width = r->count;
    /* Tabs in a row may align the ids, but not if a value has gone missing as well. */
    bool has_gap = r->separator == ' ' && r->count < reader->width &&
                   (line[0] == '\t' || strncmp(line + strcspn(line, "\t"), "\t\t", 2) == 0);
    for (size_t i = 0; i < 2; i++) {
        cell id = cell_at(r, reader->separator ? reader->column[i] : i);
        if (id.length == 0 || has_gap)
            return input_fail(in, "expected two vertex ids, but found '%.60s'", line);
        if (!input_number(in, id.text, id.length, UINT64_MAX, &ends[i]))
            return false;
        if (reader->has_size && ends[i] > reader->size[i])
            return input_fail(in, "%" PRIu64 " is past the size line's %" PRIu64, ends[i],
                              reader->size[i]);
    }
    if (reader->has_size && reader->edges == reader->size[2])
        return input_fail(in, "more entries than the size line's %" PRIu64, reader->size[2]);
    reader->edges++;
    return true;
}

bool edge_next(edge_reader *reader, uint64_t ends[2]) {
    input *in = reader->in;
    for (const char *line; (line = input_line(in));) {
        const char *text = line + strspn(line, " \t\"'");
        if (is_comment(text)) {
            take_comment(reader, text);
            continue;
        }
        if (!text[strspn(text, " \t\"',;")] || strcmp(line, reader->header) == 0)
            continue;

        bool before_data = reader->edges == 0 && !reader->has_size;
        if (before_data && reader->titles < TITLE_LIMIT && is_title(reader, line)) {
            take_title(reader, line);
            continue;
        }
        row r;
        split(line, reader->separator ? reader->separator : separator_of_values(line), &r);
        if (before_data && (reader->is_matrix || is_named_matrix(in->name))) {
            take_size(reader, &r);
            continue;
        }
        return take_edge(reader, line, &r, ends);
    }
    if (reader->edges < reader->size[2])
        input_fail(in, "the file ends after %" PRIu64 " of the size line's %" PRIu64 " entries",
                   reader->edges, reader->size[2]);
    if (reader->edges == 0)
        input_fail(in, "no edge found; an edge is a line with two whole numbers");
    return false;
}
