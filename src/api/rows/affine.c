/* Recurrences down the columns of rows. */
#include "api/shared/segments.h"
#include "ops/jobs/rows.h"
#include "ops/jobs/scan.h"
#include "rows.h"
#include <gpucoll/rows.h>

/* Returns its step: `width` for a row for each of `count` things, or 0 for one row for all. */
static uint64_t step_of(gc_call *call, const char *name, const gc_rows_input *rows, uint64_t count,
                        const char *thing) {
    (void)GC_REQUIRE(call, rows->count == count || rows->count == 1,
                     "`%s` has %" PRIu64 " rows, but must have 1, or %" PRIu64 ": one for each %s",
                     name, rows->count, count, thing);
    return rows->count == count ? rows->width : 0;
}

/* Whether it is what gpucoll_scan_affine does, in one pass whatever the segments. */
static bool is_a_scan(const gc_affine_rows_job *job) {
    return job->width == 1 && job->a_step && !job->reversed && !gc_is_half(job->out.type) &&
           (!job->init_step || gc_most_segments(&job->segments) == 1) && job->out.data;
}

gpucoll_status gpucoll_scan_affine_rows(gpucoll_context *ctx, gpucoll_span a, gpucoll_span b,
                                        uint64_t width, gpucoll_span offsets, gpucoll_span init,
                                        gpucoll_order order, gpucoll_span out) {
    gc_call call;
    gc_affine_rows_job job = {.width = width, .reversed = order == GPUCOLL_DESCENDING};
    gc_rows_input factors;
    gc_rows_input terms;
    gc_rows_input starts;
    gc_input borders;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_rows(&call, "b", &b, GC_IN_PLACE, width, &terms);
    gc_require_floats(&call, "b", b.type);
    gc_take_rows(&call, "a", &a, a.count == b.count ? GC_IN_PLACE : 0, width, &factors);
    gc_require_type_or_work(&call, "a", a.type, b.type);
    job.a_step = step_of(&call, "a", &factors, terms.count, "row of `b`");
    (void)GC_REQUIRE(&call, job.a_step || !a.live_count, "`a` is one row for all, and is live");
    gc_take_offsets(&call, &offsets, GC_OPTIONAL, &job.segments, &borders);
    gc_take_rows(&call, "init", &init, GC_OPTIONAL, width, &starts);
    if (init.type) {
        job.init_step = step_of(&call, "init", &starts, gc_most_segments(&job.segments), "segment");
        (void)GC_REQUIRE(&call, !init.live_count, "`init` is live");
    }
    gc_require_enum(&call, "order", (int)order, GPUCOLL_DESCENDING, "gpucoll_order");
    job.length = gc_fixed(job.most_rows = terms.count);
    const gc_extent cells = {.length = &job.length, .times = width};
    gc_take_output(&call, "out", &out, GC_IN_PLACE, cells, &job.out);
    gc_require_type_or_work(&call, "out", out.type, b.type);
    if (!gc_start(&call)) {
        return gc_finish(&call);
    }
    gc_count_terms(&call, &terms, &job.length);
    if (job.a_step) {
        gc_count_terms(&call, &factors, &job.length);
    }
    gc_open_segments(&call, &job.segments, &borders, job.length);
    if (init.type) {
        gc_add_cast(&starts.in, gc_work_type(b.type));
        job.init = gc_plain_rows(&call, &starts).data;
    }
    if (is_a_scan(&job)) {
        gc_add_cast(&terms.in, out.type);
        gc_add_cast(&factors.in, out.type);
        const gc_scan_job scan = {.in = terms.in,
                                  .length = job.length,
                                  .op = GPUCOLL_OP_ADD,
                                  .segments = job.segments,
                                  .init = job.init,
                                  .out = job.out.data};
        GC_DO(&call, scan->scan_affine, &(gc_affine_job){scan, factors.in});
    } else {
        job.a = gc_plain_rows(&call, &factors);
        job.b = gc_plain_rows(&call, &terms);
        gc_clear_staged(&call, &job.segments, job.out, &out, cells);
        GC_DO(&call, rows->affine_rows, &job);
    }
    return gc_finish(&call);
}
