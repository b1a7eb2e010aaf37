/* Accumulates rows through indices, in the order of the terms. */
#ifndef GC_SHARED_SCATTER_ROWS_H
#define GC_SHARED_SCATTER_ROWS_H

#include "core/call.h"

struct gc_rows_job;

/* The job has `targets` in any order, and no weights or indices. It is changed on the way. */
void gc_do_scatter_rows(gc_call *call, struct gc_rows_job *job);

#endif
