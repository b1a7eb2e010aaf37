/* Writes elements to the places that indices name, or combines them with what is there. */
#ifndef GC_OPS_JOBS_MOVE_SCATTER_H
#define GC_OPS_JOBS_MOVE_SCATTER_H

#include "ops/apply.h"
#include "ops/family.h"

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

#endif
