/* One view call, as data, and the code that makes it. Host threads, kernels and NVRTC all compile
 * this file, so one list of calls tests view.h everywhere. */
#ifndef TESTS_VIEWS_PERFORM_H
#define TESTS_VIEWS_PERFORM_H

#include <gpucoll/view.h>

/* The result of a call that gives -1 or NULL. Other pointers are given as places in their arena. */
#define NOTHING (~(uint64_t)0)
/* Added to the hint that find_near leaves, if it returns true, and to a fresh key's id. */
#define FOUND ((uint64_t)1 << 62)

/* `id` is a bit, a hint, a vector or an element. `arg` is a size, or where the value is in `bytes`,
 * NOTHING being NULL. */
enum verb {
    BITS_SIZE,
    BITS_CONST_SIZE,
    BITS_SET,
    BITS_RESET,
    BITS_TEST,
    BITS_CONST_TEST,
    BITS_FIND_NEAR, /* `arg` holds value, in_word and next_word, from bit 0 up */
    BITS_MAX_HINT,
    BITS_CLAIM,
    BITS_RELEASE,
    BITS_COUNT_IN_SLOT, /* claims a slot, adds 1 to its word of `bytes`, and releases it */
    ARRAY_ALLOC,
    ARRAY_ALLOC_AND_FILL, /* with the id, as U32 */
    ARRAY_DATA,
    ARRAY_SIZE,
    ARRAY_SLOT,
    VEC_PUSH,
    VEC_EMPLACE,
    VEC_SIZE,
    VEC_CAPACITY,
    VEC_EMPTY,
    VEC_FULL,
    VEC_DATA,
    VEC_PUSH_SERIAL,
    VEC_POP,
    VEC_BACK,
    VEC_RESIZE,
    VEC_CLEAR,
    SET_INSERT,
    SET_FIND,
    SET_SIZE,
    TEXTURE_READ
};

struct view_call {
    uint64_t verb, id, arg, result;
};

struct views {
    gpucoll_bitset_view bits;
    gpucoll_bitset_const_view const_bits;
    gpucoll_vecarray_view array;
    gpucoll_fixedvec_view vec;
    gpucoll_hashset_view set;
    gpucoll_texture_view texture;
    void *bytes;
};

GPUCOLL_INLINE uint64_t place_in(const void *arena, uint64_t element_size, const void *at) {
    return at ? (uint64_t)((const char *)at - (const char *)arena) / element_size : NOTHING;
}

GPUCOLL_INLINE uint64_t find_near(gpucoll_bitset_view bits, uint64_t hint, uint64_t how) {
    /* Any value but 0 means a set bit. */
    bool found =
        gpucoll_bitset_view_find_near(bits, how & 1 ? 6 : 0, (gpucoll_direction)(how >> 1 & 1),
                                      (gpucoll_direction)(how >> 2 & 1), &hint);
    return found ? FOUND + hint : hint;
}

GPUCOLL_INLINE uint64_t count_in_slot(gpucoll_bitset_view bits, uint64_t hint, uint64_t *counts) {
    int64_t slot = gpucoll_bitset_view_claim(bits, hint);
    if (slot >= 0) {
        counts[slot]++;
        gpucoll_bitset_view_release(bits, (uint64_t)slot);
    }
    return (uint64_t)slot;
}

GPUCOLL_INLINE void *alloc_and_fill(gpucoll_vecarray_view array, uint64_t id, uint64_t size) {
    uint32_t *elements = (uint32_t *)gpucoll_vecarray_view_alloc(array, id, size);
    for (uint64_t i = 0; elements && i < size; i++)
        elements[i] = (uint32_t)id;
    return elements;
}

GPUCOLL_INLINE uint64_t insert_key(gpucoll_hashset_view set, const void *key) {
    bool fresh = true;
    uint64_t id = (uint64_t)gpucoll_hashset_view_insert(set, key, &fresh);
    return fresh ? FOUND + id : id;
}

