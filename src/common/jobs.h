/* The operations that each back end implements in its own way, and what each is given.
 *
 * Every pointer is in the back end's own memory, and every argument has been checked. Any length
 * may be 0. Elements past a length are neither read nor written. */
#ifndef GC_COMMON_JOBS_H
#define GC_COMMON_JOBS_H

#include "input.h"
#include "requests.h"

/* X(name, job) */
#define GC_OPERATIONS(X)                                                                           \
    X(copy, gc_copy_job)                                                                           \
    X(zip, gc_zip_job)                                                                             \
    X(select, gc_select_job)                                                                       \
    X(scan, gc_scan_job)                                                                           \
    X(reduce, gc_scan_job)                                                                         \
    X(sort, gc_sort_job)                                                                           \
    X(ragged, gc_ragged_job)                                                                       \
    X(allocate, gc_allocate_job)                                                                   \
    X(change_bits, gc_bits_job)                                                                    \
    X(test_bits, gc_bits_job)                                                                      \
    X(combine_bits, gc_combine_job)                                                                \
    X(pack_bits, gc_pack_job)

/* out[i] = in[i]. It may be in place, but not through a lookup. Unless it `may_fail`, it takes no
 * scratch, and so cannot run out of memory. */
typedef struct gc_copy_job {
    gc_input in;
    gc_length length;
    void *out;
    bool may_fail;
} gc_copy_job;

/* out[i] = a[i] op b[i], perhaps in place. If `single`, b[0] serves every i, and nothing happens
 * when `b_length` is 0. */
typedef struct gc_zip_job {
    gc_input a;
    const void *b;
    gc_length length;
    gc_length b_length;
    gpucoll_op op;
    bool single;
    void *out;
} gc_zip_job;

/* Writes the flagged elements to `out`, from place *base (or 0) up to place `room`. Only those that
 * it writes are evaluated. `*count`, if given, gets the number flagged, and is not read, so it may
 * lie in the mailbox. Unless `quiet`, too little room is an overflow. The flags have any numeric
 * type. */
typedef struct gc_select_job {
    gc_input in;
    gc_input flags;
    gc_length length;
    gc_length room;
    const uint64_t *base;
    void *out;
    uint64_t *count;
    bool quiet;
} gc_select_job;

/* The work is done in `in.type`, which has 32 or 64 bits. `init`, `out` and `totals` are optional.
 * Runs are groups if `width` is not 0, segments if `offsets` is given, and otherwise the whole
 * input.
 *
 * `scan` is given `out` when the run is the whole input. For segments it writes the totals of those
 * that are not empty, and reports no fault for bad offsets, but stays within its arrays whatever
 * they hold. `reduce` takes the whole input, and writes `totals` only. */
typedef struct gc_scan_job {
    gc_input in;
    gc_length length;
    gpucoll_op op;
    bool exclusive;
    uint32_t width;
    gc_array offsets;
    gc_length offsets_length; /* one more than the number of segments; a live one may be 0 */
    const void *init;
    void *out;
    void *totals;
} gc_scan_job;

/* A stable sort of `keys` into `sorted`, whose type is U32 or U64. If `moved` is given, its
 * elements of 4 or 8 bytes get each key's element of `payload`, or its place in `keys` if there is
 * none.
 *
 * If `bounded`, keys have any index type, those that are not below `limit` are dropped with the
 * fault that gc_miss gives, and `*count` gets the number kept. Otherwise keys have the type of
 * `sorted`, and there is no count. Elements of the outputs past those kept stay as they were.
 *
 * A bounded sort may have `starts` and `sizes`. They get the place and the length of the run of
 * each key below `limit`, and `sorted` is then only room to work in. It may also have a `home`,
 * which gets the elements of `moved` in its place if it holds them all. */
typedef struct gc_sort_job {
    gc_array keys;
    gc_length length;
    bool bounded;
    uint64_t limit;
    const void *payload;
    gc_array sorted;
    gc_array moved;
    uint64_t *count;
    uint64_t *starts;
    uint64_t *sizes;
    gc_array home;
} gc_sort_job;

/* Visits the places from begins[0] up to `end`. Place e belongs to the last run r with
 * begins[r] <= e, and its source is element s = sources[r] + e - begins[r] of `from`. `begins`
 * never falls, and may pass `end`. Where e is below its count, each optional output is written:
 * values[e] = from[s], or zero if s is not below `from_length`, and owners[e] = r.
 * If `erase`, from[s] is zeroed instead. It takes no scratch. */
typedef struct gc_ragged_job {
    const uint64_t *begins;
    const uint64_t *sources;
    gc_length runs;
    gc_length end;
    gc_array from;
    gc_length from_length;
    gc_array values;
    gc_array owners;
    bool erase;
} gc_ragged_job;

/* `change_bits` gives each index's bit `value`, and says in the optional `flags` which changed; a
 * bad index has the fault that gc_miss gives. `test_bits` writes each bit to `flags`. Neither takes
 * scratch. */
typedef struct gc_bits_job {
    uint32_t *words;
    uint64_t size;
    gc_array indices;
    gc_length length;
    bool value;
    uint8_t *flags;
} gc_bits_job;

/* Over bits [begin, end): `dst` = `a` op `b`, or `a` alone if there is no `b`, and `*count` gets
 * the set bits of that. `dst` and `count` are optional, `dst` may be `a` or `b`, and `count` may
 * lie in the mailbox. With a `b`, the range is the whole set. Sets are padded with clear bits to a
 * multiple of 128 bytes. */
typedef struct gc_combine_job {
    uint64_t *dst;
    const uint64_t *a;
    const uint64_t *b;
    gpucoll_op op;
    uint64_t begin;
    uint64_t end;
    uint64_t *count;
} gc_combine_job;

/* Bit i of `words` becomes flags[i]. Bits past the length stay. */
typedef struct gc_pack_job {
    gc_input flags;
    gc_length length;
    uint32_t *words;
} gc_pack_job;

#endif
