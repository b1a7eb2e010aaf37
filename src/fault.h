/* The record of data faults, from a call's tag to the status and message that the user gets. */
#ifndef GC_FAULT_H
#define GC_FAULT_H

#include "context.h"

void gc_faults_open(gc_run *run, gpucoll_context *ctx);
/* Gives a call its tag, and the word for calls that wait or for queued ones. */
void gc_faults_tag(gc_run *run, gpucoll_context *ctx, bool waits);
/* After a wait: fails the run with the fault in that word if there is one, and forgets it. */
void gc_faults_collect(gc_run *run, gpucoll_context *ctx, bool waits);
/* Takes back the faults that a queued call met before it ran out of memory. */
void gc_faults_withdraw(gc_run *run, const gpucoll_context *ctx);

#endif
