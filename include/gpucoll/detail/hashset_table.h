/* A hash set's table, which batch calls and views share, and which is therefore ABI.
 *
 * It uses open addressing with linear probing. A slot is a word and then a mark, and is all zeros
 * while it is empty.
 *
 * The word is the key itself, or the hash of a key of more than 8 bytes. The word 0 has the slot
 * past the end to itself, so that no key is reserved.
 *
 * A mark with its top bit set holds the key's id in the others, and the slot then changes only
 * in an erase. Any other mark but 0 belongs to a call in progress. An erase moves later keys back
 * into the slots that it empties, so no empty slot ever lies between a key and its home. */
#ifndef GPUCOLL_DETAIL_HASHSET_TABLE_H
#define GPUCOLL_DETAIL_HASHSET_TABLE_H

#include <gpucoll/detail/element.h>
#include <gpucoll/detail/hashset_keys.h>
#include <gpucoll/detail/layout.h>

/* A view's `form`. */
enum {
    GPUCOLL_DETAIL_NARROW, /* words and marks of 32 bits */
    GPUCOLL_DETAIL_WIDE,   /* of 64 bits */
    GPUCOLL_DETAIL_HASHED  /* likewise, and the words are hashes */
};

/* How a GPU's thread reads the table. */
enum {
    GPUCOLL_DETAIL_AT_REST, /* nothing writes to it */
    GPUCOLL_DETAIL_CACHED,  /* from a cache that may lack the latest keys */
    GPUCOLL_DETAIL_LATEST
};

/* A key on its way along the slots. */
typedef struct gpucoll_detail_probe {
    const void *key;
    uint64_t word;
    uint64_t at;
    bool surrounded;
} gpucoll_detail_probe;

typedef struct gpucoll_detail_slot {
    uint64_t word;
    uint64_t mark;
} gpucoll_detail_slot;

enum { GPUCOLL_DETAIL_WORD, GPUCOLL_DETAIL_MARK };

GPUCOLL_INLINE bool gpucoll_detail_is_narrow(const gpucoll_hashset_view *view) {
    return view->form == GPUCOLL_DETAIL_NARROW;
}

/* The top bit of a mark. Flipping it gives the id, or else a number above any capacity. */
GPUCOLL_INLINE uint64_t gpucoll_detail_numbered(const gpucoll_hashset_view *view) {
    return (uint64_t)1 << (gpucoll_detail_is_narrow(view) ? 31 : 63);
}

GPUCOLL_INLINE void *gpucoll_detail_field(const gpucoll_hashset_view *view, uint64_t at,
                                          int field) {
    return gpucoll_detail_element(view->slots, 2 * at + (uint64_t)field,
                                  gpucoll_detail_is_narrow(view) ? 4 : 8);
}

GPUCOLL_INLINE uint64_t gpucoll_detail_load_field(const gpucoll_hashset_view *view, uint64_t at,
                                                  int field) {
    const void *place = gpucoll_detail_field(view, at, field);
    return gpucoll_detail_is_narrow(view)
               ? GPUCOLL_DETAIL_PICK(gpucoll_detail_load32((const uint32_t *)place),
                                     __atomic_load_n((const uint32_t *)place, __ATOMIC_ACQUIRE))
               : GPUCOLL_DETAIL_PICK(gpucoll_detail_load64((const uint64_t *)place),
                                     __atomic_load_n((const uint64_t *)place, __ATOMIC_ACQUIRE));
}

/* On the host it publishes what was written before. A GPU needs a fence for that. */
GPUCOLL_INLINE void gpucoll_detail_store_field(const gpucoll_hashset_view *view, uint64_t at,
                                               int field, uint64_t value) {
    void *place = gpucoll_detail_field(view, at, field);
    if (gpucoll_detail_is_narrow(view)) {
        GPUCOLL_DETAIL_PICK(gpucoll_detail_store32((uint32_t *)place, (uint32_t)value),
                            __atomic_store_n((uint32_t *)place, (uint32_t)value, __ATOMIC_RELEASE));
    } else {
        GPUCOLL_DETAIL_PICK(gpucoll_detail_store64((uint64_t *)place, value),
                            __atomic_store_n((uint64_t *)place, value, __ATOMIC_RELEASE));
    }
}

/* Sets a field that is 0, and returns what it found. */
GPUCOLL_INLINE uint64_t gpucoll_detail_fill_field(const gpucoll_hashset_view *view, uint64_t at,
                                                  int field, uint64_t value) {
    void *place = gpucoll_detail_field(view, at, field);
    return gpucoll_detail_is_narrow(view)
               ? GPUCOLL_DETAIL_PICK(
                     atomicCAS((uint32_t *)place, 0, (uint32_t)value),
                     __sync_val_compare_and_swap((uint32_t *)place, 0, (uint32_t)value))
               : GPUCOLL_DETAIL_PICK(atomicCAS((unsigned long long *)place, 0, value),
                                     __sync_val_compare_and_swap((uint64_t *)place, 0, value));
}

/* Reads a slot's two fields with one instruction. */
#define GPUCOLL_DETAIL_LOAD_PAIR(order, bits, constraint, word, mark, place)                       \
    asm volatile("ld." order ".v2.u" bits " {%0, %1}, [%2];"                                       \
                 : constraint(word), constraint(mark)                                              \
                 : "l"(place)                                                                      \
                 : "memory")

