#include "look_back.h"

#include "core/memory.h"
#include "threads.h"

#include <sched.h>
#include <stdatomic.h>

enum { PENDING, NEEDS_CARRY, ADDS, RESTARTS };
/* About as long as a running thread takes to measure a chunk. */
enum { SPINS = 1 << 15 };

typedef struct post {
    _Atomic uint64_t sum;
    atomic_int state;
} post;

typedef struct race {
    const gc_chunked_job *work;
    post *posts;
    _Atomic uint64_t *taken;
    uint64_t start;
} race;

/* A chunk's thread does this before it writes anything that `measure` reads. */
static void publish(post *own, uint64_t sum, bool restarts) {
    atomic_store_explicit(&own->sum, sum, memory_order_relaxed);
    atomic_store(&own->state, restarts ? RESTARTS : ADDS);
}

/* Measures a chunk whose thread has lost its core, rather than wait a turn of the scheduler. If
 * that thread publishes meanwhile, it may have begun to write in place, and its own sum stands. */
static void measure_for_another(const race *self, uint64_t index) {
    gc_chunk chunk;
    chunk.index = index;
    chunk.next = index + 1;
    chunk.measured = false;
    chunk.restarts = chunk.needs_carry = false;
    chunk.fault = 0;
    const uint64_t sum = self->work->measure(self->work->job, &chunk);
    atomic_thread_fence(memory_order_acquire);
    if (!chunk.needs_carry && atomic_load(&self->posts[index].state) == PENDING) {
        publish(&self->posts[index], sum, chunk.restarts);
    }
}

static uint64_t fold_posts(const race *self, uint64_t carry, uint64_t begin, uint64_t end) {
    for (uint64_t index = begin; index < end; index++) {
        post *at = &self->posts[index];
        for (uint64_t spins = 0; atomic_load(&at->state) < ADDS; spins++) {
            if (spins == SPINS && atomic_load(&at->state) == PENDING) {
                measure_for_another(self, index);
            } else if (spins > SPINS) {
                sched_yield();
            }
        }
        carry = atomic_load(&at->state) == RESTARTS
                    ? at->sum
                    : self->work->fold(self->work->job, carry, at->sum);
    }
    return carry;
}

static gc_fault take_chunks(const void *shared, int part) {
    (void)part;
    const race *self = shared;
    const gc_chunked_job *work = self->work;
    uint64_t carry = self->start;
    uint64_t folded = 0;
    gc_chunk chunk;
    chunk.measured = true;
    chunk.fault = 0;
    chunk.next = atomic_fetch_add(self->taken, 1);
    while (chunk.next < work->chunks) {
        chunk.index = chunk.next;
        chunk.restarts = chunk.needs_carry = false;
        const uint64_t sum = work->measure(work->job, &chunk);
        post *own = &self->posts[chunk.index];
        chunk.needs_carry ? atomic_store(&own->state, NEEDS_CARRY)
                          : publish(own, sum, chunk.restarts);
        if (work->finish) {
            carry = fold_posts(self, carry, folded, chunk.index);
            folded = chunk.index;
        }
        chunk.next = atomic_fetch_add(self->taken, 1);
        const uint64_t after = work->finish ? work->finish(work->job, &chunk, carry) : 0;
        if (chunk.needs_carry) {
            publish(own, after, true);
        }
    }
    return chunk.fault;
}

static gc_fault run_alone(const gc_chunked_job *work, uint64_t *carry) {
    gc_chunk chunk;
    chunk.measured = false;
    chunk.fault = 0;
    for (chunk.index = 0; chunk.index < work->chunks; chunk.index++) {
        chunk.next = chunk.index + 1;
        *carry = work->finish ? work->finish(work->job, &chunk, *carry)
                              : work->fold(work->job, *carry, work->measure(work->job, &chunk));
    }
    return chunk.fault;
}

bool gc_cpu_look_back(gc_task *task, const gc_chunked_job *work, uint64_t *carry) {
    const int threads = work->chunks > 1 ? gc_cpu_threads(work->bytes) : 1;
    if (threads == 1) {
        gc_report(task->faults, run_alone(work, carry));
        return true;
    }
    post *posts = gc_scratch(task, work->chunks, sizeof *posts);
    if (!posts) {
        return false;
    }
    for (uint64_t i = 0; i < work->chunks; i++) {
        atomic_init(&posts[i].state, PENDING);
    }
    _Alignas(64) _Atomic uint64_t taken = 0;
    const race self = {work, posts, &taken, *carry};
    gc_cpu_team(task, threads, take_chunks, &self);
    *carry = fold_posts(&self, *carry, 0, work->chunks);
    return true;
}
