#include "parser.h"

#include "tokenizer.h"

typedef struct parser {
    gc_source_text *source;
    gc_parsed *parsed;
    gc_token token; /* the next one */
    int nesting;
    int operators;
    int locals;
    int scope; /* the first local of the innermost block */
    gc_syntax *local[GC_MAX_LOCALS];
} parser;

enum { OR_PRECEDENCE = 1, AND_PRECEDENCE = 2, NO_TYPE = GC_TYPE_CODES };

#define REJECT(p, words, ...) GC_REJECT((p)->source, (words).first, __VA_ARGS__)
#define WORDS(p, words) GC_WORDS((p)->source->text, words)

static gc_words advance(parser *p) {
    const gc_words passed = p->token.words;
    p->token = gc_read_token(p->source, passed.first + passed.length);
    return passed;
}

static bool is_at(const parser *p, const char *spelling) {
    return gc_spells(p->source->text, p->token.words, spelling);
}

static bool is_at_any(const parser *p, const char *const *spellings) {
    while (*spellings && !is_at(p, *spellings)) {
        spellings++;
    }
    return *spellings;
}

static bool accept(parser *p, const char *spelling) {
    return is_at(p, spelling) && (advance(p), true);
}

static gc_operator operator_spelled(const parser *p, gc_words words) {
    gc_operator op = 0;
    while (op < GC_OPERATOR_COUNT &&
           !(words.length && gc_spells(p->source->text, words, gc_operators[op].spelling))) {
        op++;
    }
    return op;
}

/* The operator of a compound assignment such as +=, or GC_OPERATOR_COUNT. */
static gc_operator compound_operator(const parser *p) {
    const gc_words sign = p->token.words;
    if (p->token.kind != GC_TOKEN_SIGN || p->source->text[sign.first + sign.length - 1] != '=') {
        return GC_OPERATOR_COUNT;
    }
    const gc_operator op = operator_spelled(p, (gc_words){sign.first, sign.length - 1});
    return op < GC_OPERATOR_COUNT && gc_operators[op].form != GC_FORM_TEST ? op : GC_OPERATOR_COUNT;
}

/* Why the next token, which is good C, has no place in a body; or NULL. */
static const char *missing_feature(const parser *p) {
    static const char *const loops[] = {"for", "while", "do", "goto", NULL};
    static const char *const jumps[] = {"break", "continue", "return", "switch", "case", NULL};
    static const char *const types[] = {"long",   "short",  "char",   "signed", "size_t", "void",
                                        "struct", "static", "sizeof", "const",  NULL};
    if (p->token.kind == GC_TOKEN_SIGN) {
        return is_at(p, "++") || is_at(p, "--") ? "write `+= 1` or `-= 1`"
               : is_at(p, ".")                  ? "bind each member of a struct by its own name"
                                                : NULL;
    }
    return is_at_any(p, loops)   ? "it has no loops of its own"
           : is_at_any(p, jumps) ? "use `if` and `else`"
           : is_at_any(p, types)
               ? "its types are bool, int, unsigned, float, double, int8_t to uint64_t, and auto"
               : NULL;
}

static _Noreturn void reject_token(parser *p, const char *wanted) {
    const gc_words words = p->token.words;
    if (p->token.kind == GC_TOKEN_END) {
        REJECT(p, words, "expected %s, but the body ends", wanted);
    }
    const char *advice = missing_feature(p);
    if (advice) {
        REJECT(p, words, "a body cannot hold `%.*s`: %s", WORDS(p, words), advice);
    }
    REJECT(p, words, "expected %s, but found `%.*s`", wanted, WORDS(p, words));
}

/* After an expression. */
static void expect(parser *p, const char *sign) {
    if (is_at(p, "=") || compound_operator(p) < GC_OPERATOR_COUNT) {
        REJECT(p, p->token.words, "an assignment cannot be part of an expression");
    }
    if (!accept(p, sign)) {
        reject_token(p, (const char[]){'`', *sign, '`', 0});
    }
}

static gc_syntax *new_node(parser *p, gc_syntax_kind kind, gc_words words) {
    if (p->parsed->nodes == GC_MAX_SYNTAX) {
        REJECT(p, words, "the body has too many statements");
    }
    gc_syntax *node = &p->parsed->node[p->parsed->nodes++];
    *node = (gc_syntax){.kind = kind, .words = words};
    return node;
}

static void count_operator(parser *p, gc_words words) {
    if (++p->operators > GC_MAX_OPERATORS) {
        REJECT(p, words, "the body has more than %d operators", GC_MAX_OPERATORS);
    }
}

