#include "input.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Refuses a compressed file that zlib does not read, by the name of its format. */
static void refuse_other_compression(input *in) {
    static const struct {
        const char *start, *name;
    } formats[] = {{"BZh", "bzip2"}, {"\3757zX", "xz"}, {"(\265/\375", "zstd"}, {"PK\3\4", "zip"}};
    unsigned char start[4] = {0};
    for (int n = gzread(in->file, start, sizeof start); n > 0; n--)
        gzungetc(start[n - 1], in->file);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (memcmp(start, formats[i].start, strlen(formats[i].start)) == 0)
            input_fail(in, "the file is compressed with %s; unpack it, or use gzip",
                       formats[i].name);
}

input *input_open(const char *path) {
    bool piped = strcmp(path, "-") == 0;
    input *in = malloc(sizeof *in);
    if (!in || !(in->file = piped ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb")))
        err(1, "%s", path);
    gzbuffer(in->file, 1 << 16);
    in->name = piped ? "standard input" : path;
    in->line = 0;
    in->latest = '\n';
    in->problem[0] = '\0';
    refuse_other_compression(in);
    return in;
}

void input_close(input *in) {
    gzclose(in->file);
    free(in);
}

void input_finish(input *in) {
    if (in->problem[0])
        errx(1, "%s:%" PRIu64 ": %s", in->name, in->line ? in->line : 1, in->problem);
    input_close(in);
}

bool input_fail(input *in, const char *format, ...) {
    if (in->problem[0])
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(in->problem, sizeof in->problem, format, arguments);
    va_end(arguments);
    /* The message may quote the file, whose control codes must not reach a terminal. */
    for (char *c = in->problem; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    return false;
}

void input_note(const input *in, const char *note) {
    warnx("%s:%" PRIu64 ": %s", in->name, in->line, note);
}

void input_note_header(const input *in) {
    input_note(in, "read as a header or title");
}

static bool at_line_start(const input *in) {
    return in->latest == '\n' || in->latest == '\r';
}

/* Whether the rest of a UTF-8 byte-order mark comes next; if so, it is consumed. */
static bool skip_mark(gzFile file) {
    int second = gzgetc(file);
    if (second == 0xBB) {
        int third = gzgetc(file);
        if (third == 0xBF)
            return true;
        gzungetc(third, file);
    }
    gzungetc(second, file);
    return false;
}

static int end_of_file(input *in) {
    int code;
    gzerror(in->file, &code);
    if (code != Z_OK)
        input_fail(in, "%s",
                   code == Z_ERRNO ? strerror(errno) : "the gzip data is damaged or cut short");
    if (code != Z_OK || at_line_start(in))
        return EOF;
    return in->latest = '\n';
}

int input_byte(input *in) {
    if (in->problem[0])
        return EOF;
    int c = gzgetc(in->file);
    if (at_line_start(in)) {
        if (c == '\n' && in->latest == '\r')
            c = gzgetc(in->file);
        /* Not only on the first line: files that were joined keep their marks. */
        while (c == 0xEF && skip_mark(in->file))
            c = gzgetc(in->file);
        in->line += c != EOF;
    }
    if (c == EOF)
        return end_of_file(in);
    if (c == '\0') {
        input_fail(in, "a zero byte: the file is binary or UTF-16; save it as UTF-8 text");
        return EOF;
    }
    in->latest = c;
    return c == '\r' ? '\n' : c;
}

/* Reads the rest of the line into the text, after its first `length` bytes. */
static const char *append_line(input *in, size_t length) {
    for (int c; (c = input_byte(in)) != '\n'; in->text[length++] = (char)c) {
        if (c == EOF)
            return NULL;
        if (length == INPUT_LINE_LIMIT) {
            input_fail(in, "the line is longer than the limit of %d bytes", INPUT_LINE_LIMIT);
            return NULL;
        }
    }
    in->text[length] = '\0';
    return in->text;
}

const char *input_line(input *in) {
    return append_line(in, 0);
}

/* Where the quoted cell that starts at `at` ends, past its closing quote. It reads on through line
 * breaks, which become spaces. */
static char *end_of_quoted(input *in, char *at) {
    const uint64_t opened = in->line;
    for (at++; *at != '"' || at[1] == '"'; at += *at == '"' ? 2 : 1) {
        if (*at)
            continue;
        *at = ' ';
        const size_t length = (size_t)(at + 1 - in->text);
        if (length > INPUT_LINE_LIMIT || !append_line(in, length)) {
            input_fail(in, "the quote on line %" PRIu64 " is never closed", opened);
            return NULL;
        }
    }
    /* A stray quote must not swallow the rows up to the next quoted cell. */
    if (in->line != opened && !strchr(",;\t ", at[1]))
        input_fail(in, "the quote on line %" PRIu64 " is not closed at a cell's end", opened);
    return in->problem[0] ? NULL : at + 1;
}

const char *input_row(input *in) {
    const char *line = input_line(in);
    if (!line || !strchr(line, '"'))
        return line;
    bool starts_cell = true, spaces_part = true;
    char *at = in->text;
    while (at && *at) {
        const bool follows_blank = at == in->text || isblank((unsigned char)at[-1]);
        if (follows_blank && is_comment(at))
            break;
        const bool is_mark = strchr(",;\t", *at) != NULL;
        const bool is_quoted = starts_cell && *at == '"';
        spaces_part &= !is_mark;
        starts_cell = is_mark || (*at == ' ' && (starts_cell || spaces_part));
        at = is_quoted ? end_of_quoted(in, at) : at + 1;
    }
    return at ? in->text : NULL;
}

static const char *skip_digits(const char *text, const char *end) {
    while (text < end && *text >= '0' && *text <= '9')
        text++;
    return text;
}

/* The exponent from "e5" to "E+99" that fills the text, or else -1. */
static int parse_exponent(const char *text, const char *end) {
    if (*text != 'e' && *text != 'E')
        return -1;
    text += end - text > 1 && text[1] == '+' ? 2 : 1;
    if (text == end || end - text > 2 || skip_digits(text, end) != end)
        return -1;
    return (end - text == 2 ? (text[0] - '0') * 10 : 0) + end[-1] - '0';
}

static bool append_digit(uint64_t *value, char digit) {
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit - '0', value);
}

number_kind parse_number(const char *text, size_t length, uint64_t *value) {
    const char *end = text + length;
    text += length > 0 && *text == '+';
    const char *point = skip_digits(text, end);
    const char *fraction = point + (point < end && *point == '.');
    const char *rest = skip_digits(fraction, end);
    int exponent = rest < end ? parse_exponent(rest, end) : 0;
    /* "1.000" may be a thousand, and "1.23457e+11" has been rounded. */
    ptrdiff_t places = rest - fraction;
    if (text == point || exponent < 0 || (places == 3 && rest == end) ||
        (places > 0 && places < exponent))
        return NUMBER_MALFORMED;

    bool fits = true;
    for (*value = 0; text < point; text++)
        fits &= append_digit(value, *text);
    for (; exponent > 0; exponent--)
        fits &= append_digit(value, fraction < rest ? *fraction++ : '0');
    for (; fraction < rest; fraction++)
        if (*fraction != '0')
            return NUMBER_MALFORMED;
    return fits ? NUMBER_OK : NUMBER_TOO_LARGE;
}

bool has_thousands(const char *text, size_t length) {
    const char *end = text + length;
    text += length > 0 && (*text == '+' || *text == '-');
    const char *at = skip_digits(text, end);
    if (at == text || at - text > 3 || *text == '0' || at == end || !strchr(",. '", *at))
        return false;
    const char mark = *at;
    ptrdiff_t group = 0;
    for (; at < end && *at == mark; at += 1 + group) {
        const bool after_thousands = group == 3;
        group = skip_digits(at + 1, end) - (at + 1);
        if (group != 3 && (group != 2 || after_thousands || mark != ','))
            return false;
    }
    return group == 3 && (at == end || (strchr(".,", *at) && skip_digits(at + 1, end) == end));
}

bool input_number(input *in, const char *text, size_t length, uint64_t most, uint64_t *value) {
    number_kind kind = parse_number(text, length, value);
    if (kind == NUMBER_OK && *value <= most)
        return true;
    int shown = length < 40 ? (int)length : 40;
    const char *cut = length > 40 ? "..." : "";
    if (kind == NUMBER_MALFORMED)
        return input_fail(in, "'%.*s%s' is not a whole number of 0 or more, in plain digits%s",
                          shown, text, cut,
                          has_thousands(text, length) ? "; remove thousands separators" : "");
    return input_fail(in, "%.*s%s is above the limit of %" PRIu64, shown, text, cut, most);
}

bool starts_like_number(const char *text, size_t length) {
    size_t i = 0;
    while (i < length && strchr("+-.", text[i]))
        i++;
    return i < length && isdigit((unsigned char)text[i]);
}

bool is_spreadsheet_error(const char *text) {
    static const char *const errors[] = {"N/A",  "REF!",  "VALUE!", "DIV/0!",
                                         "NUM!", "NAME?", "NULL!",  "SPILL!"};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (strncmp(text, errors[i], strlen(errors[i])) == 0)
            return true;
    return false;
}

bool is_comment(const char *text) {
    return text[0] == '#' ? !is_spreadsheet_error(text + 1)
                          : text[0] == '%' || (text[0] == '/' && text[1] == '/');
}