#define IN_ARENA(view, pointer) place_in((view).arena, (view).element_size, pointer)
#define VALUE (arg == NOTHING ? GPUCOLL_DETAIL_NULL : (char *)v.bytes + arg)

GPUCOLL_INLINE uint64_t perform(struct views v, struct view_call call) {
    const uint64_t id = call.id;
    const uint64_t arg = call.arg;
    switch ((enum verb)call.verb) {
    case BITS_SIZE: return gpucoll_bitset_view_size(v.bits);
    case BITS_CONST_SIZE: return gpucoll_bitset_const_view_size(v.const_bits);
    case BITS_SET: return gpucoll_bitset_view_set(v.bits, id);
    case BITS_RESET: return gpucoll_bitset_view_reset(v.bits, id);
    case BITS_TEST: return gpucoll_bitset_view_test(v.bits, id);
    case BITS_CONST_TEST: return gpucoll_bitset_const_view_test(v.const_bits, id);
    case BITS_FIND_NEAR: return find_near(v.bits, id, arg);
    case BITS_MAX_HINT: return gpucoll_bitset_view_max_hint(v.bits);
    case BITS_CLAIM: return (uint64_t)gpucoll_bitset_view_claim(v.bits, id);
    case BITS_RELEASE: return gpucoll_bitset_view_release(v.bits, id);
    case BITS_COUNT_IN_SLOT: return count_in_slot(v.bits, id, (uint64_t *)v.bytes);
    case ARRAY_ALLOC: return IN_ARENA(v.array, gpucoll_vecarray_view_alloc(v.array, id, arg));
    case ARRAY_ALLOC_AND_FILL: return IN_ARENA(v.array, alloc_and_fill(v.array, id, arg));
    case ARRAY_DATA: return IN_ARENA(v.array, gpucoll_vecarray_view_data(v.array, id));
    case ARRAY_SIZE: return gpucoll_vecarray_view_size(v.array, id);
    case ARRAY_SLOT: return gpucoll_vecarray_view_slot(v.array, id);
    case VEC_PUSH: return (uint64_t)gpucoll_fixedvec_view_push(v.vec, id, VALUE);
    case VEC_EMPLACE: return IN_ARENA(v.vec, gpucoll_fixedvec_view_emplace(v.vec, id));
    case VEC_SIZE: return gpucoll_fixedvec_view_size(v.vec, id);
    case VEC_CAPACITY: return gpucoll_fixedvec_view_capacity(v.vec);
    case VEC_EMPTY: return gpucoll_fixedvec_view_empty(v.vec, id);
    case VEC_FULL: return gpucoll_fixedvec_view_full(v.vec, id);
    case VEC_DATA: return IN_ARENA(v.vec, gpucoll_fixedvec_view_data(v.vec, id));
    case VEC_PUSH_SERIAL: return gpucoll_fixedvec_view_push_serial(v.vec, id, VALUE);
    case VEC_POP: return gpucoll_fixedvec_view_pop(v.vec, id, VALUE);
    case VEC_BACK: return IN_ARENA(v.vec, gpucoll_fixedvec_view_back(v.vec, id));
    case VEC_RESIZE: return gpucoll_fixedvec_view_resize(v.vec, id, arg);
    case VEC_CLEAR: return gpucoll_fixedvec_view_clear(v.vec, id);
    case SET_INSERT: return insert_key(v.set, (char *)v.bytes + arg);
    case SET_FIND: return (uint64_t)gpucoll_hashset_view_find(v.set, (char *)v.bytes + arg);
    case SET_SIZE: return gpucoll_hashset_view_size(v.set);
    case TEXTURE_READ: return gpucoll_texture_view_read(v.texture, id, VALUE);
    }
    return NOTHING;
}

#undef IN_ARENA
#undef VALUE

#ifdef __CUDACC__
/* A template, so that only the files that launch it compile it. */
template <class Call> __global__ void perform_kernel(struct views v, Call *calls, uint64_t count) {
    uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        calls[i].result = perform(v, calls[i]);
}
#endif

#endif
