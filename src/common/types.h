/* Element types, arrays, lengths and indices, as both back ends see them.
 *
 * Everything under common/ compiles as C and as CUDA. A number in flight is a "value": 64 bits that
 * hold an integer extended by its own signedness, or a float's bits extended with zeros. */
#ifndef GC_COMMON_TYPES_H
#define GC_COMMON_TYPES_H

#include <gpucoll/detail/base.h>
#include <gpucoll/span.h>

#ifdef __CUDACC__
#define GC_INLINE GPUCOLL_INLINE
#else
#define GC_INLINE static inline __attribute__((always_inline))
#endif

/* For long arithmetic, which a kernel would otherwise hold once for each value in a batch. */
#ifdef __CUDA_ARCH__
#define GC_LONG_INLINE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define GC_LONG_INLINE GC_INLINE
#endif

#ifdef __CUDA_ARCH__
#define GC_UNROLL _Pragma("unroll")
#define GC_ROLLED _Pragma("unroll 1")
#else
#define GC_UNROLL
#define GC_ROLLED
#endif

/* Runs `statement` for k from 0 to n - 1. On a GPU n is a constant, and arrays stay in registers.
 */
#define GC_FOR(n, statement)                                                                       \
    GC_UNROLL for (int k = 0; k < (n); k++) {                                                      \
        statement;                                                                                 \
    }

#define GC_NO_INDEX UINT64_MAX

GC_INLINE uint64_t gc_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}
GC_INLINE uint64_t gc_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}
GC_INLINE uint64_t gc_div_up(uint64_t a, uint64_t b) {
    return a / b + (a % b != 0);
}

GC_INLINE uint32_t gc_popcount(uint64_t bits) {
    return (uint32_t)GPUCOLL_DETAIL_PICK(__popcll(bits), __builtin_popcountll(bits));
}

/* The lowest `count` bits, for a count from 0 to 64. */
GC_INLINE uint64_t gc_low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

GC_INLINE bool gc_is_record(gpucoll_type type) {
    return type > 0xFF;
}
GC_INLINE bool gc_is_float(gpucoll_type type) {
    return type == GPUCOLL_F32 || type == GPUCOLL_F64;
}
GC_INLINE bool gc_is_signed(gpucoll_type type) {
    return type <= GPUCOLL_I64 && type % 2 == 0;
}

/* The size of a valid type. */
GC_INLINE uint32_t gc_size(gpucoll_type type) {
    return gc_is_record(type) ? type >> 8 : (uint32_t)(0x84884422110ULL >> (4 * type)) & 0xF;
}

/* The unsigned type of 1, 2, 4 or 8 bytes. */
GC_INLINE gpucoll_type gc_unsigned(uint32_t size) {
    return size == 8 ? GPUCOLL_U64 : size == 4 ? GPUCOLL_U32 : size == 2 ? GPUCOLL_U16 : GPUCOLL_U8;
}

/* The top bit of a signed integer type, or 0. */
GC_INLINE uint64_t gc_sign_bit(gpucoll_type type) {
    return gc_is_signed(type) ? (uint64_t)1 << (8 * gc_size(type) - 1) : 0;
}

/* The value of `type` that the low bits of `bits` hold. */
GC_INLINE uint64_t gc_wrap(gpucoll_type type, uint64_t bits) {
    const uint64_t sign = gc_sign_bit(type);
    return ((bits & gc_low_bits((uint64_t)8 * gc_size(type))) ^ sign) - sign;
}

/* Element i of an array of 1, 2, 4 or 8 bytes an element, extended with zeros. */
GC_INLINE uint64_t gc_load_bits(const void *data, uint32_t size, uint64_t i) {
    switch (size) {
    case 1: return ((const uint8_t *)data)[i];
    case 2: return ((const uint16_t *)data)[i];
    case 4: return ((const uint32_t *)data)[i];
    default: return ((const uint64_t *)data)[i];
    }
}

GC_INLINE void gc_store_bits(void *data, uint32_t size, uint64_t i, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)data)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)data)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[i] = bits; break;
    }
}

/* The widest piece, up to 16 bytes, in which elements of `size` bytes move between two arrays. */
GC_INLINE uint32_t gc_unit(uint64_t size, const void *a, const void *b) {
    const uint64_t bits = size | (uintptr_t)a | (uintptr_t)b | 16;
    return (uint32_t)(bits & (0 - bits));
}

/* Moves piece `from` of `source` to piece `to` of `target`. */
GC_INLINE void gc_move_unit(void *target, uint64_t to, const void *source, uint64_t from,
                            uint32_t unit) {
    if (unit == 16) {
        GPUCOLL_DETAIL_PICK(
            (void)(((uint4 *)target)[to] = ((const uint4 *)source)[from]),
            (void)memcpy((char *)target + to * 16, (const char *)source + from * 16, 16));
    } else {
        gc_store_bits(target, unit, to, gc_load_bits(source, unit, from));
    }
}