static gc_syntax *new_operator(parser *p, gc_syntax_kind kind, gc_words words) {
    count_operator(p, words);
    return new_node(p, kind, words);
}

static void nest(parser *p, gc_words words) {
    if (++p->nesting > GC_MAX_NESTING) {
        REJECT(p, words, "the body has more than %d levels of nesting", GC_MAX_NESTING);
    }
}

/* The type that the next token names, with 0 for `auto`; or NO_TYPE. */
static gpucoll_type type_ahead(const parser *p) {
    if (p->token.kind != GC_TOKEN_NAME) {
        return NO_TYPE;
    }
    for (gpucoll_type type = 0; type < GC_TYPE_CODES; type++) {
        if (gc_type_spelling(type) && is_at(p, gc_type_spelling(type))) {
            return type;
        }
    }
    return is_at(p, "int")        ? GPUCOLL_I32
           : is_at(p, "unsigned") ? GPUCOLL_U32
           : is_at(p, "auto")     ? 0
                                  : NO_TYPE;
}

static gpucoll_type parse_type(parser *p) {
    const gpucoll_type type = type_ahead(p);
    accept(p, "unsigned") ? (void)accept(p, "int") : (void)advance(p);
    if (is_at(p, "*")) {
        REJECT(p, p->token.words, "a body has no pointers");
    }
    return type;
}

static bool is_at_free_name(const parser *p) {
    static const char *const keywords[] = {"if", "else", "true", "false", NULL};
    return p->token.kind == GC_TOKEN_NAME && !is_at_any(p, keywords) && type_ahead(p) == NO_TYPE &&
           !missing_feature(p);
}

/* ---- Expressions ---- */

static const gc_syntax *parse_expression(parser *p);

/* After the bracket that opens at `opening`. */
static const gc_syntax *parse_enclosed(parser *p, gc_words opening, const char *closing) {
    nest(p, opening);
    const gc_syntax *inner = parse_expression(p);
    expect(p, closing);
    p->nesting--;
    return inner;
}

static const gc_syntax *parse_call(parser *p, gc_words name) {
    gc_syntax *call = new_operator(p, GC_SYNTAX_OPERATOR, name);
    call->op = operator_spelled(p, name);
    if (call->op == GC_OPERATOR_COUNT) {
        REJECT(p, name,
               "`%.*s` is none of the functions min, max, abs, popcount, sqrt, exp, log, sin, cos, "
               "tanh, floor, ceil, pow and isnan",
               WORDS(p, name));
    }
    nest(p, advance(p));
    int given = 0;
    for (bool more = !is_at(p, ")"); more; more = accept(p, ",")) {
        *(given++ ? &call->b : &call->a) = parse_expression(p);
    }
    expect(p, ")");
    p->nesting--;
    if (given != gc_arity(call->op)) {
        REJECT(p, name, "`%.*s` takes %s, not %d", WORDS(p, name),
               gc_arity(call->op) == 1 ? "1 argument" : "2 arguments", given);
    }
    return call;
}

static uint8_t span_named(parser *p, gc_words name) {
    gc_parsed *parsed = p->parsed;
    for (uint32_t span = 0; span < parsed->spans; span++) {
        if (gc_same_words(p->source->text, parsed->span_name[span], name)) {
            return (uint8_t)span;
        }
    }
    if (parsed->spans == GC_MAX_SPANS) {
        REJECT(p, name, "with `%.*s`, the body uses more than %d spans", WORDS(p, name),
               GC_MAX_SPANS);
    }
    parsed->span_name[parsed->spans] = name;
    return (uint8_t)parsed->spans++;
}

static int local_named(const parser *p, gc_words name) {
    int local = p->locals - 1;
    while (local >= 0 && !gc_same_words(p->source->text, p->local[local]->words, name)) {
        local--;
    }
    return local;
}

/* A local hides `i`, and both hide a binding. */
static const gc_syntax *parse_name(parser *p) {
    const gc_words name = advance(p);
    if (is_at(p, "(")) {
        return parse_call(p, name);
    }
    gc_syntax *node = new_node(p, GC_SYNTAX_SPAN, name);
    const int local = local_named(p, name);
    if (local >= 0) {
        node->kind = GC_SYNTAX_LOCAL;
        node->declaration = p->local[local];
        if (!node->declaration->a) {
            REJECT(p, name, "`%.*s` is used in its own first value", WORDS(p, name));
        }
    } else if (gc_spells(p->source->text, name, "i")) {
        node->kind = GC_SYNTAX_ROUND;
    } else {
        node->span = span_named(p, name);
    }
    if (is_at(p, "[")) {
        if (node->kind != GC_SYNTAX_SPAN) {
            REJECT(p, name, "`%.*s` is a number, and takes no index", WORDS(p, name));
        }
        node->a = parse_enclosed(p, advance(p), "]");
        if (node->a->kind != GC_SYNTAX_ROUND) {
            count_operator(p, name);
        }
    }
    return node;
}

