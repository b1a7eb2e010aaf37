/* Text from a file or standard input, plain or gzipped, with any line ends. After the first failure
 * the input reads as ended and keeps its message, so a reader's caller checks once, at the end. */
#ifndef EXAMPLES_READERS_INPUT_H
#define EXAMPLES_READERS_INPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

enum { INPUT_LINE_LIMIT = 1 << 20 };

typedef struct input {
    gzFile file;
    const char *name;
    uint64_t line;     /* the number, from 1, of the line that the latest byte is on */
    int latest;        /* the latest byte as the file has it */
    char problem[320]; /* empty until a failure */
    char text[INPUT_LINE_LIMIT + 1];
} input;

/* `path` may be "-". Ends the program if the file cannot be opened. */
input *input_open(const char *path);
void input_close(input *in);
/* Closes the input, or ends the program with its problem, file and line. */
void input_finish(input *in);

/* The next byte, or EOF. Every line ends in one '\n', and byte-order marks are dropped. */
int input_byte(input *in);
/* The rest of the line without its end, valid until the next one is read, or NULL at EOF. */
const char *input_line(input *in);
/* A line of a table, which goes on through the line breaks in a quoted cell. */
const char *input_row(input *in);
/* Keeps the first problem, and returns false. */
bool input_fail(input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Says on standard error how this line was read. */
void input_note(const input *in, const char *note);
/* Notes that this line was passed over as a header or title. */
void input_note_header(const input *in);

typedef enum number_kind { NUMBER_OK, NUMBER_TOO_LARGE, NUMBER_MALFORMED } number_kind;

/* Reads a whole number, also as exporters write one: "+12", "12.0", "1.200e+01" or "1e+05". */
number_kind parse_number(const char *text, size_t length, uint64_t *value);
/* The same, with a failure that shows the text unless it is a number up to `most`. */
bool input_number(input *in, const char *text, size_t length, uint64_t most, uint64_t *value);
/* Whether the text is a number with marks between its thousands: "1,234", "1 234,5", "1'234" or
 * "1,23,456". */
bool has_thousands(const char *text, size_t length);
/* Whether the text starts as a number of any kind does, and so is no name. */
bool starts_like_number(const char *text, size_t length);
/* Whether the text after a '#' makes it "#N/A" or the like: a lost value, and no comment. */
bool is_spreadsheet_error(const char *text);
bool is_comment(const char *text);

#endif
