/* A serial hash set: the keys by id, and a chained table of them. */
#ifndef TESTS_SET_MODEL_H
#define TESTS_SET_MODEL_H

#include "../support/reference.h"

struct set {
    gpucoll_type type;
    gpucoll_usage usage;
    uint64_t length;
    uint64_t first_free; /* no lower id is */
    unsigned char *keys;
    uint8_t *held;
    uint32_t *heads, *links; /* an id plus 1 */
};

struct set empty_set(gpucoll_type type, uint64_t capacity);
/* With the same keys and ids, and no refusals. */
struct set resized_set(const struct set *set, uint64_t capacity);
void replace_set(struct set *set, struct set with);

const unsigned char *set_key(const struct set *set, uint64_t id);
uint64_t set_find(const struct set *set, const unsigned char *key);
/* For a key that the set lacks, and has room for. */
void set_add(struct set *set, const unsigned char *key);
/* Gives out the id after the last: to `key`, or to none if that is NULL. */
void set_append(struct set *set, const unsigned char *key);
/* Returns the id that the key gave up, or NO_INDEX. */
uint64_t set_erase(struct set *set, const unsigned char *key);

#endif
