/* The job that runs a compiled loop body. */
#ifndef GC_OPS_JOBS_MACHINE_H
#define GC_OPS_JOBS_MACHINE_H

#include "ops/family.h"
#include "ops/machine/program.h"

/* An array whose elements start `step` elements apart. */
typedef struct gc_spaced {
    void *data;
    uint64_t count;
    uint64_t step;
    gc_fault fault; /* of an index outside it: one bit, or none */
} gc_spaced;

/* Runs the program for each i below the length. The three lists are in host memory: the program,
 * an array for each port that it uses, and the first value of each uniform. */
typedef struct gc_machine_job {
    const gc_program *program;
    const gc_spaced *arrays;
    const uint64_t *uniforms;
    gc_length length;
} gc_machine_job;

#define GC_MACHINE_OPERATIONS(X) X(run, gc_machine_job)

typedef struct gc_machine_ops {
    GC_MACHINE_OPERATIONS(GC_ENTRY)
} gc_machine_ops;

#endif
