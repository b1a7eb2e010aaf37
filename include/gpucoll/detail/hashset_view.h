/* The hash set's view calls. Include <gpucoll/view.h>, which gives the rules for all of them.
 *
 * `key` points to one key of the set's type, and needs no alignment. */
#ifndef GPUCOLL_DETAIL_HASHSET_VIEW_H
#define GPUCOLL_DETAIL_HASHSET_VIEW_H

#include <gpucoll/detail/hashset_table.h>
#include <gpucoll/detail/lanes.h>

/* Most keys that are found at all are found in a GPU's nearest cache. */
GPUCOLL_INLINE int64_t gpucoll_detail_seek_latest(const gpucoll_hashset_view *view,
                                                  gpucoll_detail_probe *probe) {
    int64_t id = GPUCOLL_DETAIL_PICK(gpucoll_detail_seek(view, probe, GPUCOLL_DETAIL_CACHED), -1);
    return id < 0 ? gpucoll_detail_seek(view, probe, GPUCOLL_DETAIL_LATEST) : id;
}

/* For the thread that has locked the probe's slot. It fills the slot, or empties it again. */
GPUCOLL_INLINE int64_t gpucoll_detail_add_key(const gpucoll_hashset_view *view,
                                              const gpucoll_detail_probe *probe) {
    gpucoll_detail_hashset_state *state = view->state;
    uint64_t id = gpucoll_detail_count_one(&state->used);
    if (id >= view->capacity) {
        gpucoll_detail_store_field(view, probe->at, GPUCOLL_DETAIL_MARK, 0);
        gpucoll_detail_pull_back(&state->used, view->capacity);
        gpucoll_detail_count_one(&state->refused_in_views);
        return -1;
    }
    gpucoll_detail_copy_element(gpucoll_detail_key_of(view, id), probe->key, view->key_size);
    gpucoll_detail_store_field(view, probe->at, GPUCOLL_DETAIL_WORD, probe->word);
    GPUCOLL_DETAIL_PICK(__threadfence(), (void)0);
    gpucoll_detail_store_field(view, probe->at, GPUCOLL_DETAIL_MARK,
                               gpucoll_detail_numbered(view) | id);
    return (int64_t)id;
}

/* Adds the key unless the set holds it, and returns its id, or -1 if it is new and the set is full.
 * Ids are in order of arrival, and follow on from gpucoll_hashset_view_size: it takes none that an
 * erase has freed. The optional `fresh` becomes true for the one call that added the key, and false
 * for any other. It may wait for another thread's insert into the same slot. */
GPUCOLL_INLINE int64_t gpucoll_hashset_view_insert(gpucoll_hashset_view view, const void *key,
                                                   bool *fresh) {
    enum { LOCKED = 1 };
    int64_t id = -1;
    bool locked = false;
    if (view.slot_count) {
        gpucoll_detail_probe probe =
            gpucoll_detail_start_probe(&view, key, gpucoll_detail_word_of(&view, key, false));
        while (!locked && (id = gpucoll_detail_seek_latest(&view, &probe)) < 0) {
            locked = !gpucoll_detail_load_field(&view, probe.at, GPUCOLL_DETAIL_MARK) &&
                     !gpucoll_detail_fill_field(&view, probe.at, GPUCOLL_DETAIL_MARK, LOCKED);
            if (locked) {
                id = gpucoll_detail_add_key(&view, &probe);
            }
        }
    }
    if (fresh) {
        *fresh = locked && id >= 0;
    }
    return id;
}

/* The key's id, or -1 if the set lacks it. It never waits. */
GPUCOLL_INLINE int64_t gpucoll_hashset_view_find(gpucoll_hashset_view view, const void *key) {
    if (!view.slot_count) {
        return -1;
    }
    gpucoll_detail_probe probe =
        gpucoll_detail_start_probe(&view, key, gpucoll_detail_word_of(&view, key, false));
    return gpucoll_detail_seek_latest(&view, &probe);
}

/* The number of ids that have been given out: of keys, and of free ids among theirs. */
GPUCOLL_INLINE uint64_t gpucoll_hashset_view_size(gpucoll_hashset_view view) {
    uint64_t used = view.slot_count ? gpucoll_detail_load64(&view.state->used) : 0;
    return used < view.capacity ? used : view.capacity;
}

#endif
