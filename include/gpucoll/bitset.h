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

/* Creates a set of `bits` bits, all clear. Waits. */
gpucoll_status gpucoll_bitset_create(gpucoll_context *ctx, uint64_t bits, gpucoll_bitset **out);

/* Frees the set. */
void gpucoll_bitset_destroy(gpucoll_bitset *set);

/* The number of bits, set or clear. */
uint64_t gpucoll_bitset_size(const gpucoll_bitset *set);

/* Changes the number of bits. Those that fit are kept, and new ones are clear.
 *
 * Earlier spans, views and graphs of the set expire. Waits. */
gpucoll_status gpucoll_bitset_resize(gpucoll_bitset *set, uint64_t bits);

/* Gives `dst` the bits of `src`, which must have the same size.
 *
 * The contexts may differ; the call then waits. Copying a set to itself is a bad argument. */
gpucoll_status gpucoll_bitset_copy(gpucoll_bitset *dst, const gpucoll_bitset *src);

/* Resets, sets or flips every bit in [begin, end). */
gpucoll_status gpucoll_bitset_fill(gpucoll_bitset *set, uint64_t begin, uint64_t end,
                                   gpucoll_fill how);

/* Sets the bit at each index, and flags in the optional `changed` those that were clear. In an
 * empty set, {5, 2, 5} gives {1, 1, 0} or {0, 1, 1}.
 *
 * The flag is true for exactly one occurrence, any one, of each index whose bit changed. For a
 * skipped index it is 0. */
gpucoll_status gpucoll_bitset_set_batch(gpucoll_bitset *set, gpucoll_span indices,
                                        gpucoll_span changed);

/* Clears the bit at each index, and flags those that were set, as gpucoll_bitset_set_batch does. */
gpucoll_status gpucoll_bitset_reset_batch(gpucoll_bitset *set, gpucoll_span indices,
                                          gpucoll_span changed);

/* Reads bits as flags: out[i] is bit indices[i].
 *
 * An index outside the set is false, and no fault. */
gpucoll_status gpucoll_bitset_test_batch(const gpucoll_bitset *set, gpucoll_span indices,
                                         gpucoll_span out);

/* Counts the set bits. */
gpucoll_status gpucoll_bitset_count(const gpucoll_bitset *set, uint64_t *count);

/* Counts the set bits in [begin, end). */
gpucoll_status gpucoll_bitset_count_range(const gpucoll_bitset *set, uint64_t begin, uint64_t end,
                                          uint64_t *count);

/* Combines two sets of one size bit by bit, dst = a op b, and counts the set bits of the result.
 *
 * `op` is AND, OR, XOR or ANDNOT. `dst` and `count` are each optional, and `dst` may be `a` or
 * `b`. */
gpucoll_status gpucoll_bitset_combine(gpucoll_bitset *dst, const gpucoll_bitset *a, gpucoll_op op,
                                      const gpucoll_bitset *b, uint64_t *count);

/* Lists the positions of the set bits, ascending. The bits {0, 1, 1, 0, 1} give {1, 2, 4}, and
 * `*count` is 3. */
gpucoll_status gpucoll_bitset_to_indices(const gpucoll_bitset *set, gpucoll_span out,
                                         uint64_t *count);

/* Rank, select and find see the current bits: each call reads the whole set once to build a
 * directory, so give them many queries at a time. A bad position, rank or hint gives no index, and
 * no fault. */

/* Counts the set bits below each position. With bits 1, 2 and 4 set, the positions {1, 4, 5}
 * give {0, 2, 3}.
 *
 * Positions go from 0 to the size; any other gives no index. */
gpucoll_status gpucoll_bitset_rank_batch(const gpucoll_bitset *set, gpucoll_span positions,
                                         gpucoll_span out);

/* Finds the set bit with each rank, counting from 0. With bits 1, 2 and 4 set, the ranks
 * {2, 0, 3} give 4, 1 and no index. */
gpucoll_status gpucoll_bitset_select_batch(const gpucoll_bitset *set, gpucoll_span ranks,
                                           gpucoll_span out);

/* Finds the first bit equal to `value` from each hint on, in `direction`. With bits 1, 2 and 4
 * set, a set bit FORWARD from 3 is 4.
 *
 * The search wraps at the end, and gives no index if there is no such bit. */
gpucoll_status gpucoll_bitset_find_batch(const gpucoll_bitset *set, int value,
                                         gpucoll_direction direction, gpucoll_span hints,
                                         gpucoll_span out);

/* Allocates slots: sets the lowest clear bits, as many as `out` is long, and lists them. With
 * bits 1, 2 and 4 set, two claims give {0, 3}.
 *
 * `*count` is how many it found. Too few is an OVERFLOW fault. */
gpucoll_status gpucoll_bitset_claim_batch(gpucoll_bitset *set, gpucoll_span out, uint64_t *count);

/* Sets the bits from flags: bit i becomes flags[i].
 *
 * Another `count` than the size is a bad argument. Live flags stop at their end, and leave the
 * other bits as they were. */
gpucoll_status gpucoll_bitset_assign(gpucoll_bitset *set, gpucoll_span flags);

/* The bits as an input of flags: element i is bit i. */
gpucoll_span gpucoll_bitset_flags(const gpucoll_bitset *set);

/* Sets the bits from packed U8 bytes: bit i becomes bit `first_bit` + i of `bytes`.
 *
 * Too few `bytes` are a bad argument. Live ones stop at their end, and leave the other bits as
 * they were. */
gpucoll_status gpucoll_bitset_import(gpucoll_bitset *set, gpucoll_span bytes, uint64_t first_bit);

/* The bits as packed U8 bytes: the set's own memory, for reading.
 *
 * Its bits past the size are clear. */
gpucoll_span gpucoll_bitset_bytes(const gpucoll_bitset *set);

#ifdef __cplusplus
}
#endif
#endif
