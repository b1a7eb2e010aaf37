/* Tells GPU memory from the host's, so that a CPU context refuses what it would crash on. */
#ifndef GC_CPU_LOCATE_H
#define GC_CPU_LOCATE_H

#include "backend.h"

gc_place gc_cpu_locate(gc_task *task, const void *address);

#endif
