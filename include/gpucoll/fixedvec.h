/* One or many vectors of a fixed capacity. */
#ifndef GPUCOLL_FIXEDVEC_H
#define GPUCOLL_FIXEDVEC_H

#include <gpucoll/span.h>
#include <gpucoll/usage.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls named as in vecarray behave as they do there. */

typedef struct gpucoll_fixedvec gpucoll_fixedvec;

/* `vectors * capacity` is below 2^44. */
gpucoll_status gpucoll_fixedvec_create(gpucoll_context *ctx, gpucoll_type type, uint64_t vectors,
                                       uint64_t capacity, gpucoll_fixedvec **out);
void gpucoll_fixedvec_destroy(gpucoll_fixedvec *vec);
gpucoll_status gpucoll_fixedvec_clear(gpucoll_fixedvec *vec);
/* A capacity below the size of a vector that remains is a bad argument. */
gpucoll_status gpucoll_fixedvec_resize(gpucoll_fixedvec *vec, uint64_t vectors, uint64_t capacity);
gpucoll_status gpucoll_fixedvec_copy(gpucoll_fixedvec *dst, const gpucoll_fixedvec *src);
/* `demand` is the peak, over all vectors, of size plus refused pushes since the last clear or
 * resize. */
gpucoll_status gpucoll_fixedvec_usage(const gpucoll_fixedvec *vec, gpucoll_usage *out);

/* Appends values[i] to vector ids[i] where flags[i] holds, in input order, so the same values
 * survive an overflow on every run. Without `ids` all go to vector 0; without `flags` all are
 * pushed. The optional `positions` gets each value's place in its vector, or no index. A value
 * whose flag is false never faults, whatever its id. */
gpucoll_status gpucoll_fixedvec_push_batch(gpucoll_fixedvec *vec, gpucoll_span ids,
                                           gpucoll_span values, gpucoll_span flags,
                                           gpucoll_span positions);
/* Moves elements off the back of one vector, last first, until `out` is full or the vector empty.
 * `*count` is how many. A bad `id` is a bad argument. */
gpucoll_status gpucoll_fixedvec_pop_batch(gpucoll_fixedvec *vec, uint64_t id, gpucoll_span out,
                                          uint64_t *count);
/* Sets every vector's size. New elements are zero; a size past the capacity is an OVERFLOW fault,
 * counts as refused, and leaves that vector as it was. `sizes` has one element per vector; live
 * ones stop at their end, and leave the other vectors as they were. */
gpucoll_status gpucoll_fixedvec_set_sizes(gpucoll_fixedvec *vec, gpucoll_span sizes);
gpucoll_status gpucoll_fixedvec_expand(const gpucoll_fixedvec *vec, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count);

/* U64, for reading, and never above the capacity. */
gpucoll_span gpucoll_fixedvec_sizes(const gpucoll_fixedvec *vec);
/* All storage, row by row: vectors * capacity elements. */
gpucoll_span gpucoll_fixedvec_arena(const gpucoll_fixedvec *vec);
/* One vector's own memory, as a live span. A bad `id` gives a span that every call refuses. */
gpucoll_span gpucoll_fixedvec_items(const gpucoll_fixedvec *vec, uint64_t id);

#ifdef __cplusplus
}
#endif
#endif
