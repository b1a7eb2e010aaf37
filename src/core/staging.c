#include "staging.h"

#include "backend.h"
#include "memory.h"
#include "message.h"
#include <inttypes.h>
#include <stdlib.h>

bool gc_locate_regions(gc_task *task, gc_regions *regions) {
    bool on_host = !task->backend->has_own_memory;
    /* Asking takes long, and the members of a struct lie in one page. */
    enum { LEAST_PAGE_BYTES = 4096 };
    uintptr_t page = UINTPTR_MAX;
    gc_place place = GC_PLACE_OURS;
    for (gc_region *region = regions->at; region < regions->at + regions->count; region++) {
        if (!region->count || !region->user) {
            continue;
        }
        if (page != (uintptr_t)region->data / LEAST_PAGE_BYTES) {
            page = (uintptr_t)region->data / LEAST_PAGE_BYTES;
            place = task->backend->locate(task, region->data);
        }
        (void)GC_TASK_REQUIRE(
            task, place != GC_PLACE_OTHER_GPU,
            "`%s`, at %p, is in the memory of a GPU that this context (%s) does not use",
            region->name, region->data, task->device->name);
        region->on_host = place == GC_PLACE_HOST;
        on_host = on_host || region->on_host;
    }
    return on_host;
}

static void settle_length(gc_task *task, const gc_region *live) {
    uint64_t count = 0;
    gc_read(task, &count, live->data, sizeof count);
    gc_length *length = live->extent.length;
    *length = (gc_length){.bound = gc_min(length->bound, gc_count_after(count, live->skip))};
}

static uint64_t reached(const gc_region *region) {
    return region->extent.length ? gc_min(region->count, gc_extent_count(region->extent))
                                 : region->count;
}

/* Reading live counts costs a wait. That pays where it may shorten a copy, or much scratch. */
static bool is_worth_settling(const gc_regions *regions) {
    enum { SHORT_BOUND = 1 << 20 };
    for (const gc_region *region = regions->at; region < regions->at + regions->count; region++) {
        if ((region->on_host && !region->posted) ||
            (region->role == GC_ROLE_LIVE && region->extent.length->bound > SHORT_BOUND)) {
            return true;
        }
    }
    return false;
}

static void respace_on_host(void *to, uint64_t to_stride, const void *from, uint64_t from_stride,
                            const gc_region *region) {
    const gc_respace_job job =
        gc_respacing(to, to_stride, from, from_stride, region->size, gc_fixed(reached(region)));
    gc_respace_range(&job, 0, gc_item_count(&job.items, reached(region)));
}

static void copy_in(gc_task *task, gc_region *region, uint64_t bytes) {
    *region->user = region->staged = gc_scratch(task, bytes, 1);
    if (region->stride && !task->status) {
        region->packed = malloc(gc_max(bytes, 1));
        if (!region->packed) {
            gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory to pack `%s`", region->name);
        } else if (region->spacing) {
            *region->spacing = region->no_gaps;
        }
    }
    if (task->status || !bytes ||
        (region->role != GC_ROLE_READ && region->role != GC_ROLE_UPDATED)) {
        return;
    }
    if (region->packed) {
        respace_on_host(region->packed, region->size, region->data, region->stride, region);
    }
    GC_TASK_DO(task, transfer, region->staged, region->packed ? region->packed : region->data,
               bytes);
}

void gc_stage_in(gc_task *task, gc_regions *regions, gc_staging *staging) {
    gc_region *const end = regions->at + regions->count;
    const bool settles = !task->backend->has_own_memory || is_worth_settling(regions);
    for (const gc_region *region = regions->at; settles && region < end; region++) {
        if (region->role == GC_ROLE_LIVE) {
            settle_length(task, region);
        }
    }
    for (gc_region *region = regions->at; region < end && !task->status; region++) {
        if (!region->on_host || region->role == GC_ROLE_LIVE) {
            continue;
        }
        const uint64_t bytes = reached(region) * region->size;
        gc_log("%s stages `%s`, %" PRIu64 " bytes of host memory, and waits", task->name,
               region->name, bytes);
        if (staging->skipped && !region->stride) {
            continue;
        }
        if (region->posted) {
            *region->user = &task->device->mailbox->count;
            staging->posted = region->data;
            continue;
        }
        copy_in(task, region, bytes);
    }
}

void gc_close_gaps(gc_task *task, const gc_regions *regions) {
    for (const gc_region *region = regions->at; region < regions->at + regions->count; region++) {
        if (region->stride && !region->spacing && !region->on_host) {
            const uint64_t count = reached(region);
            *region->user = gc_scratch(task, count, region->size);
            const gc_respace_job job = gc_respacing(*region->user, region->size, region->data,
                                                    region->stride, region->size, gc_fixed(count));
            GC_TASK_DO(task, respace, &job);
        }
    }
}

static uint64_t read_count(gc_task *task, const gc_staging *staging) {
    if (staging->posted) {
        gc_drain(task);
        return task->device->mailbox->count;
    }
    uint64_t count = 0;
    gc_read(task, &count, staging->count, sizeof count);
    return count;
}

void gc_stage_out(gc_task *task, const gc_regions *regions, const gc_staging *staging) {
    for (const gc_region *region = regions->at; region < regions->at + regions->count; region++) {
        if (!region->staged || region->role < GC_ROLE_WRITTEN) {
            continue;
        }
        uint64_t count = reached(region);
        if (region->role == GC_ROLE_COUNTED) {
            count = gc_min(count, read_count(task, staging) + (uint64_t)region->extent.extra);
        }
        if (count) {
            GC_TASK_DO(task, transfer, region->packed ? region->packed : region->data,
                       region->staged, count * region->size);
        }
    }
    gc_drain(task);
    for (const gc_region *region = regions->at; region < regions->at + regions->count; region++) {
        if (region->packed && region->role >= GC_ROLE_WRITTEN && !task->status) {
            respace_on_host(region->data, region->stride, region->packed, region->size, region);
        }
        free(region->packed);
    }
    if (staging->posted && !task->status) {
        *staging->posted = task->device->mailbox->count;
    }
}
