/* Vectors of any length, carved from one arena. */
#ifndef GPUCOLL_VECARRAY_H
#define GPUCOLL_VECARRAY_H

#include <gpucoll/span.h>
#include <gpucoll/usage.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Vector `id` is arena[slot[id]] to arena[slot[id] + size[id] - 1], as in Arrow's large list view.
 * Stored slots always lie in [0, capacity]. `ids` is optional throughout, and then stands for 0, 1,
 * 2 and so on. */

typedef struct gpucoll_vecarray gpucoll_vecarray;

/* The bytes that gpucoll_vecarray_create would ask the allocator for, or UINT64_MAX if that is
 * more. */
uint64_t gpucoll_vecarray_footprint(gpucoll_type type, uint64_t vectors, uint64_t capacity);

/* Creates `vectors` empty vectors, which share an arena of `capacity` elements.
 *
 * The arena starts as zeros. `capacity` is below 2^44. Waits. */
gpucoll_status gpucoll_vecarray_create(gpucoll_context *ctx, gpucoll_type type, uint64_t vectors,
                                       uint64_t capacity, gpucoll_vecarray **out);

/* Frees the vectors and their arena. */
void gpucoll_vecarray_destroy(gpucoll_vecarray *array);

/* Empties every vector, and makes the whole arena free again. */
gpucoll_status gpucoll_vecarray_clear(gpucoll_vecarray *array);

/* Changes the number of vectors and the capacity, and keeps the vectors that remain. It forgets
 * refusals, so that they can be retried: `demand` becomes `used`.
 *
 * It never compacts. Slots and `used` stay, except that a slot past the new capacity becomes
 * that capacity. A capacity below `used` is a bad argument. Earlier spans, views and graphs
 * expire. Waits. */
gpucoll_status gpucoll_vecarray_resize(gpucoll_vecarray *array, uint64_t vectors,
                                       uint64_t capacity);

/* Gives `dst` the shape and contents of `src`, which has the same type.
 *
 * The contexts may differ. Copying an array to itself is a bad argument. Otherwise it acts as a
 * resize does. */
gpucoll_status gpucoll_vecarray_copy(gpucoll_vecarray *dst, const gpucoll_vecarray *src);

/* Reports how full the arena is, and how much it has refused.
 *
 * `out` may be in GPU memory; the call is then queued. */
gpucoll_status gpucoll_vecarray_usage(const gpucoll_vecarray *array, gpucoll_usage *out);

/* Gives vector ids[i] room for sizes[i] elements, back to back in input order, and writes their
 * places to the optional `slots`. In an empty arena, the sizes {3, 1, 4} get the slots
 * {0, 3, 4}.
 *
 * New vectors hold undefined values. An id that is allocated again gets a new vector; within one
 * batch one of its requests wins, whole.
 *
 * An exact fit succeeds. The first request that does not fit is refused, and so is every later
 * one, even if empty, until a clear or resize. That is an OVERFLOW fault. The vector becomes
 * empty, its stored slot is the capacity, and `slots` gets no index.
 *
 * A request with a bad id or a negative size is skipped: it takes no room, and `slots` gets no
 * index. A negative size leaves its vector unchanged, and is an OUT_OF_RANGE fault unless it is
 * -1. An unsigned size of all ones is a huge request. */
gpucoll_status gpucoll_vecarray_alloc_batch(gpucoll_vecarray *array, gpucoll_span ids,
                                            gpucoll_span sizes, gpucoll_span slots);

/* Allocates as gpucoll_vecarray_alloc_batch does, and fills the new vectors from `values`, which
 * holds their elements back to back. The sizes {2, 1} and the values {7, 8, 9} make the vectors
 * {7, 8} and 9.
 *
 * Too few values are an OUT_OF_RANGE fault, and the missing ones are zero. Values missing from a
 * refused request fault too. A request with a bad id still consumes its values. Surplus values
 * are ignored. */
gpucoll_status gpucoll_vecarray_assign_batch(gpucoll_vecarray *array, gpucoll_span ids,
                                             gpucoll_span sizes, gpucoll_span values);

/* Groups values by key: clears, then gives vector k the values whose key is k, in input order.
 * With the keys {1, 0, 1} and the values {7, 8, 9}, vector 0 is {8} and vector 1 is {7, 9}.
 *
 * It allocates as one batch of all ids would, so the slots are the exclusive sum of the sizes.
 * After an overflow, the refused vectors' stored slots equal `used`. */
gpucoll_status gpucoll_vecarray_group(gpucoll_vecarray *array, gpucoll_span keys,
                                      gpucoll_span values);

/* Writes the vectors `ids` back to back. If vector 0 is {7, 8} and vector 2 is {9}, the ids
 * {2, 0} give:
 *
 *     values    9 7 8    and `*count` is 3
 *     owners    0 1 1    for each element, its vector's position in `ids`
 *     offsets   0 1 3    where each vector starts, and then the total
 *
 * Each output is optional. `offsets` is written even on an overflow, and one that is too short
 * is a bad argument. A bad id reads as an empty vector, and is an OUT_OF_RANGE fault. */
gpucoll_status gpucoll_vecarray_expand(const gpucoll_vecarray *array, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count);

/* Where each vector starts in the arena, as U64: the container's own memory, for reading. */
gpucoll_span gpucoll_vecarray_slots(const gpucoll_vecarray *array);

/* Each vector's size, as U64: the container's own memory, for reading. */
gpucoll_span gpucoll_vecarray_sizes(const gpucoll_vecarray *array);

/* All `capacity` elements: the container's own memory, which may be written. */
gpucoll_span gpucoll_vecarray_arena(const gpucoll_vecarray *array);

#ifdef __cplusplus
}
#endif
#endif
