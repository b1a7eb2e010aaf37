/* A hash set that numbers its keys. */
#ifndef GPUCOLL_HASHSET_H
#define GPUCOLL_HASHSET_H

#include <gpucoll/span.h>
#include <gpucoll/usage.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Distinct keys get the ids 0, 1, 2 and so on, in order of first appearance, and so the same ones
 * on every run and back end. Values live in your own arrays, at those ids, so one container serves
 * as a set, a map, a group-by and a join.
 *
 * A key is an integer of any width, or a record of at most 64 bytes. Keys are equal if their bytes
 * are, a struct's padding included. No key is reserved. Floats are refused. */

typedef struct gpucoll_hashset gpucoll_hashset;

/* Creates an empty set with room for `capacity` keys.
 *
 * A capacity of 2^32 - 1 or more is OUT_OF_MEMORY. Waits. */
gpucoll_status gpucoll_hashset_create(gpucoll_context *ctx, gpucoll_type type, uint64_t capacity,
                                      gpucoll_hashset **out);

/* Frees the set. */
void gpucoll_hashset_destroy(gpucoll_hashset *set);

/* Forgets all keys and refusals, so that the next key gets the id 0. */
gpucoll_status gpucoll_hashset_clear(gpucoll_hashset *set);

/* Changes the capacity, and keeps every key and its id. It forgets refusals, so that they can be
 * retried: `demand` becomes `used`.
 *
 * A capacity below `used` is a bad argument. Earlier spans, views and graphs expire. Waits. */
gpucoll_status gpucoll_hashset_resize(gpucoll_hashset *set, uint64_t capacity);

/* Gives `dst` the capacity, keys and ids of `src`, which has the same type.
 *
 * The contexts may differ. Copying a set to itself is a bad argument. Otherwise it acts as a resize
 * does. */
gpucoll_status gpucoll_hashset_copy(gpucoll_hashset *dst, const gpucoll_hashset *src);

/* Reports how many keys the set holds, as `used`, and how many it has refused. `vectors` is 1.
 *
 * `out` may be in GPU memory; the call is then queued. */
gpucoll_status gpucoll_hashset_usage(const gpucoll_hashset *set, gpucoll_usage *out);

/* Adds the keys that the set lacks. `ids` gets each key's id, and the flags `fresh` mark the first
 * occurrence of each key that was added. In an empty set, the keys {70, 20, 70, 50} give:
 *
 *     ids     0 1 0 2
 *     fresh   1 1 0 1
 *
 * Each output is optional. An exact fit succeeds. A batch whose new keys do not all fit adds none,
 * and is an OVERFLOW: the new keys get no index, the others get their ids, and `fresh` is all 0.
 * Each occurrence of a new key then counts as refused. `demand` is the largest `used` plus refused
 * occurrences of any batch, which is enough, and may be far more. A later batch that fits succeeds.
 */
gpucoll_status gpucoll_hashset_insert_batch(gpucoll_hashset *set, gpucoll_span keys,
                                            gpucoll_span ids, gpucoll_span fresh);

/* Writes each key's id, or no index if the set lacks it. */
gpucoll_status gpucoll_hashset_find_batch(const gpucoll_hashset *set, gpucoll_span keys,
                                          gpucoll_span ids);

/* The keys by id: a live span of the set's own memory, for reading.
 *
 * Its `count` is the capacity, and its `live_count` points to the number of keys. */
gpucoll_span gpucoll_hashset_keys(const gpucoll_hashset *set);

#ifdef __cplusplus
}
#endif
#endif
