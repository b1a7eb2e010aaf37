#include "set_model.h"

#include <stdlib.h>
#include <string.h>

struct set empty_set(gpucoll_type type, uint64_t capacity) {
    return (struct set){.type = type,
                        .usage = {.vectors = 1, .capacity = capacity},
                        .keys = calloc(capacity + 1, width_of(type)),
                        .held = calloc(capacity + 1, 1),
                        .heads = calloc(capacity + 1, sizeof(uint32_t)),
                        .links = calloc(capacity + 1, sizeof(uint32_t))};
}

struct set resized_set(const struct set *set, uint64_t capacity) {
    struct set made = empty_set(set->type, capacity);
    for (uint64_t id = 0; id < set->length; id++) {
        set_append(&made, set->held[id] ? set_key(set, id) : NULL);
    }
    return made;
}

void replace_set(struct set *set, struct set with) {
    free(set->keys);
    free(set->held);
    free(set->heads);
    free(set->links);
    *set = with;
}

const unsigned char *set_key(const struct set *set, uint64_t id) {
    return set->keys + id * width_of(set->type);
}

/* The link that leads to the key, or that ends its chain. */
static uint32_t *link_to(const struct set *set, const unsigned char *key) {
    uint64_t hash = 0;
    for (size_t k = 0; k < width_of(set->type); k++) {
        hash = (hash + key[k] + 1) * 0x100000001B3;
    }
    uint32_t *link = &set->heads[hash % (set->usage.capacity + 1)];
    while (*link && memcmp(key, set_key(set, *link - 1), width_of(set->type)) != 0) {
        link = &set->links[*link - 1];
    }
    return link;
}

uint64_t set_find(const struct set *set, const unsigned char *key) {
    return (uint64_t)*link_to(set, key) - 1;
}

static void give(struct set *set, uint64_t id, const unsigned char *key) {
    set->length = larger(set->length, id + 1);
    set->usage.demand = larger(set->usage.demand, set->length);
    if (key) {
        move_elements(set->type, set->keys, id, key, 0, 1);
        *link_to(set, key) = (uint32_t)id + 1;
        set->links[id] = 0;
        set->held[id] = true;
        set->usage.used++;
    }
}

void set_add(struct set *set, const unsigned char *key) {
    while (set->held[set->first_free]) {
        set->first_free++;
    }
    give(set, set->first_free, key);
}

void set_append(struct set *set, const unsigned char *key) {
    give(set, set->length, key);
}

uint64_t set_erase(struct set *set, const unsigned char *key) {
    uint32_t *link = link_to(set, key);
    const uint64_t id = (uint64_t)*link - 1;
    if (*link) {
        *link = set->links[id];
        memset(set->keys + id * width_of(set->type), 0, width_of(set->type));
        set->held[id] = false;
        set->usage.used--;
        set->first_free = smaller(set->first_free, id);
    }
    return id;
}
