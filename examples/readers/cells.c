#include "cells.h"

#include "input.h"

#include <string.h>
#include <strings.h>

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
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

char separator_of_values(const char *line) {
    line = skip_quoted(line + strspn(line, " \t"));
    while (*line && !is_blank(*line) && *line != ',' && *line != ';')
        line++;
    while (is_blank(*line))
        line++;
    return (char)(*line == ',' || *line == ';' ? *line : ' ');
}

char separator_of_names(const char *line) {
    const char *mark = strpbrk(line, ",;\t");
    return (char)(mark ? *mark : ' ');
}

static bool separates(char separator, char c) {
    return separator == ' ' ? is_blank(c) : c == separator;
}

void split(const char *line, char separator, row *out) {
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

cell cell_at(const row *r, size_t column) {
    return column < r->count ? r->cells[column] : (cell){"", 0};
}

bool is_named(cell c, const char *const *names) {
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

bool is_whole(cell c, uint64_t *value) {
    return parse_number(c.text, c.length, value) == NUMBER_OK;
}
