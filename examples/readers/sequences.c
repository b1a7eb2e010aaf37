#include "sequences.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_space(int c) {
    return c == ' ' || c == '\t' || c == '\n';
}

static bool starts_comment(int c) {
    return c == ';' || c == '#';
}

bool sequence_next(sequence_reader *reader) {
    input *in = reader->in;
    int c = reader->at_header ? '>' : input_byte(in);
    for (; is_space(c) || starts_comment(c); c = input_byte(in))
        if (starts_comment(c))
            input_line(in);
    if (c == EOF)
        return false;
    if (c != '>' && c != '@')
        return input_fail(in, "expected a record, which starts with '>' in FASTA and '@' in FASTQ");
    *reader = (sequence_reader){.in = in, .records = reader->records + 1, .mark = c};
    return input_line(in) != NULL;
}

/* Qualities may start with '@' and may be wrapped, so only their number tells where they end. */
static void skip_qualities(sequence_reader *reader) {
    uint64_t count = 0;
    input_line(reader->in);
    for (int c = '\n';
         c != EOF && count <= reader->length && (count < reader->length || c != '\n');) {
        c = input_byte(reader->in);
        count += c != EOF && !is_space(c);
    }
    if (count != reader->length)
        input_fail(reader->in, "read %" PRIu64 " has %" PRIu64 " bases, but %s qualities",
                   reader->records, reader->length,
                   count < reader->length ? "fewer" : "not as many");
}

static int base_of(int c) {
    switch (c) {
    case 'A':
    case 'a': return BASE_A;
    case 'C':
    case 'c': return BASE_C;
    case 'G':
    case 'g': return BASE_G;
    case 'T':
    case 't':
    case 'U':
    case 'u': return BASE_T;
    default: return isalpha(c) || c == '-' || c == '.' || c == '*' ? BASE_OTHER : BASE_END;
    }
}

int sequence_base(sequence_reader *reader) {
    input *in = reader->in;
    bool is_fastq = reader->mark == '@';
    for (int c; (c = input_byte(in)) != EOF;) {
        int base = base_of(c);
        if (base != BASE_END) {
            reader->mid_line = true;
            reader->length++;
            return base;
        }
        if (is_space(c)) {
            reader->mid_line &= c != '\n';
        } else if (!is_fastq && c == '>') {
            /* Also in mid-line, where joining files that lack a last line end puts it. */
            reader->at_header = true;
            return BASE_END;
        } else if (!reader->mid_line && is_fastq && c == '+') {
            skip_qualities(reader);
            return BASE_END;
        } else if (!reader->mid_line && !is_fastq && starts_comment(c)) {
            input_line(in);
        } else {
            input_fail(in, isprint(c) ? "'%c' is not a base" : "byte %d is not a base", c);
        }
    }
    if (is_fastq)
        input_fail(in, "read %" PRIu64 " ends before its '+' line", reader->records);
    return BASE_END;
}