/* A plain array in the back end's own memory. A `type` of 0 means that it was left out. */
typedef struct gc_array {
    void *data;
    uint64_t count;
    gpucoll_type type;
} gc_array;

/* Element i of an index array, as a value. An array that was left out counts 0, 1, 2... */
GC_INLINE uint64_t gc_index(const gc_array *indices, uint64_t i) {
    switch (indices->type) {
    case 0: return i;
    case GPUCOLL_U32: return ((const uint32_t *)indices->data)[i];
    case GPUCOLL_I32: return (uint64_t)(int64_t)((const int32_t *)indices->data)[i];
    default: return ((const uint64_t *)indices->data)[i];
    }
}

/* Writes to an index array, unless it was left out. */
GC_INLINE void gc_put_index(const gc_array *indices, uint64_t i, uint64_t index) {
    if (indices->type >= GPUCOLL_U64) {
        ((uint64_t *)indices->data)[i] = index;
    } else if (indices->type) {
        ((uint32_t *)indices->data)[i] = (uint32_t)index;
    }
}

/* The largest position that an index type can tell from no index. */
GC_INLINE uint64_t gc_largest_index(gpucoll_type type) {
    return gc_is_signed(type) ? gc_sign_bit(type) - 1 : gc_wrap(type, GC_NO_INDEX) - 1;
}

/* A set of data faults. */
typedef uint32_t gc_fault;
enum { GC_OVERFLOW = 1, GC_OUT_OF_RANGE = 2, GC_FAULT_BITS = 2 };

/* The fault for an index that is out of range: none if it is no index. */
GC_INLINE gc_fault gc_miss(gpucoll_type type, uint64_t index) {
    return index == (type == GPUCOLL_U32 ? UINT32_MAX : GC_NO_INDEX) ? 0 : GC_OUT_OF_RANGE;
}

/* Where one call's faults go. The word keeps the tag of the first call at fault, and its faults. */
typedef struct gc_faults {
    uint64_t *word;
    uint64_t tag;             /* not 0; its low GC_FAULT_BITS are clear */
    volatile uint64_t *alarm; /* optional, in host memory: set when the word stops being 0 */
} gc_faults;

GC_INLINE uint64_t gc_compare_swap(uint64_t *at, uint64_t expected, uint64_t desired) {
    return GPUCOLL_DETAIL_PICK(atomicCAS((unsigned long long *)at, expected, desired),
                               __sync_val_compare_and_swap(at, expected, desired));
}

/* Any thread may call, with any set of faults, the empty one too. */
GC_INLINE void gc_report(gc_faults faults, gc_fault fault) {
    if (!fault) {
        return;
    }
    uint64_t seen = gpucoll_detail_load64(faults.word);
    while ((!seen || (seen ^ faults.tag) >> GC_FAULT_BITS == 0) && (fault & ~seen)) {
        seen = gc_compare_swap(faults.word, seen, seen | faults.tag | fault);
        if (!seen && faults.alarm) {
            *faults.alarm = 1;
        }
    }
}

enum { GC_MAX_LIVE = 3 };

/* A length that is known only when the work runs: the least of `bound` and each live count less its
 * skip. The counts are in the back end's memory, and fill `live` from the front. */
typedef struct gc_length {
    uint64_t bound;
    struct {
        const uint64_t *count;
        uint64_t skip;
    } live[GC_MAX_LIVE];
} gc_length;

GC_INLINE gc_length gc_live(uint64_t bound, const uint64_t *count) {
    const gc_length length = {bound, {{count, 0}}};
    return length;
}

GC_INLINE gc_length gc_fixed(uint64_t count) {
    return gc_live(count, NULL);
}

GC_INLINE bool gc_is_live(const gc_length *length) {
    return length->live[0].count != NULL;
}

GC_INLINE uint64_t gc_length_now(const gc_length *length) {
    uint64_t n = length->bound;
    GC_FOR(
        GC_MAX_LIVE, if (length->live[k].count) {
            const uint64_t count = *length->live[k].count;
            n = gc_min(n, count - gc_min(count, length->live[k].skip));
        })
    return n;
}

/* The first place in [low, high) of ascending keys whose key is at least `key`, or `high`. `sign`
 * is bit 63 to order them as signed, and otherwise 0. */
GC_INLINE uint64_t gc_lower_bound(const gc_array *keys, uint64_t sign, uint64_t low, uint64_t high,
                                  uint64_t key) {
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if ((gc_index(keys, middle) ^ sign) < (key ^ sign)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#endif
