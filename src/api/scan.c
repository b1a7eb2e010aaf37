#include "ops/jobs/scan.h"
#include "api/shared/compose.h"
#include "api/shared/segments.h"
#include "core/recipe.h"
#include "ops/jobs/bitset.h"
#include "ops/operators.h"
#include <gpucoll/scan.h>

enum { MAX_WIDTH = 1024 };

/* The arguments of any of the scans. */
typedef struct scan_call {
    gc_call call;
    gc_scan_job job;
    gc_input init;
    gc_length one;
    gc_array out;
    gc_array totals;
} scan_call;

static void begin_scan(scan_call *scan, const char *name, gpucoll_context *ctx, const char *in_name,
                       const gpucoll_span *in, gpucoll_op op, gpucoll_scan_mode mode) {
    scan->job =
        (gc_scan_job){.length = GC_ANY_LENGTH, .op = op, .exclusive = mode == GPUCOLL_EXCLUSIVE};
    scan->one = gc_fixed(1);
    gc_begin(&scan->call, name, ctx, "ctx");
    gc_take_input(&scan->call, in_name, in, GC_NUMBERS | GC_IN_PLACE, &scan->job.length,
                  &scan->job.in);
    gc_require_enum(&scan->call, "mode", (int)mode, GPUCOLL_EXCLUSIVE, "gpucoll_scan_mode");
}

/* Takes the other arguments, starts the call, and returns whether there is anything to write. */
static bool start_scan(scan_call *scan, const gpucoll_span *init, const gpucoll_span *out,
                       const gpucoll_span *totals, gc_extent segments) {
    gc_call *call = &scan->call;
    gc_scan_job *job = &scan->job;
    gc_take_input(call, "init", init, GC_OPTIONAL | GC_NUMBERS | GC_SINGLE, &scan->one,
                  &scan->init);
    gc_take_output(call, "out", out, GC_OPTIONAL | GC_WIDE | GC_IN_PLACE, gc_one_each(&job->length),
                   &scan->out);
    gc_take_output(call, "totals", totals, GC_OPTIONAL | GC_WIDE, segments, &scan->totals);
    const gpucoll_type type = out->type ? out->type : totals->type;
    gc_require_type(call, "totals", totals->type, type);
    gc_require_scan_op(call, job->op, type);
    if (!gc_start(call) || !type) {
        return false;
    }
    gc_add_cast(&job->in, type);
    if (scan->init.type) {
        gc_add_cast(&scan->init, type);
        job->init = gc_plain(call, &scan->init, scan->one).data;
    }
    job->out = scan->out.data;
    job->totals = scan->totals.data;
    return job->out || job->totals;
}

static void require_width(gc_call *call, uint32_t width) {
    (void)GC_REQUIRE(call, width && width <= MAX_WIDTH && (width & (width - 1)) == 0,
                     "`width` is %" PRIu32 ", not a power of two from 1 to %d", width, MAX_WIDTH);
}

gpucoll_status gpucoll_scan(gpucoll_context *ctx, gpucoll_span in, gpucoll_op op,
                            gpucoll_scan_mode mode, gpucoll_span init, gpucoll_span out,
                            gpucoll_span totals) {
    scan_call scan;
    begin_scan(&scan, __func__, ctx, "in", &in, op, mode);
    if (start_scan(&scan, &init, &out, &totals, gc_one_each(&scan.one))) {
        scan.job.out ? GC_DO(&scan.call, scan->scan, &scan.job)
                     : GC_DO(&scan.call, scan->reduce, &scan.job);
    }
    return gc_finish(&scan.call);
}

gpucoll_status gpucoll_scan_groups(gpucoll_context *ctx, gpucoll_span in, uint32_t width,
                                   gpucoll_op op, gpucoll_scan_mode mode, gpucoll_span init,
                                   gpucoll_span out, gpucoll_span totals) {
    scan_call scan;
    begin_scan(&scan, __func__, ctx, "in", &in, op, mode);
    require_width(&scan.call, width);
    scan.job.width = width;
    if (start_scan(&scan, &init, &out, &totals,
                   (gc_extent){.length = &scan.job.length, .per = width})) {
        GC_DO(&scan.call, scan->scan, &scan.job);
    }
    return gc_finish(&scan.call);
}

