/* Dot products of rows. A long one is cut into pieces, which keeps it parallel and accurate. */
#include "ops/jobs/rows.h"
#include "rows.h"
#include <gpucoll/rows.h>

typedef struct side {
    const char *name;
    const char *indices_name;
    gc_rows_input rows;
    gc_input indices;
    uint64_t terms; /* that the spans' counts give */
} side;

static void take_side(gc_call *call, side *self, const gpucoll_span *rows,
                      const gpucoll_span *indices, uint64_t width, gc_length *terms) {
    gc_take_rows(call, self->name, rows, 0, width, &self->rows);
    gc_take_input(call, self->indices_name, indices, GC_OPTIONAL | GC_INDICES, terms,
                  &self->indices);
    self->terms = indices->type ? indices->count : self->rows.count;
    (void)GC_REQUIRE(call, !indices->type || !rows->live_count,
                     "`%s` is live, which it cannot be with `%s`", self->name, self->indices_name);
}

static gc_dot_side open_side(gc_call *call, const side *self, gc_length terms) {
    gc_dot_side opened = {.in = gc_plain_rows(call, &self->rows), .rows = self->rows.count};
    if (self->indices.type) {
        opened.indices = gc_plain(call, &self->indices, terms);
        gc_next_lookup(call);
        opened.bad = (gc_fault)GC_BAD_INDEX << call->lookups;
        gc_explain_indices_as(call, opened.bad, self->indices_name, opened.rows);
    }
    return opened;
}

/* For so many sums of each term and head. The last one goes to `out`. */
static gc_array room_for(gc_call *call, const gc_dot_job *job, uint64_t sums, gc_array out) {
    const uint64_t count = gc_saturating(job->length.bound, job->heads * sums, 0);
    return sums == 1 ? out : gc_scratch_array(call, gc_work_type(out.type), count);
}

static void multiply_in_pieces(gc_call *call, gc_dot_job *job) {
    job->part = job->width / job->heads;
    job->pieces = gc_div_up(job->part, GC_DOT_PIECE);
    const gc_array out = job->out;
    gc_array sums = job->out = room_for(call, job, job->pieces, out);
    GC_DO(call, rows->dot_rows, job);
    for (uint64_t pieces = job->pieces; pieces > 1;) {
        const uint64_t groups = gc_div_up(pieces, GC_DOT_FAN);
        const gc_join_dots_job join = {
            {job->length, job->heads * groups, 0}, sums, pieces, room_for(call, job, groups, out)};
        GC_DO(call, rows->join_dots, &join);
        sums = join.out;
        pieces = groups;
    }
}

gpucoll_status gpucoll_dot_rows(gpucoll_context *ctx, gpucoll_span a, gpucoll_span a_indices,
                                gpucoll_span b, gpucoll_span b_indices, uint64_t width,
                                uint64_t heads, gpucoll_span out) {
    gc_call call;
    gc_dot_job job = {.length = GC_ANY_LENGTH, .width = width, .heads = heads};
    side sides[] = {{.name = "a", .indices_name = "a_indices"},
                    {.name = "b", .indices_name = "b_indices"}};
    gc_begin(&call, __func__, ctx, "ctx");
    take_side(&call, &sides[0], &a, &a_indices, width, &job.length);
    take_side(&call, &sides[1], &b, &b_indices, width, &job.length);
    gc_require_floats(&call, "a", a.type);
    gc_require_type(&call, "b", b.type, a.type);
    (void)GC_REQUIRE(&call, heads && width % heads == 0,
                     "`heads` is %" PRIu64 ", which does not divide `width` %" PRIu64, heads,
                     width);
    (void)GC_REQUIRE(&call, sides[0].terms == sides[1].terms,
                     "`%s` gives %" PRIu64 " rows, but `%s` gives %" PRIu64,
                     a_indices.type ? "a_indices" : "a", sides[0].terms,
                     b_indices.type ? "b_indices" : "b", sides[1].terms);
    job.length.bound = sides[0].terms;
    gc_take_output(&call, "out", &out, 0, (gc_extent){.length = &job.length, .times = heads},
                   &job.out);
    gc_require_type_or_work(&call, "out", out.type, a.type);
    if (gc_start(&call)) {
        for (int k = 0; k < 2; k++) {
            if (!sides[k].indices.type) {
                gc_count_terms(&call, &sides[k].rows, &job.length);
            }
        }
        for (int k = 0; k < 2; k++) {
            job.sides[k] = open_side(&call, &sides[k], job.length);
        }
        multiply_in_pieces(&call, &job);
    }
    return gc_finish(&call);
}
