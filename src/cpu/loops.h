/* The inner loops. loops.c is compiled once for each instruction set, and a context picks a table.
 * Every table gives the same bits. */
#ifndef GC_CPU_LOOPS_H
#define GC_CPU_LOOPS_H

#include "candidate.h"
#include "ops/input.h"
#include "spills.h"
#include "steps.h"
#include "threads.h"
#include "words.h"

struct gc_combine_job;

/* The most columns in a strip. */
enum { GC_STRIP_COLUMNS = 1024 };

/* Does some columns of segment s, which has these rows. */
typedef gc_fault gc_strip_work(const void *job, uint64_t s, gc_range rows, gc_range columns);

/* The elements of an iterator that are evaluated at a time. */
enum { GC_TILE = 512 };

/* An output this large would only flush the caches, so it is written around them. */
enum { GC_STREAM_BYTES = 32 << 20 };

/* A scan of n consecutive elements. Numbers are the bits of the scan's type.
 *
 * An element's result is base op (local op element). Whole blocks of 64 bytes, counted from `in` or
 * the start of a segment, are summed as a tree of neighbours, and what is left one by one.
 *
 * A product of floats goes on from `latest` instead, and so overflows or vanishes where a loop
 * does. Its `local` becomes NaN once that is too large or small to stand for the elements. */
typedef struct gc_sweep {
    const void *in;
    const void *upcoming; /* is prefetched in step with `in` */
    void *out;            /* optional */
    uint64_t n;
    const uint32_t *ends; /* of the segments that end here, in order */
    uint32_t closed;      /* how many those are */
    void *totals;         /* optional, for those segments */
    bool exclusive;
    bool stream;      /* `out` is aligned to 16 bytes, and no segment ends here */
    uint64_t start;   /* the `base` of a new segment */
    uint64_t opening; /* the `latest` of a new segment */
    /* The segment in progress, before and after. */
    uint64_t base;
    uint64_t local;
    uint64_t latest; /* result */
} gc_sweep;

/* The loops for one operator and type. */
typedef struct gc_operator_loops {
    void (*sweep)(gc_sweep *sweep);
    uint64_t (*fold)(uint64_t left, uint64_t right);
    /* Leaves `op` over some terms in the row `sums`, and gives that to row `target` of the output,
     * unless it is no index. A float product that `updates` starts from that row. */
    gc_fault (*reduce_terms)(const struct gc_rows_job *job, gc_range terms, void *sums,
                             uint64_t target);
    gc_scatter_terms *scatter_terms;
    gc_strip_work *arg_strip; /* takes a gc_rows_job */
} gc_operator_loops;

/* A list of the set bits in `words` masks, which stops at `limit`, no more than their number. */
typedef struct gc_listing {
    const uint64_t *masks;
    uint64_t words;
    uint64_t limit;
    uint32_t size; /* of an element of `out` */
    void *out;
} gc_listing;

typedef struct gc_loops {
    /* Writes the n elements from `first` to the start of `out`. */
    gc_fault (*read)(const gc_input *in, uint64_t first, uint64_t n, void *out);
    /* Likewise the elements at n positions, which it overwrites. */
    gc_fault (*pick)(const gc_input *in, uint64_t *positions, int n, void *out);
    gc_range_work *zip; /* takes a gc_zip_job */

    /* Writes n flags from `first` as bits, and clears the rest of the last word. */
    gc_fault (*pack)(const gc_input *flags, uint64_t first, uint64_t n, uint64_t *masks);
    /* Does words [begin, end) of a job, whole, and returns their set bits if it has a `count`. */
    uint64_t (*combine)(const struct gc_combine_job *job, uint64_t begin, uint64_t end);
    uint64_t (*count)(const uint64_t *words, uint64_t n);
    /* Lists from[bit], for numbers of any size. */
    void (*list_values)(const gc_listing *listing, const void *from);
    /* Lists first + bit, in 4 or 8 bytes. */
    void (*list_places)(const gc_listing *listing, uint64_t first);

    /* Writes `nodes` nodes of a tree of minima, from their children. */
    void (*minima)(uint32_t size, gc_key_rule rule, const void *in, uint64_t nodes, void *out);
    /* The least of n keys, at least one, and its first place among them. */
    gc_candidate (*first_least)(uint32_t size, const gc_key_rule *rule, const void *keys,
                                uint32_t n);

    /* For an ADD of single F32 or F64 with indices and offsets. Finishes the segments from s on,
     * and returns the first that has a bad index, has more than GC_MOST_IN_TURN terms, or reaches
     * term `end`, which lies past s's start. */
    uint64_t (*sum_segments)(const struct gc_rows_job *job, uint64_t s, uint64_t end);

    gc_range_work *dot_pieces;   /* takes a gc_dot_job, and places in its output */
    gc_strip_work *affine_strip; /* takes a gc_affine_rows_job */

    const gc_operator_loops *(*of_operator)(gpucoll_op op, gpucoll_type type);
    gc_machine_step *const *steps;
} gc_loops;

extern const gc_loops gc_loops_portable;
extern const gc_loops gc_loops_avx2;
extern const gc_loops gc_loops_avx512;

static inline const gc_loops *gc_loops_of(const gc_task *task) {
    return task->device->state;
}

#endif