gpucoll_status gpucoll_scan_segments(gpucoll_context *ctx, gpucoll_span in, gpucoll_span offsets,
                                     gpucoll_op op, gpucoll_scan_mode mode, gpucoll_span init,
                                     gpucoll_span out, gpucoll_span totals) {
    scan_call scan;
    gc_call *call = &scan.call;
    gc_scan_job *job = &scan.job;
    gc_input borders;
    begin_scan(&scan, __func__, ctx, "in", &in, op, mode);
    const gc_extent segments = gc_take_offsets(call, &offsets, 0, &job->segments, &borders);
    const bool writes = start_scan(&scan, &init, &out, &totals, segments);
    if (gc_ok(call) && (scan.out.type || scan.totals.type)) {
        gc_open_segments(call, &job->segments, &borders, job->length);
        gc_clear_staged(call, &job->segments, scan.totals, &totals, segments);
        const gc_segments_job check = gc_segments_of(job);
        writes ? GC_DO(call, scan->scan, job) : GC_DO(call, scan->check_segments, &check);
    }
    return gc_finish(call);
}

gpucoll_status gpucoll_scan_affine(gpucoll_context *ctx, gpucoll_span a, gpucoll_span b,
                                   gpucoll_span offsets, gpucoll_span init, gpucoll_span out) {
    scan_call scan;
    gc_call *call = &scan.call;
    gc_input factors;
    gc_input borders;
    begin_scan(&scan, __func__, ctx, "b", &b, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE);
    gc_take_input(call, "a", &a, GC_NUMBERS | GC_IN_PLACE, &scan.job.length, &factors);
    gc_take_offsets(call, &offsets, GC_OPTIONAL, &scan.job.segments, &borders);
    (void)GC_REQUIRE(call, !gc_span_is_none(&out), "`out` is left out");
    start_scan(&scan, &init, &out, &GPUCOLL_NONE, (gc_extent){0});
    if (gc_ok(call)) {
        gc_add_cast(&factors, out.type);
        gc_open_segments(call, &scan.job.segments, &borders, scan.job.length);
        GC_DO(call, scan->scan_affine, &(gc_affine_job){scan.job, factors});
    }
    return gc_finish(call);
}

gpucoll_status gpucoll_reduce(gpucoll_context *ctx, gpucoll_span in, gpucoll_op op,
                              gpucoll_span total) {
    scan_call scan;
    begin_scan(&scan, __func__, ctx, "in", &in, op, GPUCOLL_INCLUSIVE);
    gc_take_output(&scan.call, "total", &total, GC_WIDE, gc_one_each(&scan.one), &scan.totals);
    gc_require_scan_op(&scan.call, op, total.type);
    if (gc_start(&scan.call)) {
        gc_add_cast(&scan.job.in, total.type);
        scan.job.totals = scan.totals.data;
        GC_DO(&scan.call, scan->reduce, &scan.job);
    }
    return gc_finish(&scan.call);
}

gpucoll_status gpucoll_vote_groups(gpucoll_context *ctx, gpucoll_span flags, uint32_t width,
                                   gpucoll_vote vote, gpucoll_span out) {
    gc_call call;
    gc_vote_job job = {.length = GC_ANY_LENGTH, .width = width, .all = vote == GPUCOLL_VOTE_ALL};
    gc_array target;
    const gc_extent groups = {.length = &job.length, .per = width};
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "flags", &flags, GC_NUMBERS, &job.length, &job.flags);
    require_width(&call, width);
    gc_require_enum(&call, "vote", (int)vote, GPUCOLL_VOTE_ALL, "gpucoll_vote");
    gc_take_output(&call, "out", &out, 0, groups, &target);
    gc_require_type(&call, "out", out.type, GPUCOLL_U8);
    if (gc_start(&call)) {
        job.out = target.data;
        GC_DO(&call, bitset->vote, &job);
    }
    return gc_finish(&call);
}
