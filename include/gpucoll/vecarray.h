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

/* The bytes that create would ask the allocator for. It saturates. */
uint64_t gpucoll_vecarray_footprint(gpucoll_type type, uint64_t vectors, uint64_t capacity);
/* Every vector starts empty, and the arena zero. `capacity` is below 2^44. Waits. */
gpucoll_status gpucoll_vecarray_create(gpucoll_context *ctx, gpucoll_type type, uint64_t vectors,
                                       uint64_t capacity, gpucoll_vecarray **out);
void gpucoll_vecarray_destroy(gpucoll_vecarray *array);
/* Every vector becomes empty, and the arena free. */
gpucoll_status gpucoll_vecarray_clear(gpucoll_vecarray *array);
/* Keeps the vectors that remain, and forgets refusals, so that they can be retried. A capacity
 * below `used` is a bad argument. Waits. Earlier spans, views and graphs expire. It never compacts:
 * slots and `used` stay, except that a slot past the new capacity becomes that capacity, and
 * `demand` becomes `used`. */
gpucoll_status gpucoll_vecarray_resize(gpucoll_vecarray *array, uint64_t vectors,
                                       uint64_t capacity);
/* `dst` takes the shape and contents of `src`, of the same type. The contexts may differ. Otherwise
 * as resize. Copying an array to itself is a bad argument. */
gpucoll_status gpucoll_vecarray_copy(gpucoll_vecarray *dst, const gpucoll_vecarray *src);
/* `out` may be in GPU memory; the call is then queued. */
gpucoll_status gpucoll_vecarray_usage(const gpucoll_vecarray *array, gpucoll_usage *out);

/* Gives vector ids[i] sizes[i] elements, back to back in input order, and writes their places to
 * the optional `slots`. An exact fit succeeds. The first request that does not fit, and every later
 * one until a clear or resize, is refused: an OVERFLOW fault, an empty vector, and no index in
 * `slots`. A request with a bad id or a negative size takes no room. An id that is allocated again
 * gets a new vector; within one batch one of its requests wins, whole. New vectors hold undefined
 * values. An empty request after a refusal counts as refused too, and a refused vector's stored
 * slot is the capacity. A skipped request gets no index in `slots`. A negative size leaves its
 * vector unchanged, and is an OUT_OF_RANGE fault unless it is -1; an unsigned size of all ones is a
 * huge request. */
gpucoll_status gpucoll_vecarray_alloc_batch(gpucoll_vecarray *array, gpucoll_span ids,
                                            gpucoll_span sizes, gpucoll_span slots);
/* Allocates likewise, and fills the new vectors from `values`, which holds every request's elements
 * back to back. Too few values are an OUT_OF_RANGE fault, and the missing ones are zero. Values
 * missing from a refused request fault too. A request with a bad id still consumes its values.
 * Surplus values are ignored. */
gpucoll_status gpucoll_vecarray_assign_batch(gpucoll_vecarray *array, gpucoll_span ids,
                                             gpucoll_span sizes, gpucoll_span values);
/* Clears, then gives vector k the values whose key is k, in input order. It allocates as one batch
 * of all ids would, so the slots are the exclusive sum of the sizes. After an overflow, the refused
 * vectors' stored slots equal `used`. */
gpucoll_status gpucoll_vecarray_group(gpucoll_vecarray *array, gpucoll_span keys,
                                      gpucoll_span values);
/* Writes the vectors `ids` back to back. `owners` gets, for each element, its vector's position in
 * `ids`. `offsets` gets where each vector starts, and then the total, even on an overflow. A bad id
 * reads as an empty vector, and is an OUT_OF_RANGE fault. Each output is optional. `offsets` that
 * are too short are a bad argument. */
gpucoll_status gpucoll_vecarray_expand(const gpucoll_vecarray *array, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count);

/* The container's own memory. Slots and sizes are U64, for reading; the arena may be written. */
gpucoll_span gpucoll_vecarray_slots(const gpucoll_vecarray *array);
gpucoll_span gpucoll_vecarray_sizes(const gpucoll_vecarray *array);
gpucoll_span gpucoll_vecarray_arena(const gpucoll_vecarray *array);

#ifdef __cplusplus
}
#endif
#endif