static const gc_syntax *parse_unary(parser *p);

static const gc_syntax *parse_parenthesis(parser *p) {
    const gc_words opening = advance(p);
    if (type_ahead(p) == NO_TYPE) {
        return parse_enclosed(p, opening, ")");
    }
    gc_syntax *cast = new_operator(p, GC_SYNTAX_CAST, p->token.words);
    cast->type = parse_type(p);
    if (!cast->type) {
        REJECT(p, cast->words, "a cast cannot be to `auto`");
    }
    expect(p, ")");
    cast->a = parse_unary(p);
    return cast;
}

static const gc_syntax *parse_unary(parser *p) {
    const gc_token token = p->token;
    if (token.kind == GC_TOKEN_LITERAL || is_at(p, "true") || is_at(p, "false")) {
        gc_syntax *literal = new_node(p, GC_SYNTAX_LITERAL, token.words);
        literal->type = token.type ? token.type : GC_BOOL;
        literal->value = token.type ? token.value : is_at(p, "true");
        advance(p);
        return literal;
    }
    if (is_at(p, "(")) {
        return parse_parenthesis(p);
    }
    if (is_at(p, "-") || is_at(p, "+") || is_at(p, "~") || is_at(p, "!")) {
        const gc_syntax_kind kind = is_at(p, "-")   ? GC_SYNTAX_OPERATOR
                                    : is_at(p, "+") ? GC_SYNTAX_PLUS
                                    : is_at(p, "~") ? GC_SYNTAX_COMPLEMENT
                                                    : GC_SYNTAX_NOT;
        gc_syntax *node = new_operator(p, kind, advance(p));
        node->op = GC_DO_NEG;
        node->a = parse_unary(p);
        return node;
    }
    if (is_at(p, "*") || is_at(p, "&")) {
        REJECT(p, token.words, "a body has no pointers");
    }
    if (!is_at_free_name(p)) {
        reject_token(p, "a value");
    }
    return parse_name(p);
}

/* Takes the operators that have at least this precedence. */
static const gc_syntax *parse_binary(parser *p, int least) {
    const gc_syntax *left = parse_unary(p);
    while (p->token.kind == GC_TOKEN_SIGN) {
        const gc_operator op = operator_spelled(p, p->token.words);
        const int precedence = op < GC_OPERATOR_COUNT ? gc_operators[op].precedence
                               : is_at(p, "&&")       ? AND_PRECEDENCE
                               : is_at(p, "||")       ? OR_PRECEDENCE
                                                      : 0;
        if (precedence < least) {
            break;
        }
        const gc_syntax_kind kind = precedence == AND_PRECEDENCE  ? GC_SYNTAX_AND
                                    : precedence == OR_PRECEDENCE ? GC_SYNTAX_OR
                                                                  : GC_SYNTAX_OPERATOR;
        gc_syntax *node = new_operator(p, kind, advance(p));
        node->op = op;
        node->a = left;
        node->b = parse_binary(p, precedence + 1);
        left = node;
    }
    return left;
}

static const gc_syntax *parse_expression(parser *p) {
    const gc_syntax *first = parse_binary(p, OR_PRECEDENCE);
    if (!is_at(p, "?")) {
        return first;
    }
    gc_syntax *choice = new_operator(p, GC_SYNTAX_CHOICE, p->token.words);
    choice->a = first;
    choice->b = parse_enclosed(p, advance(p), ":");
    choice->c = parse_expression(p);
    return choice;
}

/* ---- Statements ---- */

static const gc_syntax *parse_statements(parser *p);

static void end_statement(parser *p) {
    if (p->token.kind != GC_TOKEN_END && !is_at(p, "}")) {
        expect(p, ";");
    }
}

