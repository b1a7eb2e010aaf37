/* Item operations on a fixedvec. */
#ifndef GC_OPS_JOBS_VECTORS_FIXEDVEC_H
#define GC_OPS_JOBS_VECTORS_FIXEDVEC_H

#include "vecarray.h"

/* One item. */
typedef struct gc_fixedvec_usage_job {
    gc_items items;
    gpucoll_fixedvec_view view;
    const uint64_t *used;
    const uint64_t *refused; /* pushes */
    const uint64_t *demand;  /* of the vectors as they are now */
    gpucoll_usage *out;
} gc_fixedvec_usage_job;

GC_INLINE gc_fault gc_fixedvec_usage_item(const gc_fixedvec_usage_job *job, uint64_t i,
                                          uint64_t n) {
    (void)i, (void)n;
    const gpucoll_fixedvec_view *view = &job->view;
    gc_put_usage(job->out, view->vectors, view->capacity, *job->used,
                 gc_max(*job->demand, view->state->peak),
                 *job->refused + view->state->refused_sizes);
    return 0;
}

/* An item for each value: its id if it is flagged, and otherwise no index. */
typedef struct gc_mask_job {
    gc_items items;
    gc_array ids;   /* left out, all are 0 */
    gc_array flags; /* optional */
    uint64_t vectors;
    gc_array out;
} gc_mask_job;

GC_INLINE gc_fault gc_mask_ids_item(const gc_mask_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const gpucoll_type type = job->flags.type;
    const bool flagged =
        !type || gc_load_bits(job->flags.data, gc_size(type), i) & gc_truth_mask(type);
    const uint64_t id = job->ids.type ? gc_index(&job->ids, i) : 0;
    gc_put_index(&job->out, i, flagged && id < job->vectors ? id : GC_NO_INDEX);
    return flagged && id >= job->vectors ? gc_miss(job->ids.type, id) : 0;
}

/* Pushes whose ids have been sorted, `*count` of them.
 *
 * `starts` says where each vector's pushes start, and then where all end. A batch that is shorter
 * than the number of vectors has none, and searches. With neither `starts` nor `sorted`, all pushes
 * are for vector 0. */
typedef struct gc_push_job {
    gc_items items;
    gpucoll_fixedvec_view view;
    gc_array sorted;
    const uint64_t *count;
    uint64_t *starts;
    gc_array moved;     /* the values, or with `targets` their places in the batch */
    gc_array targets;   /* optional: gets each value's place in the arena, in batch order */
    gc_array positions; /* optional, with `targets` */
} gc_push_job;

GC_INLINE uint64_t gc_push_start(const gc_push_job *job, uint64_t id) {
    return job->starts ? job->starts[id] : gc_lower_bound(&job->sorted, 0, *job->count, id);
}

/* An item for each entry of `starts`. */
GC_INLINE gc_fault gc_find_pushes_item(const gc_push_job *job, uint64_t i, uint64_t n) {
    (void)n;
    job->starts[i] = gc_lower_bound(&job->sorted, 0, *job->count, i);
    return 0;
}

/* An item for each push. */
GC_INLINE gc_fault gc_place_pushes_item(const gc_push_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t id = gc_index(&job->sorted, i);
    const uint64_t moved = gc_index(&job->moved, i);
    const uint64_t position = job->view.sizes[id] + (i - gc_push_start(job, id));
    if (position >= job->view.capacity) {
        return 0;
    }
    const uint64_t target = id * job->view.capacity + position;
    if (job->targets.type) {
        gc_put_index(&job->targets, moved, target);
        gc_put_index(&job->positions, moved, position);
    } else {
        gc_store_bits(job->view.arena, job->moved.type == GPUCOLL_U64 ? 8 : 4, target, moved);
    }
    return 0;
}

/* An item for each vector if there are `starts`, and otherwise for each push. */
GC_INLINE gc_fault gc_close_pushes_item(const gc_push_job *job, uint64_t i, uint64_t n) {
    (void)n;
    uint64_t id = i;
    uint64_t pushes = *job->count;
    if (job->sorted.type) {
        id = job->starts ? i : gc_index(&job->sorted, i);
        if (!job->starts && i && gc_index(&job->sorted, i - 1) == id) {
            return 0;
        }
        pushes = gc_push_start(job, id + 1) - (job->starts ? job->starts[id] : i);
    }
    const uint64_t wanted = job->view.sizes[id] + pushes;
    job->view.sizes[id] = gc_min(wanted, job->view.capacity);
    if (wanted <= job->view.capacity) {
        return 0;
    }
    job->view.refused[id] += wanted - job->view.capacity;
    return GC_NO_ROOM;
}

