#include "staging.h"

#include "status.h"

uint64_t gc_extent_count(gc_extent extent) {
    const uint64_t count = gc_div_up(extent.length->bound, extent.per ? extent.per : 1);
    return count || extent.extra > 0 ? count + (uint64_t)extent.extra : 0;
}

static bool only_a_gpu_reads(const void *address) {
#ifdef GC_WITH_CUDA
    return gc_cuda_owns(address);
#else
    (void)address;
    return false;
#endif
}

void gc_locate_regions(gc_call *call) {
    const gc_backend *backend = call->ctx->backend;
    call->waits = call->waits || !backend->locate;
    for (gc_region *region = call->region; region < call->region + call->regions; region++) {
        if (!region->count || !region->user) {
            continue;
        }
        const gc_place place = backend->locate ? backend->locate(&call->run, region->data)
                               : only_a_gpu_reads(region->data) ? GC_PLACE_OTHER_GPU
                                                                : GC_PLACE_OURS;
        (void)GC_REQUIRE(
            call, place != GC_PLACE_OTHER_GPU,
            "`%s`, at %p, is in the memory of a GPU that this context (%s) does not use",
            region->name, region->data, call->ctx->device.name);
        region->on_host = place == GC_PLACE_HOST;
        call->waits = call->waits || region->on_host;
    }
}

static void settle_length(gc_call *call, const gc_region *live) {
    uint64_t count = 0;
    gc_read(call, &count, live->data, sizeof count);
    gc_length *length = live->extent.length;
    *length = (gc_length){.bound = gc_min(length->bound, count - gc_min(count, live->skip))};
}

static uint64_t reached(const gc_region *region) {
    return region->extent.length ? gc_min(region->count, gc_extent_count(region->extent))
                                 : region->count;
}

void gc_stage_in(gc_call *call) {
    gc_region *const end = call->region + call->regions;
    for (const gc_region *region = call->region; region < end; region++) {
        if (region->role == GC_ROLE_LIVE) {
            settle_length(call, region);
        }
    }
    for (gc_region *region = call->region; region < end && gc_ok(call); region++) {
        if (!region->on_host || region->role == GC_ROLE_LIVE) {
            continue;
        }
        const uint64_t bytes = reached(region) * region->size;
        gc_log("%s stages `%s`, %" PRIu64 " bytes of host memory, and waits", call->run.name,
               region->name, bytes);
        if (call->unstaged) {
            continue;
        }
        if (region->posted) {
            *region->user = &call->ctx->device.mailbox->count;
            call->posted = region->data;
            continue;
        }
        *region->user = region->staged = gc_scratch(&call->run, bytes, 1);
        if (bytes && (region->role == GC_ROLE_READ || region->role == GC_ROLE_UPDATED)) {
            GC_DO(call, transfer, region->staged, region->data, bytes);
        }
    }
}

static uint64_t read_count(gc_call *call) {
    if (call->posted) {
        gc_wait(call);
        return call->ctx->device.mailbox->count;
    }
    uint64_t count = 0;
    gc_read(call, &count, call->count, sizeof count);
    return count;
}

void gc_stage_out(gc_call *call) {
    for (const gc_region *region = call->region; region < call->region + call->regions; region++) {
        if (!region->staged || region->role < GC_ROLE_WRITTEN) {
            continue;
        }
        const uint64_t count = gc_min(
            reached(region), region->role == GC_ROLE_COUNTED ? read_count(call) : UINT64_MAX);
        if (count) {
            GC_DO(call, transfer, region->data, region->staged, count * region->size);
        }
    }
    gc_drain(call->ctx->backend, &call->run);
    if (call->posted && gc_ok(call)) {
        *call->posted = call->ctx->device.mailbox->count;
    }
}
