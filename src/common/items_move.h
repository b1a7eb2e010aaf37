/* Item operations on plain arrays: scatters, the search, and the check of segment offsets. */
#ifndef GC_COMMON_ITEMS_MOVE_H
#define GC_COMMON_ITEMS_MOVE_H

#include "item_range.h"
#include "operators.h"

typedef struct gc_scatter_job {
    gc_items items;
    const void *in;
    gc_array indices;
    gc_array out;
    uint32_t unit; /* the bytes of one piece */
    gpucoll_op op;
} gc_scatter_job;

GC_INLINE gc_fault gc_scatter_item(const gc_scatter_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t element = gc_item_element(&job->items, i);
    const uint64_t index = gc_index(&job->indices, element);
    if (index >= job->out.count) {
        return gc_miss(job->indices.type, index);
    }
    gc_move_unit(job->out.data, i + (index - element) * job->items.pieces, job->in, i, job->unit);
    return 0;
}

#ifdef __CUDA_ARCH__
template <class U, class S>
__device__ bool gc_integer_atomic(U *at, U value, gpucoll_op op, bool is_signed) {
    switch (op) {
    case GPUCOLL_OP_ADD: atomicAdd(at, value); return true;
    case GPUCOLL_OP_AND: atomicAnd(at, value); return true;
    case GPUCOLL_OP_OR: atomicOr(at, value); return true;
    case GPUCOLL_OP_XOR: atomicXor(at, value); return true;
    case GPUCOLL_OP_MIN:
        is_signed ? atomicMin((S *)at, (S)value) : atomicMin(at, value);
        return true;
    case GPUCOLL_OP_MAX:
        is_signed ? atomicMax((S *)at, (S)value) : atomicMax(at, value);
        return true;
    default: return false;
    }
}

/* Applies the operator with one instruction, if the GPU has it. */
static __device__ bool gc_native_atomic(void *at, gpucoll_type type, gpucoll_op op,
                                        uint64_t value) {
    if (!gc_is_float(type)) {
        return gc_size(type) == 4
                   ? gc_integer_atomic<unsigned, int>((unsigned *)at, value, op, gc_is_signed(type))
                   : gc_integer_atomic<unsigned long long, long long>(
                         (unsigned long long *)at, value, op, gc_is_signed(type));
    }
    /* The F32 instruction flushes subnormals, which cannot matter beside an addend this large. */
    if (op != GPUCOLL_OP_ADD || (type == GPUCOLL_F32 && fabsf(gc_f32(value)) < 0x1p-100f)) {
        return false;
    }
    type == GPUCOLL_F32 ? atomicAdd((float *)at, gc_f32(value))
                        : atomicAdd((double *)at, gc_f64(value));
    return true;
}
#endif

GC_INLINE gc_fault gc_scatter_reduce_item(const gc_scatter_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t index = gc_index(&job->indices, i);
    if (index >= job->out.count) {
        return gc_miss(job->indices.type, index);
    }
    const gpucoll_type type = job->out.type;
    const bool wide = gc_size(type) == 8;
    const uint64_t value = gc_wrap(type, gc_load_bits(job->in, wide ? 8 : 4, i));
    void *at = (char *)job->out.data + index * gc_size(type);
    if (GPUCOLL_DETAIL_PICK(gc_native_atomic(at, type, job->op, value), false)) {
        return 0;
    }
    uint64_t seen =
        wide ? gpucoll_detail_load64((uint64_t *)at) : gpucoll_detail_load32((uint32_t *)at);
    for (;;) {
        const uint64_t old = gc_wrap(type, seen);
        uint64_t next = old;
        gc_apply(job->op, type, &next, &value, 0, 1);
        if (next == old) {
            return 0;
        }
        const uint64_t found =
            wide ? gc_compare_swap((uint64_t *)at, seen, next)
                 : GPUCOLL_DETAIL_PICK(
                       atomicCAS((uint32_t *)at, (uint32_t)seen, (uint32_t)next),
                       __sync_val_compare_and_swap((uint32_t *)at, (uint32_t)seen, (uint32_t)next));
        if (found == seen) {
            return 0;
        }
        seen = found;
    }
}

typedef struct gc_search_job {
    gc_items items;
    gc_array sorted;
    gc_length sorted_length;
    gc_array queries;
    gc_array out;
} gc_search_job;

GC_INLINE gc_fault gc_search_item(const gc_search_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t sign = (uint64_t)gc_is_signed(job->sorted.type) << 63;
    const uint64_t query = gc_index(&job->queries, i);
    const uint64_t end = gc_length_now(&job->sorted_length);
    const uint64_t place = gc_lower_bound(&job->sorted, sign, 0, end, query);
    const bool found = place < end && gc_index(&job->sorted, place) == query;
    gc_put_index(&job->out, i, found ? place : GC_NO_INDEX);
    return 0;
}

/* An item for each offset, and one extra. It also writes the totals of empty segments, so that a
 * crowd of them is spread over all threads. */
typedef struct gc_segments_job {
    gc_items items;
    gc_array offsets;
    gc_length length;
    gc_array totals;
    const void *init;
    uint64_t identity;
} gc_segments_job;

GC_INLINE gc_fault gc_check_segments_item(const gc_segments_job *job, uint64_t i, uint64_t n) {
    if (i == n) {
        const bool spans = n && gc_index(&job->offsets, 0) == 0 &&
                           gc_index(&job->offsets, n - 1) == gc_length_now(&job->length);
        return spans ? 0 : GC_OUT_OF_RANGE;
    }
    if (i + 1 == n) {
        return 0;
    }
    const uint64_t begin = gc_index(&job->offsets, i);
    const uint64_t end = gc_index(&job->offsets, i + 1);
    if (begin == end && job->totals.type) {
        const uint32_t size = gc_size(job->totals.type);
        gc_store_bits(job->totals.data, size, i,
                      job->init ? gc_load_bits(job->init, size, 0) : job->identity);
    }
    return begin <= end ? 0 : GC_OUT_OF_RANGE;
}

#endif
