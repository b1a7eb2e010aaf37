/* Writing the elements that masks mark. */
#ifndef GC_CPU_LISTING_H
#define GC_CPU_LISTING_H

#include "loops.h"

/* A bit for each element from `first` on, of which `count` are set. */
typedef struct gc_marks {
    uint64_t first;
    const uint64_t *masks;
    uint64_t words;
    uint64_t count;
} gc_marks;

/* Writes the marked elements. The first goes to `place` in `out`, which
 * is filled as far as it reaches. */
gc_fault gc_cpu_list(const gc_loops *loops, const gc_input *in, const gc_marks *marks, gc_array out,
                     uint64_t place);

#endif
