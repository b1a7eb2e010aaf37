#include "ops/jobs/runs.h"
#include "api/shared/compose.h"
#include <gpucoll/runs.h>

/* Of two counted outputs, names the one that fills up first. The second holds `extra` more. */
static void explain_rooms(gc_call *call, const char *name, gc_array first, const char *other,
                          gc_array second, uint64_t extra) {
    if (second.type && (!first.type || second.count < first.count + extra)) {
        gc_explain_room(call, other, second.count);
    } else {
        gc_explain_room(call, name, first.count);
    }
}

gpucoll_status gpucoll_runs(gpucoll_context *ctx, gpucoll_span in, gpucoll_span heads,
                            gpucoll_span offsets, gpucoll_span owners, uint64_t *count) {
    gc_call call;
    gc_runs_job job = {.length = GC_ANY_LENGTH};
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "in", &in, 0, &job.length, &job.in);
    gc_take_output(&call, "heads", &heads, GC_OPTIONAL | GC_COUNTED, gc_one_each(&job.length),
                   &job.heads);
    gc_require_type(&call, "heads", heads.type, in.type);
    gc_take_output(&call, "offsets", &offsets, GC_OPTIONAL | GC_COUNTED | GC_INDICES,
                   (gc_extent){.length = &job.length, .extra = 1}, &job.offsets);
    gc_take_output(&call, "owners", &owners, GC_OPTIONAL | GC_INDICES, gc_one_each(&job.length),
                   &job.owners);
    gc_require_reach(&call, "owners", owners.type, in.count);
    gc_take_stored_count(&call, "count", &count);
    if (gc_start(&call)) {
        explain_rooms(&call, "heads", job.heads, "offsets", job.offsets, 1);
        gc_explain_narrow(&call, "offsets", offsets.type);
        job.count = gc_count_word(&call, count, false);
        if (gc_size(in.type) > GC_RUNS_EVALUATED_BYTES) {
            job.in = gc_array_input(in.type, gc_plain(&call, &job.in, job.length).data);
        }
        gc_move_as_numbers(&job.in, job.heads.data);
        GC_DO(&call, runs->runs, &job);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_repeat(gpucoll_context *ctx, gpucoll_span sizes, gpucoll_span owners,
                              gpucoll_span ranks, uint64_t *count) {
    enum { RULES = GC_OPTIONAL | GC_COUNTED | GC_INDICES };
    gc_call call;
    gc_repeat_job job = {.length = GC_ANY_LENGTH};
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "sizes", &sizes, GC_INDICES, &job.length, &job.sizes);
    gc_take_output(&call, "owners", &owners, RULES, (gc_extent){0}, &job.owners);
    gc_require_reach(&call, "owners", owners.type, sizes.count);
    gc_take_output(&call, "ranks", &ranks, RULES, (gc_extent){0}, &job.ranks);
    gc_take_stored_count(&call, "count", &count);
    if (gc_start(&call)) {
        explain_rooms(&call, "owners", job.owners, "ranks", job.ranks, 0);
        gc_explain_narrow(&call, "ranks", ranks.type);
        gc_explain(&call, GC_BAD_SIZE, "sizes", "holds a size below", 0);
        job.count = gc_count_word(&call, count, false);
        GC_DO(&call, runs->repeat, &job);
    }
    return gc_finish(&call);
}
