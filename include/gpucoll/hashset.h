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
 * An erased key leaves its id free. The set's length is the number of ids that it has given out
 * since the last clear, free ones included.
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
 * retried: `demand` becomes the length.
 *
 * A capacity below the length is a bad argument. Earlier spans, views and graphs expire. Waits. */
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

/* Reports the set's length, which is `used` unless it has free ids.
 *
 * `length` may be in GPU memory; the call is then queued. */
gpucoll_status gpucoll_hashset_length(const gpucoll_hashset *set, uint64_t *length);

/* Adds the keys that the set lacks. `ids` gets each key's id, and the flags `fresh` mark the first
 * occurrence of each key that was added. In an empty set, the keys {70, 20, 70, 50} give:
 *
 *     ids     0 1 0 2
 *     fresh   1 1 0 1
 *
 * New keys take the free ids first, the lowest first. So the set refuses no keys that fit its
 * capacity, and gets no slower, however many have come and gone.
 *
 * Each output is optional. An exact fit succeeds. A batch whose new keys do not all fit adds none,
 * and is an OVERFLOW: the new keys get no index, the others get their ids, and `fresh` is all 0.
 * Each occurrence of a new key then counts as refused. `demand` is the largest `used` plus refused
 * occurrences of any batch, which is enough, and may be far more. A later batch that fits succeeds.
 */
gpucoll_status gpucoll_hashset_insert_batch(gpucoll_hashset *set, gpucoll_span keys,
                                            gpucoll_span ids, gpucoll_span fresh);

/* Adds keys as gpucoll_hashset_insert_batch does, and makes room if they do not fit.
 *
 * The capacity follows the distinct keys and not the batch: it grows to at most four times the
 * number held, or 1024. If it grows, the call acts as a resize does. Waits. */
gpucoll_status gpucoll_hashset_insert_growing(gpucoll_hashset *set, gpucoll_span keys,
                                              gpucoll_span ids, gpucoll_span fresh);

/* Removes keys. Every other key keeps its id. The optional `ids` gets the id that each key gave up.
 * From a set of {70, 20, 50}, the keys {50, 9, 70, 50} give 2, no index, 0 and no index.
 *
 * It takes time in proportion to the batch, and leaves refusals as they are. */
gpucoll_status gpucoll_hashset_erase_batch(gpucoll_hashset *set, gpucoll_span keys,
                                           gpucoll_span ids);

/* Writes each key's id, or no index if the set lacks it. */
gpucoll_status gpucoll_hashset_find_batch(const gpucoll_hashset *set, gpucoll_span keys,
                                          gpucoll_span ids);

/* Writes the key of each id, and the flags `held`. Each output is optional.
 *
 * An id that no key has, whatever its value, gives zeros and false, and no fault. */
gpucoll_status gpucoll_hashset_keys_batch(const gpucoll_hashset *set, gpucoll_span ids,
                                          gpucoll_span keys, gpucoll_span held);

/* Replaces the contents, and forgets refusals: keys[k] gets the id k where held[k] is true, or
 * everywhere without `held`. The other ids below the length of `keys` are free. So it restores what
 * gpucoll_hashset_keys_batch wrote out for the ids below the set's length.
 *
 * More keys than the capacity are a bad argument. A key that is held twice keeps its first id, and
 * is an OUT_OF_RANGE fault. */
gpucoll_status gpucoll_hashset_assign(gpucoll_hashset *set, gpucoll_span keys, gpucoll_span held);

/* The keys by id, with zeros at the free ones: a live span of the set's own memory, for reading.
 *
 * Its `count` is the capacity, and its `live_count` points to the length. */
gpucoll_span gpucoll_hashset_keys(const gpucoll_hashset *set);

#ifdef __cplusplus
}
#endif
#endif