/* The GPU's memory model takes that instruction as two loads in no order, so beside a mark with an
 * id the word may still read as 0. It changes only from 0, so any other value is final.
 *
 * A mark with an id is acquired where keys are hashed, since the key is read next. */
GPUCOLL_INLINE gpucoll_detail_slot gpucoll_detail_read_slot(const gpucoll_hashset_view *view,
                                                            uint64_t at, int reading) {
    gpucoll_detail_slot slot;
#ifdef __CUDA_ARCH__
    const void *place = gpucoll_detail_field(view, at, GPUCOLL_DETAIL_WORD);
    if (gpucoll_detail_is_narrow(view)) {
        uint2 both;
        if (reading == GPUCOLL_DETAIL_LATEST) {
            GPUCOLL_DETAIL_LOAD_PAIR("relaxed.gpu", "32", "=r", both.x, both.y, place);
        } else {
            both = __ldca((const uint2 *)place);
        }
        slot.word = both.x;
        slot.mark = both.y;
    } else if (reading != GPUCOLL_DETAIL_AT_REST && view->form == GPUCOLL_DETAIL_HASHED) {
        GPUCOLL_DETAIL_LOAD_PAIR("acquire.gpu", "64", "=l", slot.word, slot.mark, place);
    } else if (reading == GPUCOLL_DETAIL_LATEST) {
        GPUCOLL_DETAIL_LOAD_PAIR("relaxed.gpu", "64", "=l", slot.word, slot.mark, place);
    } else {
        ulonglong2 both = __ldca((const ulonglong2 *)place);
        slot.word = both.x;
        slot.mark = both.y;
    }
#else
    (void)reading;
    slot.mark = gpucoll_detail_load_field(view, at, GPUCOLL_DETAIL_MARK);
    slot.word = gpucoll_detail_load_field(view, at, GPUCOLL_DETAIL_WORD);
#endif
    return slot;
}

GPUCOLL_INLINE uint64_t gpucoll_detail_word_of(const gpucoll_hashset_view *view, const void *key,
                                               bool surrounded) {
    return view->form == GPUCOLL_DETAIL_HASHED
               ? gpucoll_detail_key_hash(gpucoll_detail_open_key(key, view->key_size, surrounded),
                                         view->seed)
               : gpucoll_detail_key_part(key, view->key_size, 0);
}

GPUCOLL_INLINE gpucoll_detail_probe gpucoll_detail_start_probe(const gpucoll_hashset_view *view,
                                                               const void *key, uint64_t word) {
    uint64_t hash =
        view->form == GPUCOLL_DETAIL_HASHED ? word : gpucoll_detail_mix(word ^ view->seed);
    uint64_t home = GPUCOLL_DETAIL_PICK(
        __umul64hi(hash, view->slot_count),
        (uint64_t)(__extension__(unsigned __int128) hash * view->slot_count >> 64));
    gpucoll_detail_probe probe = {key, word, word ? home : view->slot_count, false};
    return probe;
}

GPUCOLL_INLINE gpucoll_detail_key_reader
gpucoll_detail_sought_key(const gpucoll_hashset_view *view, const gpucoll_detail_probe *probe) {
    return gpucoll_detail_open_key(probe->key, view->key_size, probe->surrounded);
}

GPUCOLL_INLINE void gpucoll_detail_step(const gpucoll_hashset_view *view,
                                        gpucoll_detail_probe *probe) {
    probe->at = probe->at + 1 < view->slot_count ? probe->at + 1 : 0;
}

GPUCOLL_INLINE void *gpucoll_detail_key_of(const gpucoll_hashset_view *view, uint64_t id) {
    return gpucoll_detail_element(view->keys, id, view->key_size);
}

/* The keys by id are padded to whole words. */
GPUCOLL_INLINE gpucoll_detail_key_reader gpucoll_detail_held_key(const gpucoll_hashset_view *view,
                                                                 uint64_t id) {
    return gpucoll_detail_open_key(gpucoll_detail_key_of(view, id), view->key_size, true);
}

/* Returns the key's id if that is below the capacity. Otherwise it returns -1, and leaves the probe
 * at the first slot that does not show such an id and its word. There is always one. */
GPUCOLL_INLINE int64_t gpucoll_detail_seek(const gpucoll_hashset_view *view,
                                           gpucoll_detail_probe *probe, int reading) {
    for (;; gpucoll_detail_step(view, probe)) {
        gpucoll_detail_slot slot = gpucoll_detail_read_slot(view, probe->at, reading);
        uint64_t id = slot.mark ^ gpucoll_detail_numbered(view);
        bool lacks_word =
            reading != GPUCOLL_DETAIL_AT_REST && !slot.word && probe->at != view->slot_count;
        if (id >= view->capacity || lacks_word) {
            return -1;
        }
        if (slot.word == probe->word &&
            (view->form != GPUCOLL_DETAIL_HASHED ||
             gpucoll_detail_same_key(gpucoll_detail_sought_key(view, probe),
                                     gpucoll_detail_held_key(view, id)))) {
            return (int64_t)id;
        }
    }
}

#endif
