#include "tokenizer.h"

#include "ops/array.h"
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

/* <ctype.h> follows the program's locale, and a body does not. */
static bool is_among(char c, const char *set) {
    return c && strchr(set, c);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_in_name(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static uint32_t skip_blanks(gc_source_text *source, uint32_t at) {
    const char *text = source->text;
    at += at == 0 && strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (;;) {
        at += (uint32_t)strspn(text + at, " \t\n\r\v\f");
        if (text[at] != '/' || !is_among(text[at + 1], "/*")) {
            return at;
        }
        if (text[at + 1] == '/') {
            at += (uint32_t)strcspn(text + at, "\r\n");
            continue;
        }
        const char *end = strstr(text + at + 2, "*/");
        if (!end) {
            GC_REJECT(source, at, "this comment never ends");
        }
        at = (uint32_t)(end + 2 - text);
    }
}

/* As in C, a number takes in all that could be part of one, and is judged afterwards. */
static uint32_t number_length(const char *first) {
    const char *c = first + 1;
    while (is_in_name(*c) || *c == '.' || (is_among(*c, "+-") && is_among(c[-1], "eEpP"))) {
        c++;
    }
    return (uint32_t)(c - first);
}

static _Noreturn void reject_number(gc_source_text *source, const gc_token *token,
                                    const char *cause) {
    GC_REJECT(source, token->words.first, "`%.*s` %s", GC_WORDS(source->text, token->words), cause);
}

static void read_float(gc_source_text *source, gc_token *token) {
    const char *first = source->text + token->words.first;
    const char *last = first + token->words.length - 1;
    const bool is_single = is_among(*last, "fF");
    /* The C library hands out its built-in locale, so this cannot fail. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;
    const double number = is_single ? strtof_l(first, &end, plain) : strtod_l(first, &end, plain);
    freelocale(plain);
    if (end != last + !is_single) {
        reject_number(source, token,
                      end == last && is_among(*last, "lL") ? "is a long double, which a body lacks"
                                                           : "is no number");
    }
    if (isinf(number)) {
        reject_number(source, token, "is too large for its type");
    }
    token->type = is_single ? GPUCOLL_F32 : GPUCOLL_F64;
    token->value = is_single ? gc_of_f32((float)number) : gc_of_f64(number);
}

/* It gets the first type that its suffix allows and that holds it. */
static void read_integer(gc_source_text *source, gc_token *token) {
    const char *first = source->text + token->words.first;
    const bool is_binary = *first == '0' && is_among(first[1], "bB") && is_digit(first[2]);
    char *end = NULL;
    errno = 0;
    token->value = is_binary ? strtoull(first + 2, &end, 2) : strtoull(first, &end, 0);
    bool is_unsigned = false;
    bool is_long = false;
    for (; end < first + token->words.length; end++) {
        if (!is_unsigned && is_among(*end, "uU")) {
            is_unsigned = true;
        } else if (!is_long && is_among(*end, "lL")) {
            is_long = true;
            end += end[1] == end[0];
        } else {
            reject_number(source, token, "is no number");
        }
    }
    static const gpucoll_type types[] = {GPUCOLL_I32, GPUCOLL_U32, GPUCOLL_I64, GPUCOLL_U64};
    for (int k = 2 * is_long; k < 4 && errno != ERANGE; k++) {
        const bool is_allowed =
            gc_is_signed(types[k]) ? !is_unsigned : is_unsigned || *first == '0';
        if (is_allowed && token->value <= gc_largest_number(types[k])) {
            token->type = types[k];
            return;
        }
    }
    reject_number(source, token, "is too large for its type");
}

static void read_number(gc_source_text *source, gc_token *token) {
    const char *first = source->text + token->words.first;
    token->words.length = number_length(first);
    const bool is_hex = *first == '0' && is_among(first[1], "xX");
    const bool is_float = strcspn(first, is_hex ? "pP" : ".eE") < token->words.length;
    is_float ? read_float(source, token) : read_integer(source, token);
}

/* Reads up to `most` digits. */
static const char *read_digits(const char *c, unsigned base, int most, uint64_t *value) {
    for (*value = 0; most && is_in_name(*c); most--, c++) {
        const unsigned digit = is_digit(*c) ? (unsigned)*c - '0' : ((unsigned)*c | 0x20) - 'a' + 10;
        if (digit >= base) {
            break;
        }
        *value = *value * base + digit;
    }
    return c;
}

static void read_character(gc_source_text *source, gc_token *token) {
    static const char escapes[] = "abfnrtv\\'\"?";
    static const char meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *first = source->text + token->words.first;
    const char *end = first + 1;
    token->value = UINT64_MAX;
    if (*end != '\\') {
        token->value = *end && !is_among(*end, "'\n") ? (uint8_t)*end++ : UINT64_MAX;
    } else if (is_among(end[1], escapes)) {
        token->value = (uint8_t)meanings[strchr(escapes, end[1]) - escapes];
        end += 2;
    } else if (end[1] == 'x' && is_in_name(end[2])) {
        end = read_digits(end + 2, 16, 2, &token->value);
    } else if (is_digit(end[1])) {
        end = read_digits(end + 1, 8, 3, &token->value);
    }
    /* Above 127, C's value depends on the platform. */
    if (*end != '\'' || token->value > INT8_MAX) {
        GC_REJECT(source, token->words.first, "quotes must hold one ASCII character, as in 'a'");
    }
    token->words.length = (uint32_t)(end + 1 - first);
    token->type = GPUCOLL_I32;
}

static uint32_t sign_length(const char *c) {
    const bool doubles = c[1] == c[0] && is_among(*c, "<>&|+-");
    if (doubles) {
        return 2 + (is_among(*c, "<>") && c[2] == '=');
    }
    return 1 + (c[1] == '=' && is_among(*c, "+-*/%&|^<>=!"));
}

gc_token gc_read_token(gc_source_text *source, uint32_t at) {
    at = skip_blanks(source, at);
    const char *c = source->text + at;
    gc_token token = {.kind = GC_TOKEN_LITERAL, .words.first = at};
    if (!*c) {
        token.kind = GC_TOKEN_END;
    } else if (is_digit(*c) || (*c == '.' && is_digit(c[1]))) {
        read_number(source, &token);
    } else if (*c == '\'') {
        read_character(source, &token);
    } else if (is_in_name(*c)) {
        token.kind = GC_TOKEN_NAME;
        while (is_in_name(c[token.words.length])) {
            token.words.length++;
        }
    } else if (*c > ' ' && *c < 0x7F) {
        token.kind = GC_TOKEN_SIGN;
        token.words.length = sign_length(c);
    } else {
        GC_REJECT(source, at, "the byte 0x%02X is not printable ASCII, and belongs in a comment",
                  (uint8_t)*c);
    }
    return token;
}
