#include "integers.h"

#include <string.h>

enum { WORD_LIMIT = 64, TITLE_LIMIT = 16 };

#define ONE_OR_SEVERAL                                                                             \
    "may be one number or several; remove thousands separators and decimal commas, or put "        \
    "semicolons between all values"

static const char separators[] = ",; \t\n\"'[]{}";

static bool is_separator(int c) {
    return (c < '0' || c > '9') && strchr(separators, c);
}

/* Whether a line that began with a word is damaged data: a number follows that word, or a later
 * comma or the like. "Rows of 2024" is a title. */
static bool holds_a_value(const char *rest) {
    for (; *rest; rest += strcspn(rest, ",;\t")) {
        rest += strspn(rest, separators);
        uint64_t value;
        if (parse_number(rest, strcspn(rest, separators), &value) != NUMBER_MALFORMED)
            return true;
    }
    return false;
}

/* ---- numbers that the separators would cut up ---- */

static bool is_among(char c, const char *set) {
    return c && strchr(set, c);
}

static void judge_groups(integer_reader *reader) {
    const digit_groups *g = &reader->groups;
    if (g->count < 2)
        return;
    const bool is_grouped = g->length < sizeof g->text && has_thousands(g->text, g->length);
    const bool has_decimal_comma = g->length < sizeof g->text && g->count == 2 && g->mark == ',';
    const bool fills_cell = is_among(g->before, "\"';\t") || is_among(g->after, "\"';\t");
    const bool is_padded = strstr(g->text, (char[]){g->mark, '0', '\0'});
    if ((fills_cell && has_decimal_comma) ||
        (is_grouped && (fills_cell || is_padded || g->mark == '\'')))
        input_fail(reader->in, "'%s' " ONE_OR_SEVERAL, g->text);
    /* 100,200,300 is far more often three values than one. */
    if (!is_grouped || is_among(g->before, "[{"))
        reader->is_list = true;
    else if (!reader->doubtful[0] && (g->count == 2 || g->text[3] != g->mark))
        memcpy(reader->doubtful, g->text, sizeof g->text);
}

/* `before` is the last byte passed since the one that ended the previous value, or 0 for none. */
static void add_group(integer_reader *reader, char before, const char *word, size_t length,
                      char after) {
    digit_groups *g = &reader->groups;
    /* A comma binds more tightly than a space: 5 1,234. */
    if (!before && is_among(g->after, after == ',' ? ",'" : ", '") &&
        (g->count == 1 || g->after == g->mark)) {
        g->mark = g->after;
        if (++g->length < sizeof g->text)
            g->text[g->length - 1] = g->mark;
    } else {
        judge_groups(reader);
        *g = (digit_groups){.before = (char)(before ? before : g->after)};
    }
    if (g->length + length < sizeof g->text)
        memcpy(g->text + g->length, word, length);
    g->length += length;
    g->count++;
    g->after = after;
}

/* ---- values ---- */

bool integer_next(integer_reader *reader, uint64_t *value) {
    input *in = reader->in;
    char before = 0;
    for (int c; (c = input_byte(in)) != EOF; before = (char)c) {
        /* Before the next line starts, so that a problem names this one. */
        if (c == '\n' || c == '#')
            judge_groups(reader);
        if (is_separator(c))
            continue;
        if (c == '#') {
            const char *rest = input_line(in);
            if (rest && is_spreadsheet_error(rest))
                return input_fail(in, "'#%.20s' is a spreadsheet's error, not a number", rest);
            continue;
        }
        char word[WORD_LIMIT];
        size_t length = 0;
        for (; c != EOF && !is_separator(c); c = input_byte(in)) {
            if (length == WORD_LIMIT)
                return input_fail(in, "'%.20s...' is longer than the limit of %d bytes for a value",
                                  word, WORD_LIMIT);
            word[length++] = (char)c;
        }
        if (c == EOF)
            return false;

        if (reader->count == 0 && reader->titles < TITLE_LIMIT &&
            !starts_like_number(word, length)) {
            const char *rest = c == '\n' ? "" : input_line(in);
            if (rest && !holds_a_value(rest)) {
                input_note_header(in);
                reader->titles++;
                continue;
            }
        }
        reader->count++;
        add_group(reader, before, word, length, (char)c);
        if (c == '\n')
            judge_groups(reader);
        return input_number(in, word, length, INTEGER_LIMIT, value) && !in->problem[0];
    }
    if (reader->count == 0 && reader->titles > 1)
        input_fail(in, "the file holds text, but no integer");
    /* As a whole file, 1,234 is two values. */
    if (reader->doubtful[0] && !reader->is_list && reader->groups.count < reader->count)
        input_fail(in, "'%s' " ONE_OR_SEVERAL, reader->doubtful);
    return false;
}
