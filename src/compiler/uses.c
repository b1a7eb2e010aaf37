#include "uses.h"

typedef struct survey {
    gc_source_text *source;
    gc_span_use *uses;
} survey;

#define REJECT(s, node, cause)                                                                     \
    GC_REJECT((s)->source, (node)->words.first, "`%.*s` %s",                                       \
              GC_WORDS((s)->source->text, (node)->words), cause)

static bool are_alike(const gc_syntax *x, const gc_syntax *y) {
    if (!x || !y || x == y) {
        return x == y;
    }
    return x->kind == y->kind && x->op == y->op && x->type == y->type && x->span == y->span &&
           x->value == y->value && x->declaration == y->declaration && are_alike(x->a, y->a) &&
           are_alike(x->b, y->b) && are_alike(x->c, y->c);
}

static bool is_compound(const gc_syntax *assignment) {
    return assignment->b->a == assignment->a;
}

const gc_syntax *gc_term_of(const gc_syntax *assignment) {
    const gc_syntax *value = assignment->b;
    if (is_compound(assignment)) {
        return value->op == GC_DO_ADD || value->op == GC_DO_SUB ? value->b : NULL;
    }
    if (value->kind != GC_SYNTAX_OPERATOR || (value->op != GC_DO_MIN && value->op != GC_DO_MAX)) {
        return NULL;
    }
    return are_alike(value->a, assignment->a)   ? value->b
           : are_alike(value->b, assignment->a) ? value->a
                                                : NULL;
}

static bool is_own_element(const gc_syntax *element) {
    return element->a && element->a->kind == GC_SYNTAX_ROUND;
}

static void note(gc_words *first, const gc_syntax *element) {
    *first = first->length ? *first : element->words;
}

static void note_element(survey *s, const gc_syntax *element) {
    gc_span_use *use = &s->uses[element->span];
    note(!element->a               ? &use->by_name
         : is_own_element(element) ? &use->by_round
                                   : &use->by_index,
         element);
}

static void find_writes(survey *s, const gc_syntax *statement) {
    for (; statement; statement = statement->next) {
        const gc_syntax *target = statement->a;
        if (statement->kind == GC_SYNTAX_BLOCK) {
            find_writes(s, statement->a);
        } else if (statement->kind == GC_SYNTAX_IF) {
            find_writes(s, statement->b);
            find_writes(s, statement->c);
        } else if (statement->kind == GC_SYNTAX_ASSIGN && target->kind == GC_SYNTAX_SPAN) {
            note(&s->uses[target->span].written, target);
            if (!is_own_element(target)) {
                note(&s->uses[target->span].written_elsewhere, target);
            }
        }
    }
}

static void check_reads(survey *s, const gc_syntax *expression) {
    if (!expression) {
        return;
    }
    if (expression->kind == GC_SYNTAX_SPAN) {
        const gc_span_use *use = &s->uses[expression->span];
        if (use->written_elsewhere.length) {
            REJECT(s, expression,
                   "cannot be read, since other rounds write it; a total is written `t += e`, "
                   "`t -= e`, `t = min(t, e)` or `t = max(t, e)`");
        }
        if (use->written.length && !is_own_element(expression)) {
            REJECT(s, expression, "is written at [i], and so can be read only there");
        }
        note_element(s, expression);
    }
    check_reads(s, expression->a);
    check_reads(s, expression->b);
    check_reads(s, expression->c);
}

static void check_shared_write(survey *s, const gc_syntax *assignment) {
    const gc_syntax *target = assignment->a;
    const gc_syntax *term = gc_term_of(assignment);
    gc_span_use *use = &s->uses[target->span];
    const gc_operator op = assignment->b->op;
    const gc_operator fold = !term ? GC_OPERATOR_COUNT : op == GC_DO_SUB ? GC_DO_ADD : op;
    if (!term && is_compound(assignment)) {
        REJECT(s, target, "is a total, which takes only `+=`, `-=`, `min` and `max`");
    }
    check_reads(s, term ? term : assignment->b);
    if (!term && !target->a) {
        REJECT(s, target,
               "would be written by every round: give it an index, or make it a total with `+=`, "
               "`min` or `max`");
    }
    if (target->words.first != use->written.first && fold != use->fold) {
        REJECT(s, target,
               term && use->totalled.length ? "is a total of two kinds"
                                            : "is both a total and the output of a scatter");
    }
    use->fold = fold;
    if (term) {
        note(&use->totalled, target);
    }
}

static void check_statements(survey *s, const gc_syntax *statement) {
    for (; statement; statement = statement->next) {
        const gc_syntax *target = statement->a;
        if (statement->kind == GC_SYNTAX_BLOCK) {
            check_statements(s, statement->a);
        } else if (statement->kind == GC_SYNTAX_IF) {
            check_reads(s, statement->a);
            check_statements(s, statement->b);
            check_statements(s, statement->c);
        } else if (statement->kind == GC_SYNTAX_ASSIGN && target->kind == GC_SYNTAX_SPAN) {
            note_element(s, target);
            check_reads(s, target->a);
            s->uses[target->span].written_elsewhere.length ? check_shared_write(s, statement)
                                                           : check_reads(s, statement->b);
        } else {
            check_reads(s, statement);
        }
    }
}

void gc_find_uses(gc_source_text *source, const gc_parsed *parsed, gc_span_use *uses) {
    survey s = {source, uses};
    memset(uses, 0, parsed->spans * sizeof *uses);
    find_writes(&s, parsed->statements);
    check_statements(&s, parsed->statements);
}
