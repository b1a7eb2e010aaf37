/* The fixedvec's view calls. Include <gpucoll/view.h>, which gives the rules for all of them.
 * A bad id acts as a vector that is both empty and full, and counts as no refusal. */
#ifndef GPUCOLL_DETAIL_FIXEDVEC_VIEW_H
#define GPUCOLL_DETAIL_FIXEDVEC_VIEW_H

#include <gpucoll/detail/element.h>
#include <gpucoll/detail/layout.h>

GPUCOLL_INLINE void *gpucoll_detail_fixedvec_at(gpucoll_fixedvec_view view, uint64_t id,
                                                uint64_t position) {
    return gpucoll_detail_element(view.arena, id * view.capacity + position, view.element_size);
}

/* Takes the next position of a vector. */
GPUCOLL_INLINE bool gpucoll_detail_fixedvec_reserve(gpucoll_fixedvec_view view, uint64_t id,
                                                    uint64_t *position) {
    if (id >= view.vectors) {
        return false;
    }
    *position = gpucoll_detail_add64(view.sizes + id, 1);
    if (*position < view.capacity) {
        return true;
    }
    /* Only refusals subtract, each what it added, so the size never falls below the capacity. */
    gpucoll_detail_add64(view.sizes + id, ~(uint64_t)0);
    gpucoll_detail_add64(view.refused + id, 1);
    return false;
}

/* Reading first spares most callers an atomic on the one word that all vectors share. */
GPUCOLL_INLINE void gpucoll_detail_fixedvec_raise_peak(gpucoll_fixedvec_view view,
                                                       uint64_t demand) {
    if (gpucoll_detail_load64(&view.state->peak) < demand) {
        gpucoll_detail_max64(&view.state->peak, demand);
    }
}

/* How many elements each vector has room for. */
GPUCOLL_INLINE uint64_t gpucoll_fixedvec_view_capacity(gpucoll_fixedvec_view view) {
    return view.capacity;
}

/* The vector's number of elements. It is never above the capacity, even while pushes race. */
GPUCOLL_INLINE uint64_t gpucoll_fixedvec_view_size(gpucoll_fixedvec_view view, uint64_t id) {
    uint64_t size = id < view.vectors ? gpucoll_detail_load64(view.sizes + id) : 0;
    return size < view.capacity ? size : view.capacity;
}

/* Whether the vector has no element. */
GPUCOLL_INLINE bool gpucoll_fixedvec_view_empty(gpucoll_fixedvec_view view, uint64_t id) {
    return gpucoll_fixedvec_view_size(view, id) == 0;
}

/* Whether the vector has no room left. */
GPUCOLL_INLINE bool gpucoll_fixedvec_view_full(gpucoll_fixedvec_view view, uint64_t id) {
    return id >= view.vectors || gpucoll_fixedvec_view_size(view, id) == view.capacity;
}

/* The vector's first element; NULL for a bad id. */
GPUCOLL_INLINE void *gpucoll_fixedvec_view_data(gpucoll_fixedvec_view view, uint64_t id) {
    return id < view.vectors ? gpucoll_detail_fixedvec_at(view, id, 0) : GPUCOLL_DETAIL_NULL;
}

/* Appends room for one element, for the caller to write; NULL if the vector is full. */
GPUCOLL_INLINE void *gpucoll_fixedvec_view_emplace(gpucoll_fixedvec_view view, uint64_t id) {
    uint64_t position;
    return gpucoll_detail_fixedvec_reserve(view, id, &position)
               ? gpucoll_detail_fixedvec_at(view, id, position)
               : GPUCOLL_DETAIL_NULL;
}

/* Appends the element at `value`, which needs no alignment. Returns its position, or -1 if the
 * vector is full or `value` is NULL. Racing pushes land in any order. */
GPUCOLL_INLINE int64_t gpucoll_fixedvec_view_push(gpucoll_fixedvec_view view, uint64_t id,
                                                  const void *value) {
    uint64_t position;
    if (!value || !gpucoll_detail_fixedvec_reserve(view, id, &position)) {
        return -1;
    }
    gpucoll_detail_copy_element(gpucoll_detail_fixedvec_at(view, id, position), value,
                                view.element_size);
    return (int64_t)position;
}

/* The calls below are serial: while one runs, no other thread may use that vector. */

/* Appends the element at `value`, with no atomic. False if the vector is full, which counts as a
 * refusal, or if `value` is NULL. */
GPUCOLL_INLINE bool gpucoll_fixedvec_view_push_serial(gpucoll_fixedvec_view view, uint64_t id,
                                                      const void *value) {
    if (!value || id >= view.vectors) {
        return false;
    }
    uint64_t size = view.sizes[id];
    if (size >= view.capacity) {
        view.refused[id]++;
        return false;
    }
    gpucoll_detail_copy_element(gpucoll_detail_fixedvec_at(view, id, size), value,
                                view.element_size);
    view.sizes[id] = size + 1;
    return true;
}

/* The last element; NULL if the vector is empty. */
GPUCOLL_INLINE void *gpucoll_fixedvec_view_back(gpucoll_fixedvec_view view, uint64_t id) {
    uint64_t size = gpucoll_fixedvec_view_size(view, id);
    return size != 0 ? gpucoll_detail_fixedvec_at(view, id, size - 1) : GPUCOLL_DETAIL_NULL;
}

/* Gives the vector `size` elements, of which new ones are zero. A size past the capacity is
 * refused, and leaves the vector as it was. */
GPUCOLL_INLINE bool gpucoll_fixedvec_view_resize(gpucoll_fixedvec_view view, uint64_t id,
                                                 uint64_t size) {
    if (id >= view.vectors) {
        return false;
    }
    if (size > view.capacity) {
        gpucoll_detail_add64(&view.state->refused_sizes, 1);
        gpucoll_detail_fixedvec_raise_peak(view, size);
        return false;
    }
    uint64_t before = gpucoll_fixedvec_view_size(view, id);
    if (size < before) {
        gpucoll_detail_fixedvec_raise_peak(view, before + view.refused[id]);
    } else if (size > before) {
        memset(gpucoll_detail_fixedvec_at(view, id, before), 0,
               (size - before) * view.element_size);
    }
    view.sizes[id] = size;
    return true;
}

/* Moves the last element to `out`, or drops it if `out` is NULL. False if the vector is empty. */
GPUCOLL_INLINE bool gpucoll_fixedvec_view_pop(gpucoll_fixedvec_view view, uint64_t id, void *out) {
    uint64_t size = gpucoll_fixedvec_view_size(view, id);
    if (size == 0) {
        return false;
    }
    if (out) {
        gpucoll_detail_copy_element(out, gpucoll_detail_fixedvec_at(view, id, size - 1),
                                    view.element_size);
    }
    gpucoll_detail_fixedvec_raise_peak(view, size + view.refused[id]);
    view.sizes[id] = size - 1;
    return true;
}

/* Empties one vector; false for a bad id. Unlike gpucoll_fixedvec_clear, it leaves the demand and
 * the refusals in `usage`. */
GPUCOLL_INLINE bool gpucoll_fixedvec_view_clear(gpucoll_fixedvec_view view, uint64_t id) {
    return gpucoll_fixedvec_view_resize(view, id, 0);
}

#endif
