/* The loops that a user would write, built for the machine at hand. */
#ifndef BENCH_CPU_PEERS_H
#define BENCH_CPU_PEERS_H

#include <stdint.h>

/* `n` counts the elements or 64-bit words of `a`. */
typedef struct peer_work {
    const void *a;
    const void *b;
    void *out;
    uint64_t n;
} peer_work;

/* Returns how many elements it wrote to `out`, or the set bits for peer_count. */
typedef uint64_t peer_loop(peer_work work);

peer_loop peer_count, peer_and, peer_to_indices;
peer_loop peer_scan_u32, peer_scan_u64, peer_scan_f32, peer_scan_f64;
/* Selects U32 values by U8 flags, with no branch. It may write one element too many. */
peer_loop peer_select;
/* Copies bytes, with a memcpy on each of OpenMP's threads. */
peer_loop peer_memcpy;

#endif