GC_INLINE void gc_raise_peak(const gpucoll_fixedvec_view *view, uint64_t demand) {
    if (demand > gpucoll_detail_load64(&view->state->peak)) {
        gpucoll_detail_max64(&view->state->peak, demand);
    }
}

/* `open_pop` is one item, which shortens the vector and writes `*count`. `move_popped` then has an
 * item for each piece of those elements. */
typedef struct gc_pop_job {
    gc_items items;
    gpucoll_fixedvec_view view;
    uint64_t id;
    gc_length room;
    uint64_t *count;
    void *out;
    uint32_t unit;
} gc_pop_job;

GC_INLINE gc_fault gc_open_pop_item(const gc_pop_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    const uint64_t size = job->view.sizes[job->id];
    gc_raise_peak(&job->view, size + job->view.refused[job->id]);
    *job->count = gc_min(size, gc_length_now(&job->room));
    job->view.sizes[job->id] = size - *job->count;
    return 0;
}

/* The place in the arena of the last of `n` popped elements, which comes out first. */
GC_INLINE uint64_t gc_last_popped(const gc_pop_job *job, uint64_t n) {
    return job->id * job->view.capacity + job->view.sizes[job->id] + n - 1;
}

/* The piece of the arena that is piece i of the output. */
GC_INLINE uint64_t gc_popped_piece(const gc_pop_job *job, uint64_t last, uint64_t i) {
    return i + (last - 2 * gc_item_element(&job->items, i)) * job->items.pieces;
}

/* An item for each vector. `list_gains` changes nothing, and lists the elements that `set_sizes`
 * will add: how many in `gains`, and from where in `sources`. `resize_short` needs no list, and
 * zeroes those elements as it sets the sizes. It is for vectors of up to GC_SHORT_VECTOR_BYTES. */
typedef struct gc_sizes_job {
    gc_items items;
    gpucoll_fixedvec_view view;
    gc_array sizes;
    uint64_t *gains;
    uint64_t *sources;
} gc_sizes_job;

enum { GC_SHORT_VECTOR_BYTES = 1024 };

GC_INLINE uint64_t gc_gain(const gc_sizes_job *job, uint64_t i) {
    const uint64_t size = gc_index(&job->sizes, i);
    const uint64_t old = job->view.sizes[i];
    return size > old && size <= job->view.capacity ? size - old : 0;
}

GC_INLINE gc_fault gc_list_gains_item(const gc_sizes_job *job, uint64_t i, uint64_t n) {
    (void)n;
    job->gains[i] = gc_gain(job, i);
    job->sources[i] = i * job->view.capacity + job->view.sizes[i];
    return 0;
}

GC_INLINE gc_fault gc_set_sizes_item(const gc_sizes_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t size = gc_index(&job->sizes, i);
    if (gc_is_signed(job->sizes.type) && (int64_t)size < 0) {
        return gc_negative_size(size);
    }
    if (size > job->view.capacity) {
        gc_raise_peak(&job->view, size);
        gpucoll_detail_add64(&job->view.state->refused_sizes, 1);
        return GC_NO_ROOM;
    }
    if (size < job->view.sizes[i]) {
        gc_raise_peak(&job->view, job->view.sizes[i] + job->view.refused[i]);
    }
    job->view.sizes[i] = size;
    return 0;
}

/* An item for each piece of each row that moves between two arenas. Strides count pieces. */
typedef struct gc_restride_job {
    gc_items items;
    void *to;
    const void *from;
    uint64_t to_stride;
    uint64_t from_stride;
    uint32_t unit;
} gc_restride_job;

GC_INLINE gc_fault gc_restride_item(const gc_restride_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t row = gc_item_element(&job->items, i);
    const uint64_t piece = i - row * job->items.pieces;
    gc_move_unit(job->to, row * job->to_stride + piece, job->from, row * job->from_stride + piece,
                 job->unit);
    return 0;
}

#endif
