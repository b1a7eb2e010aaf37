#include "relay.h"

#include "threads.h"
#include <sched.h>
#include <stdatomic.h>

enum { PENDING, ADDS, RESTARTS };
enum { SPINS = 1 << 14 };

typedef struct post {
    uint64_t sum;
    atomic_int state;
} post;

typedef struct race {
    const gc_relay *relay;
    post *posts;
    _Atomic uint64_t *taken;
    uint64_t start;
} race;

/* A thread that waits here owes no sum, so the others can go on while it is off its core. */
static uint64_t fold_posts(const race *self, uint64_t carry, uint64_t begin, uint64_t end) {
    for (post *at = self->posts + begin; at < self->posts + end; at++) {
        for (uint64_t spins = 0; atomic_load(&at->state) == PENDING; spins++) {
            if (spins > SPINS) {
                sched_yield();
            }
        }
        carry = atomic_load(&at->state) == RESTARTS
                    ? at->sum
                    : self->relay->fold(self->relay->job, carry, at->sum);
    }
    return carry;
}

static gc_fault take_chunks(const void *shared, int part) {
    (void)part;
    const race *self = shared;
    const gc_relay *relay = self->relay;
    uint64_t carry = self->start;
    uint64_t folded = 0;
    gc_chunk chunk;
    chunk.measured = true;
    chunk.fault = 0;
    chunk.next = atomic_fetch_add(self->taken, 1);
    while (chunk.next < relay->chunks) {
        chunk.index = chunk.next;
        chunk.restarts = false;
        post *own = &self->posts[chunk.index];
        own->sum = relay->measure(relay->job, &chunk);
        atomic_store_explicit(&own->state, chunk.restarts ? RESTARTS : ADDS, memory_order_release);
        if (relay->finish) {
            carry = fold_posts(self, carry, folded, chunk.index);
            folded = chunk.index;
        }
        chunk.next = atomic_fetch_add(self->taken, 1);
        if (relay->finish) {
            relay->finish(relay->job, &chunk, carry);
        }
    }
    return chunk.fault;
}

static gc_fault run_alone(const gc_relay *relay, uint64_t *carry) {
    gc_chunk chunk;
    chunk.measured = false;
    chunk.fault = 0;
    for (chunk.index = 0; chunk.index < relay->chunks; chunk.index++) {
        chunk.next = chunk.index + 1;
        *carry = relay->finish
                     ? relay->finish(relay->job, &chunk, *carry)
                     : relay->fold(relay->job, *carry, relay->measure(relay->job, &chunk));
    }
    return chunk.fault;
}

bool gc_cpu_relay(gc_run *run, const gc_relay *relay, uint64_t *carry) {
    const int threads = relay->chunks > 1 ? gc_cpu_threads(relay->bytes) : 1;
    if (threads == 1) {
        gc_report(run->faults, run_alone(relay, carry));
        return true;
    }
    post *posts = gc_scratch(run, relay->chunks, sizeof *posts);
    if (!posts) {
        return false;
    }
    for (uint64_t i = 0; i < relay->chunks; i++) {
        atomic_init(&posts[i].state, PENDING);
    }
    _Alignas(64) _Atomic uint64_t taken = 0;
    const race self = {relay, posts, &taken, *carry};
    gc_cpu_team(run, threads, take_chunks, &self);
    *carry = fold_posts(&self, *carry, 0, relay->chunks);
    return true;
}
