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

/* Creates `vectors` empty vectors, each with room for `capacity` elements.
 *
 * `vectors * capacity` is below 2^44. */
gpucoll_status gpucoll_fixedvec_create(gpucoll_context *ctx, gpucoll_type type, uint64_t vectors,
                                       uint64_t capacity, gpucoll_fixedvec **out);

/* Frees the vectors. */
void gpucoll_fixedvec_destroy(gpucoll_fixedvec *vec);

/* Empties every vector, and forgets refusals. */
gpucoll_status gpucoll_fixedvec_clear(gpucoll_fixedvec *vec);

/* Changes the number of vectors and the capacity of each, and keeps the vectors that remain.
 *
 * A capacity below the size of a vector that remains is a bad argument. */
gpucoll_status gpucoll_fixedvec_resize(gpucoll_fixedvec *vec, uint64_t vectors, uint64_t capacity);

/* Gives `dst` the shape and contents of `src`, which has the same type. */
gpucoll_status gpucoll_fixedvec_copy(gpucoll_fixedvec *dst, const gpucoll_fixedvec *src);

/* Reports how full the vectors are, and how much they have refused.
 *
 * `demand` is the peak, over all vectors, of size plus refused pushes since the last clear or
 * resize. */
gpucoll_status gpucoll_fixedvec_usage(const gpucoll_fixedvec *vec, gpucoll_usage *out);

/* Appends values[i] to vector ids[i] where flags[i] holds. The optional `positions` gets each
 * value's place in its vector, or no index: into empty vectors, the ids {1, 0, 1} give
 * {0, 0, 1}.
 *
 * Values go in input order, so the same ones survive an overflow on every run. Without `ids` all
 * go to vector 0, and without `flags` all are pushed. A value whose flag is false never faults,
 * whatever its id. */
gpucoll_status gpucoll_fixedvec_push_batch(gpucoll_fixedvec *vec, gpucoll_span ids,
                                           gpucoll_span values, gpucoll_span flags,
                                           gpucoll_span positions);

/* Moves elements off the back of one vector, last first, until `out` is full or the vector
 * empty. From {7, 8, 9}, an `out` of two gets {9, 8}.
 *
 * `*count` is how many. A bad `id` is a bad argument. */
gpucoll_status gpucoll_fixedvec_pop_batch(gpucoll_fixedvec *vec, uint64_t id, gpucoll_span out,
                                          uint64_t *count);

/* Gives vector k the size sizes[k], by dropping its last elements or adding zeros.
 *
 * A size past the capacity is an OVERFLOW fault, counts as refused, and leaves that vector as it
 * was. `sizes` has one element per vector; live ones stop at their end, and leave the other
 * vectors as they were. */
gpucoll_status gpucoll_fixedvec_set_sizes(gpucoll_fixedvec *vec, gpucoll_span sizes);

/* Writes the vectors `ids` back to back, with the outputs of gpucoll_vecarray_expand. */
gpucoll_status gpucoll_fixedvec_expand(const gpucoll_fixedvec *vec, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count);

/* Each vector's size, as U64 and never above the capacity: the container's own memory, for
 * reading. */
gpucoll_span gpucoll_fixedvec_sizes(const gpucoll_fixedvec *vec);

/* All storage, row by row: element k of vector `id` is at id * capacity + k. */
gpucoll_span gpucoll_fixedvec_arena(const gpucoll_fixedvec *vec);

/* One vector's elements, as a live span of its own memory.
 *
 * A bad `id` gives a span that every call refuses. */
gpucoll_span gpucoll_fixedvec_items(const gpucoll_fixedvec *vec, uint64_t id);

#ifdef __cplusplus
}
#endif
#endif
