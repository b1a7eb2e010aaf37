#include "rows.h"

#include "core/message.h"
#include "ops/jobs/rows.h"

void gc_take_rows(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                  uint64_t width, gc_rows_input *rows) {
    rows->elements = GC_ANY_LENGTH;
    rows->width = gc_max(width, 1);
    rows->count = span->count / rows->width;
    gc_take_input(call, name, span, rules | GC_NUMBERS, &rows->elements, &rows->in);
    (void)GC_REQUIRE(call, width, "`width` is 0");
    gc_require_rows(call, name, span, rows->width);
}

void gc_require_rows(gc_call *call, const char *name, const gpucoll_span *span, uint64_t width) {
    (void)GC_REQUIRE(call, span->count % width == 0,
                     "`%s` has %" PRIu64 " elements, which are no whole rows of `width` %" PRIu64,
                     name, span->count, width);
}

void gc_require_floats(gc_call *call, const char *name, gpucoll_type type) {
    (void)GC_REQUIRE(call, gc_is_float(type), "`%s` has the wrong type: %s, not a float", name,
                     gc_name_type(type).text);
}

void gc_require_type_or_work(gc_call *call, const char *name, gpucoll_type type,
                             gpucoll_type wanted) {
    gc_require_type(call, name, type, type == gc_work_type(wanted) ? type : wanted);
}

void gc_count_terms(gc_call *call, const gc_rows_input *rows, gc_length *terms) {
    terms->bound = gc_min(terms->bound, rows->elements.bound / rows->width);
    if (gc_is_live(&rows->elements)) {
        const gc_count_rows_job count = {GC_ONE_ITEM, rows->elements, rows->width, *terms,
                                         gc_scratch_words(call, 1)};
        GC_DO(call, rows->count_rows, &count);
        *terms = gc_live(terms->bound, count.rows);
    }
}
