#include "integers.h"

#include <string.h>

enum { WORD_LIMIT = 64, TITLE_LIMIT = 16 };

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

bool integer_next(integer_reader *reader, uint64_t *value) {
    input *in = reader->in;
    for (int c; (c = input_byte(in)) != EOF;) {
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
        return input_number(in, word, length, INTEGER_LIMIT, value);
    }
    if (reader->count == 0 && reader->titles > 1)
        input_fail(in, "the file holds text, but no integer");
    return false;
}
