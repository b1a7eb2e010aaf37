/* The record of data faults, from a call's tag to the status and message that the user gets. */
#ifndef GC_CORE_FAULT_H
#define GC_CORE_FAULT_H

#include "task.h"

enum { GC_MAX_CALL_NAMES = 128 };

/* What one fault means in one call. It reads "`argument` phrase limit". */
typedef struct gc_cause {
    uint64_t call;
    gc_fault fault;
    char argument[36]; /* a copy, since it may be the user's name for a span */
    const char *phrase;
    uint64_t limit;
} gc_cause;

/* A fault's tag holds the number of its call, and the place of the call's name here. */
typedef struct gc_fault_log {
    uint64_t calls;
    const char *names[GC_MAX_CALL_NAMES];
    uint64_t *words; /* in the back end's memory */
    uint32_t channel;
    /* The latest causes, in a ring: a queued call's fault is found after the call has gone. */
    uint64_t causes;
    uint64_t room;
    gc_cause *cause;
} gc_fault_log;

void gc_faults_open(gc_task *task, gc_fault_log *log);
void gc_faults_close(gc_task *task, gc_fault_log *log);
/* Where the next cause goes. */
gc_cause *gc_faults_note(gc_fault_log *log);
/* Gives a call its tag, and its word: its own if it waits, and otherwise a channel's. */
void gc_faults_tag(gc_task *task, gc_fault_log *log, uint64_t call, bool waits);
/* After a wait: fails the task with the fault in that word if there is one, and forgets it. */
void gc_faults_collect(gc_task *task, const gc_fault_log *log, bool waits);
/* Takes back the faults that a queued call met before it ran out of memory. */
void gc_faults_withdraw(gc_task *task);

#endif
