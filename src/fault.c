#include "fault.h"

#include "compose.h"

static const uint64_t word_bytes = sizeof(uint64_t);

void gc_faults_open(gc_run *run, gpucoll_context *ctx) {
    ctx->fault_words = ctx->backend->acquire(run, 2 * word_bytes, false);
    if (!ctx->fault_words) {
        gc_fail(run, GPUCOLL_ERROR_OUT_OF_MEMORY, "%s has no memory left", ctx->device.name);
        return;
    }
    ctx->backend->clear(run, ctx->fault_words, 2 * word_bytes);
    gc_drain(ctx->backend, run);
}

void gc_faults_tag(gc_run *run, gpucoll_context *ctx, bool waits) {
    uint64_t place = 0;
    while (ctx->names[place] && ctx->names[place] != run->name) {
        place++;
    }
    ctx->names[place] = run->name;
    run->faults.word = ctx->fault_words + waits;
    run->faults.alarm = ctx->device.mailbox ? &ctx->device.mailbox->alarms[waits] : NULL;
    run->faults.tag = (++ctx->calls * GC_MAX_CALL_NAMES + place) << GC_FAULT_BITS;
}

/* The word is multiplied by whether it holds another call's tag. */
void gc_faults_withdraw(gc_run *run, const gpucoll_context *ctx) {
    gc_zip_job job = {.a = gc_array_input(GPUCOLL_U64, run->faults.word),
                      .b = run->faults.word,
                      .length = gc_fixed(1),
                      .op = GPUCOLL_OP_MUL,
                      .out = run->faults.word};
    gc_add_map(&job.a, GPUCOLL_OP_SHR, GC_FAULT_BITS);
    gc_add_map(&job.a, GPUCOLL_OP_NE, run->faults.tag >> GC_FAULT_BITS);
    gc_add_cast(&job.a, GPUCOLL_U64);
    const gpucoll_status failure = run->status;
    run->status = GPUCOLL_OK;
    ctx->backend->zip(run, &job);
    run->status = failure;
}

void gc_faults_collect(gc_run *run, gpucoll_context *ctx, bool waits) {
    gc_mailbox *mailbox = ctx->device.mailbox;
    if (mailbox) {
        if (!mailbox->alarms[waits]) {
            return;
        }
        mailbox->alarms[waits] = 0;
    }
    uint64_t word = 0;
    ctx->backend->transfer(run, &word, ctx->fault_words + waits, word_bytes);
    gc_drain(ctx->backend, run);
    if (!word) {
        return;
    }
    ctx->backend->clear(run, ctx->fault_words + waits, word_bytes);
    gc_drain(ctx->backend, run);
    const char *own_name = run->name;
    run->name = ctx->names[(word >> GC_FAULT_BITS) % GC_MAX_CALL_NAMES];
    if (word & GC_OUT_OF_RANGE) {
        gc_fail(run, GPUCOLL_ERROR_OUT_OF_RANGE,
                "an index, id, size, offset or operand in the data is out of range");
    } else {
        gc_fail(run, GPUCOLL_ERROR_OVERFLOW,
                "there are more items than the output or container has room for");
    }
    run->name = own_name;
}
