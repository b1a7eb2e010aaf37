/* A concurrent bitset. */
#ifndef GPUCOLL_BITSET_H
#define GPUCOLL_BITSET_H

#include <gpucoll/detail/direction.h>
#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bit i is bit i % 8 of byte i / 8, as in Arrow's validity masks. Ranges are [begin, end); one
 * that runs backwards or past the size is a bad argument. */

typedef struct gpucoll_bitset gpucoll_bitset;
typedef enum gpucoll_fill {
    GPUCOLL_FILL_RESET = 0,
    GPUCOLL_FILL_SET = 1,
    GPUCOLL_FILL_FLIP = 2
} gpucoll_fill;

/* Every bit starts clear. Waits. */
gpucoll_status gpucoll_bitset_create(gpucoll_context *ctx, uint64_t bits, gpucoll_bitset **out);
void gpucoll_bitset_destroy(gpucoll_bitset *set);
uint64_t gpucoll_bitset_size(const gpucoll_bitset *set);
/* Keeps the bits that fit; new ones are clear. Earlier spans, views and graphs of it expire.
 * Waits. */
gpucoll_status gpucoll_bitset_resize(gpucoll_bitset *set, uint64_t bits);
/* The sizes must match. The contexts may differ; the call then waits. Copying a set to itself is a
 * bad argument. */
gpucoll_status gpucoll_bitset_copy(gpucoll_bitset *dst, const gpucoll_bitset *src);
gpucoll_status gpucoll_bitset_fill(gpucoll_bitset *set, uint64_t begin, uint64_t end,
                                   gpucoll_fill how);

/* `changed` is optional: true for exactly one occurrence, any one, of each index whose bit changed.
 * A skipped index's `changed` is 0. */
gpucoll_status gpucoll_bitset_set_batch(gpucoll_bitset *set, gpucoll_span indices,
                                        gpucoll_span changed);
gpucoll_status gpucoll_bitset_reset_batch(gpucoll_bitset *set, gpucoll_span indices,
                                          gpucoll_span changed);
/* An index outside the set is false, and no fault. */
gpucoll_status gpucoll_bitset_test_batch(const gpucoll_bitset *set, gpucoll_span indices,
                                         gpucoll_span out);

gpucoll_status gpucoll_bitset_count(const gpucoll_bitset *set, uint64_t *count);
gpucoll_status gpucoll_bitset_count_range(const gpucoll_bitset *set, uint64_t begin, uint64_t end,
                                          uint64_t *count);
/* `op` is AND, OR, XOR or ANDNOT, on sets of one size. `dst` and `count` are each optional; `dst`
 * may be `a` or `b`. */
gpucoll_status gpucoll_bitset_combine(gpucoll_bitset *dst, const gpucoll_bitset *a, gpucoll_op op,
                                      const gpucoll_bitset *b, uint64_t *count);
/* Lists the set bits, ascending. */
gpucoll_status gpucoll_bitset_to_indices(const gpucoll_bitset *set, gpucoll_span out,
                                         uint64_t *count);

/* Rank, select and find see the current bits: each call reads the whole set once to build a
 * directory, so give them many queries at a time. A bad position, rank or hint gives no index, and
 * no fault. */

/* The number of set bits below each position, for positions from 0 to the size; any other gives no
 * index. */
gpucoll_status gpucoll_bitset_rank_batch(const gpucoll_bitset *set, gpucoll_span positions,
                                         gpucoll_span out);
/* The set bit with each rank, or no index. */
gpucoll_status gpucoll_bitset_select_batch(const gpucoll_bitset *set, gpucoll_span ranks,
                                           gpucoll_span out);
/* The first bit equal to `value` from each hint on, wrapping at the end, or no index. */
gpucoll_status gpucoll_bitset_find_batch(const gpucoll_bitset *set, int value,
                                         gpucoll_direction direction, gpucoll_span hints,
                                         gpucoll_span out);
/* Slot allocation: sets the lowest clear bits, as many as `out` is long, and lists them. `*count`
 * is how many it found; too few is an OVERFLOW fault. */
gpucoll_status gpucoll_bitset_claim_batch(gpucoll_bitset *set, gpucoll_span out, uint64_t *count);

/* One flag per bit, in and out. Assigning another `count` than the size is a bad argument. Live
 * flags stop at their end, and leave the other bits as they were. */
gpucoll_status gpucoll_bitset_assign(gpucoll_bitset *set, gpucoll_span flags);
gpucoll_span gpucoll_bitset_flags(const gpucoll_bitset *set);
/* Packed U8 bytes, in and out. Import starts at bit `first_bit` of `bytes`. Too few `bytes` are a
 * bad argument; live ones stop at their end, and leave the other bits as they were. The span is the
 * set's own memory, for reading, and its bits past the size are clear. */
gpucoll_status gpucoll_bitset_import(gpucoll_bitset *set, gpucoll_span bytes, uint64_t first_bit);
gpucoll_span gpucoll_bitset_bytes(const gpucoll_bitset *set);

#ifdef __cplusplus
}
#endif
#endif
