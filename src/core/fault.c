#include "fault.h"

#include "backend.h"
#include <inttypes.h>
#include <stdlib.h>

/* The causes to keep where calls are queued, and where each call finds its own. */
enum { MANY_CAUSES = 1024, FEW_CAUSES = 32 };

static const uint64_t word_bytes = sizeof(uint64_t);

void gc_faults_open(gc_task *task, gc_fault_log *log) {
    const uint64_t bytes =
        (task->backend->has_own_memory ? GC_FAULT_WORDS : GC_FIRST_CHANNEL + 1) * word_bytes;
    log->room = task->backend->has_own_memory ? MANY_CAUSES : FEW_CAUSES;
    log->cause = calloc(log->room, sizeof *log->cause);
    if (!log->cause) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return;
    }
    log->words = task->backend->acquire(task, bytes, GC_FOR_ANYONE);
    if (!log->words) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "%s has no memory left", task->device->name);
        return;
    }
    task->backend->clear(task, log->words, bytes);
    gc_drain(task);
}

void gc_faults_close(gc_task *task, gc_fault_log *log) {
    free(log->cause);
    if (log->words) {
        task->backend->release(task, log->words, GC_FOR_ANYONE);
    }
}

/* Names that find the table full share its last place. */
static uint64_t place_of_name(gc_fault_log *log, const char *name) {
    uint64_t place = 0;
    while (place + 1 < GC_MAX_CALL_NAMES && log->names[place] && log->names[place] != name) {
        place++;
    }
    log->names[place] = place + 1 < GC_MAX_CALL_NAMES ? name : "a call";
    return place;
}

static uint32_t word_of(const gc_task *task, const gc_fault_log *log, bool waits) {
    return waits ? GC_OWN_FAULTS : GC_FIRST_CHANNEL + (task->capture ? 0 : log->channel);
}

void gc_faults_tag(gc_task *task, gc_fault_log *log, uint64_t call, bool waits) {
    const uint64_t place = place_of_name(log, task->name);
    const uint32_t which = word_of(task, log, waits);
    task->faults.word = log->words + which;
    task->faults.alarm = task->device->mailbox ? &task->device->mailbox->alarms[which] : NULL;
    task->faults.tag = (call * GC_MAX_CALL_NAMES + place) << GC_FAULT_BITS;
}

void gc_faults_withdraw(gc_task *task) {
    const gpucoll_status failure = task->status;
    task->status = GPUCOLL_OK;
    task->backend->withdraw_faults(task);
    task->status = failure;
}

gc_cause *gc_faults_note(gc_fault_log *log) {
    return &log->cause[log->causes++ % log->room];
}

/* Of a call's faults this tells the highest: a lookup's comes before those that its zero may cause,
 * and any OUT_OF_RANGE before an OVERFLOW. */
static void describe(gc_task *task, const gc_fault_log *log, uint64_t word) {
    const gc_fault fault = 1U << (63 - __builtin_clzll(word & gc_low_bits(GC_FAULT_BITS)));
    const bool overflow = fault & (GC_NO_ROOM | GC_TOO_NARROW);
    const gpucoll_status status = overflow ? GPUCOLL_ERROR_OVERFLOW : GPUCOLL_ERROR_OUT_OF_RANGE;
    for (const gc_cause *cause = log->cause; cause < log->cause + log->room; cause++) {
        const uint64_t tag = cause->call * GC_MAX_CALL_NAMES << GC_FAULT_BITS;
        if (cause->fault == fault && (tag ^ word) >> GC_FAULT_BITS < GC_MAX_CALL_NAMES) {
            gc_fail(task, status, "`%s` %s %" PRIu64, cause->argument, cause->phrase, cause->limit);
            return;
        }
    }
    gc_fail(task, status,
            overflow ? "there are more items than the output or container has room for"
                     : "an index, id, size, offset or operand in the data is out of range");
}

void gc_faults_collect(gc_task *task, const gc_fault_log *log, bool waits) {
    const uint32_t which = word_of(task, log, waits);
    gc_mailbox *mailbox = task->device->mailbox;
    if (mailbox) {
        if (!mailbox->alarms[which]) {
            return;
        }
        mailbox->alarms[which] = 0;
    }
    uint64_t word = 0;
    task->backend->transfer(task, &word, log->words + which, word_bytes);
    gc_drain(task);
    if (!word) {
        return;
    }
    task->backend->clear(task, log->words + which, word_bytes);
    gc_drain(task);
    const char *own_name = task->name;
    task->name = log->names[(word >> GC_FAULT_BITS) % GC_MAX_CALL_NAMES];
    describe(task, log, word);
    task->name = own_name;
}
