#include "staging.h"

#include "backend.h"
#include "memory.h"
#include "message.h"
#include <inttypes.h>

bool gc_locate_regions(gc_task *task, gc_regions *regions) {
    bool on_host = !task->backend->has_own_memory;
    for (gc_region *region = regions->at; region < regions->at + regions->count; region++) {
        if (!region->count || !region->user) {
            continue;
        }
        const gc_place place = task->backend->locate(task, region->data);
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
        if (staging->skipped) {
            continue;
        }
        if (region->posted) {
            *region->user = &task->device->mailbox->count;
            staging->posted = region->data;
            continue;
        }
        *region->user = region->staged = gc_scratch(task, bytes, 1);
        if (bytes && (region->role == GC_ROLE_READ || region->role == GC_ROLE_UPDATED)) {
            GC_TASK_DO(task, transfer, region->staged, region->data, bytes);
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
            GC_TASK_DO(task, transfer, region->data, region->staged, count * region->size);
        }
    }
    gc_drain(task);
    if (staging->posted && !task->status) {
        *staging->posted = task->device->mailbox->count;
    }
}
