/* The vecarray's view calls. Include <gpucoll/view.h>, which gives the rules for all of them. */
#ifndef GPUCOLL_DETAIL_VECARRAY_VIEW_H
#define GPUCOLL_DETAIL_VECARRAY_VIEW_H

#include <gpucoll/detail/element.h>
#include <gpucoll/detail/lanes.h>
#include <gpucoll/detail/layout.h>

/* Gives vector `id` `size` elements, which hold undefined values, and returns them. One caller per
 * id. An exact fit succeeds. The first request that does not fit, and every later one until a clear
 * or resize, is refused: NULL, and an empty vector. A bad id gives NULL and takes no room. */
GPUCOLL_INLINE void *gpucoll_vecarray_view_alloc(gpucoll_vecarray_view view, uint64_t id,
                                                 uint64_t size) {
    if (id >= view.vectors) {
        return GPUCOLL_DETAIL_NULL;
    }
    uint64_t asked = size < GPUCOLL_DETAIL_DEMAND_LIMIT ? size : GPUCOLL_DETAIL_DEMAND_LIMIT;
    uint64_t *cursor = &view.state->cursor;
    uint64_t start = GPUCOLL_DETAIL_PICK(gpucoll::detail::fetch_add_together(cursor, asked),
                                         gpucoll_detail_add64(cursor, asked));
    bool fits = start + asked <= view.capacity;
    gpucoll_detail_store64(view.slots + id, fits ? start : view.capacity);
    gpucoll_detail_store64(view.sizes + id, fits ? size : 0);
    if (fits) {
        return gpucoll_detail_element(view.arena, start, view.element_size);
    }
    if (start + asked > GPUCOLL_DETAIL_DEMAND_LIMIT) {
        gpucoll_detail_pull_back(cursor, GPUCOLL_DETAIL_DEMAND_LIMIT);
    }
    if (start <= view.capacity) {
        gpucoll_detail_store64(&view.state->stopped_at, start);
    }
    gpucoll_detail_add64(&view.state->refused, 1);
    return GPUCOLL_DETAIL_NULL;
}

/* The vector's number of elements: 0 for a refused vector and for a bad id. */
GPUCOLL_INLINE uint64_t gpucoll_vecarray_view_size(gpucoll_vecarray_view view, uint64_t id) {
    return id < view.vectors ? gpucoll_detail_load64(view.sizes + id) : 0;
}

/* Where the vector starts in the arena, from 0 to the capacity. UINT64_MAX for a bad id. */
GPUCOLL_INLINE uint64_t gpucoll_vecarray_view_slot(gpucoll_vecarray_view view, uint64_t id) {
    return id < view.vectors ? gpucoll_detail_load64(view.slots + id) : ~(uint64_t)0;
}

/* The vector's first element: NULL for a refused vector and for a bad id. An empty vector that
 * lies where the refusals began cannot be told from a refused one. */
GPUCOLL_INLINE void *gpucoll_vecarray_view_data(gpucoll_vecarray_view view, uint64_t id) {
    if (id >= view.vectors) {
        return GPUCOLL_DETAIL_NULL;
    }
    uint64_t slot = gpucoll_vecarray_view_slot(view, id);
    if (gpucoll_vecarray_view_size(view, id) == 0 &&
        gpucoll_detail_load64(&view.state->cursor) > view.capacity &&
        (slot == view.capacity || slot >= gpucoll_detail_load64(&view.state->stopped_at))) {
        return GPUCOLL_DETAIL_NULL;
    }
    return gpucoll_detail_element(view.arena, slot, view.element_size);
}

#endif
