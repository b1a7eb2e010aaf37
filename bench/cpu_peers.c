#include "cpu_peers.h"

#include <omp.h>
#include <string.h>

uint64_t peer_count(peer_work work) {
    const uint64_t *words = work.a;
    uint64_t count = 0;
    for (uint64_t i = 0; i < work.n; i++) {
        count += __builtin_popcountll(words[i]);
    }
    return count;
}

uint64_t peer_and(peer_work work) {
    const uint64_t *a = work.a;
    const uint64_t *b = work.b;
    uint64_t *out = work.out;
    for (uint64_t i = 0; i < work.n; i++) {
        out[i] = a[i] & b[i];
    }
    return work.n;
}

uint64_t peer_to_indices(peer_work work) {
    const uint64_t *words = work.a;
    uint32_t *out = work.out;
    uint64_t count = 0;
    for (uint64_t i = 0; i < work.n; i++) {
        for (uint64_t word = words[i]; word; word &= word - 1) {
            out[count++] = (uint32_t)(i * 64 + __builtin_ctzll(word));
        }
    }
    return count;
}

#define DEFINE_SCAN(name, T)                                                                       \
    uint64_t name(peer_work work) {                                                                \
        const T *in = work.a;                                                                      \
        T *out = work.out;                                                                         \
        T sum = 0;                                                                                 \
        for (uint64_t i = 0; i < work.n; i++) {                                                    \
            out[i] = sum += in[i];                                                                 \
        }                                                                                          \
        return work.n;                                                                             \
    }
DEFINE_SCAN(peer_scan_u32, uint32_t)
DEFINE_SCAN(peer_scan_u64, uint64_t)
DEFINE_SCAN(peer_scan_f32, float)
DEFINE_SCAN(peer_scan_f64, double)

uint64_t peer_select(peer_work work) {
    const uint32_t *in = work.a;
    const uint8_t *flags = work.b;
    uint32_t *out = work.out;
    uint64_t count = 0;
    for (uint64_t i = 0; i < work.n; i++) {
        out[count] = in[i];
        count += flags[i] != 0;
    }
    return count;
}

uint64_t peer_memcpy(peer_work work) {
#pragma omp parallel
    {
        const uint64_t begin = work.n * omp_get_thread_num() / omp_get_num_threads();
        const uint64_t end = work.n * (omp_get_thread_num() + 1) / omp_get_num_threads();
        memcpy((char *)work.out + begin, (const char *)work.a + begin, end - begin);
    }
    return work.n;
}