static gc_syntax *parse_declarator(parser *p, gpucoll_type type) {
    const gc_words name = p->token.words;
    if (!is_at_free_name(p)) {
        reject_token(p, "the name of a local");
    }
    if (local_named(p, name) >= p->scope) {
        REJECT(p, name, "`%.*s` is declared twice", WORDS(p, name));
    }
    if (p->locals == GC_MAX_LOCALS) {
        REJECT(p, name, "with `%.*s`, more than %d locals are in scope", WORDS(p, name),
               GC_MAX_LOCALS);
    }
    gc_syntax *declaration = new_operator(p, GC_SYNTAX_DECLARE, advance(p));
    declaration->type = type;
    declaration->local = (uint8_t)p->locals;
    p->local[p->locals++] = declaration;
    if (!accept(p, "=")) {
        REJECT(p, name, "the local `%.*s` needs a first value", WORDS(p, name));
    }
    declaration->a = parse_expression(p);
    return declaration;
}

static gc_syntax *parse_assignment(parser *p) {
    const gc_syntax *target = parse_name(p);
    const gc_operator op = compound_operator(p);
    if (op == GC_OPERATOR_COUNT && !is_at(p, "=")) {
        reject_token(p, "an assignment");
    }
    if (target->kind == GC_SYNTAX_LOCAL) {
        p->local[target->declaration->local]->is_assigned = true;
    } else if (target->kind != GC_SYNTAX_SPAN) {
        REJECT(p, target->words, "`%.*s` cannot be assigned", WORDS(p, target->words));
    }
    gc_syntax *assignment = new_operator(p, GC_SYNTAX_ASSIGN, advance(p));
    assignment->a = target;
    assignment->b = parse_expression(p);
    if (op < GC_OPERATOR_COUNT) {
        gc_syntax *update = new_node(p, GC_SYNTAX_OPERATOR, assignment->words);
        update->op = op;
        update->a = target;
        update->b = assignment->b;
        assignment->b = update;
    }
    end_statement(p);
    return assignment;
}

static gc_syntax *parse_statement(parser *p);

static gc_syntax *parse_if(parser *p) {
    gc_syntax *node = new_operator(p, GC_SYNTAX_IF, advance(p));
    if (!is_at(p, "(")) {
        reject_token(p, "`(`");
    }
    node->a = parse_enclosed(p, advance(p), ")");
    nest(p, node->words);
    node->b = parse_statement(p);
    p->nesting--;
    if (accept(p, "else")) {
        node->c = parse_statement(p);
    }
    return node;
}

static gc_syntax *parse_block(parser *p) {
    const gc_words opening = advance(p);
    const int outer_scope = p->scope;
    nest(p, opening);
    p->scope = p->locals;
    const gc_syntax *statements = parse_statements(p);
    if (!accept(p, "}")) {
        REJECT(p, opening, "this `{` is never closed");
    }
    p->locals = p->scope;
    p->scope = outer_scope;
    p->nesting--;
    gc_syntax *block = statements ? new_node(p, GC_SYNTAX_BLOCK, opening) : NULL;
    if (block) {
        block->a = statements;
    }
    return block;
}

/* Any but a declaration. It gives NULL for one that is empty. */
static gc_syntax *parse_statement(parser *p) {
    if (is_at(p, "if")) {
        return parse_if(p);
    }
    if (is_at(p, "{")) {
        return parse_block(p);
    }
    if (type_ahead(p) != NO_TYPE) {
        REJECT(p, p->token.words, "a local under an `if` or an `else` needs braces");
    }
    if (is_at(p, "*")) {
        REJECT(p, p->token.words, "a body has no pointers");
    }
    if (is_at_free_name(p)) {
        return parse_assignment(p);
    }
    if (!accept(p, ";")) {
        reject_token(p, "a statement");
    }
    return NULL;
}

static void append(const gc_syntax ***end, gc_syntax *statement) {
    if (statement) {
        **end = statement;
        *end = &statement->next;
    }
}

static const gc_syntax *parse_statements(parser *p) {
    const gc_syntax *first = NULL;
    const gc_syntax **end = &first;
    while (p->token.kind != GC_TOKEN_END && !is_at(p, "}")) {
        if (type_ahead(p) == NO_TYPE) {
            append(&end, parse_statement(p));
            continue;
        }
        const gpucoll_type type = parse_type(p);
        do {
            append(&end, parse_declarator(p, type));
        } while (accept(p, ","));
        end_statement(p);
    }
    return first;
}

void gc_parse(gc_source_text *source, gc_parsed *parsed) {
    parser p = {.source = source, .parsed = parsed};
    parsed->spans = parsed->nodes = 0;
    advance(&p);
    parsed->statements = parse_statements(&p);
    if (p.token.kind != GC_TOKEN_END) {
        REJECT(&p, p.token.words, "this `}` closes nothing");
    }
}
