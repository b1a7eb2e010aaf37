/* Taking and clearing scratch costs a short scan a third of its time. So each of a context's first
 * streams keeps a ring, whose tags count on from scan to scan. A graph may replay on any stream,
 * and gets scratch. */
#include "ring.h"

#include "core/memory.h"
#include "stream.h"

/* A tag has 31 bits for its wave. */
static const uint32_t most_waves = INT32_MAX;

/* The stream's place among the users of rings, or GC_KEPT_RINGS. */
static int find_user(gc_task *task, gc_gpu *gpu) {
    unsigned long long stream = 0;
    if (gc_cuda_capturing(task) || !gc_cuda_check(task, cudaStreamGetId(task->stream, &stream))) {
        return GC_KEPT_RINGS;
    }
    int user = 0;
    while (user < gpu->ring_count && gpu->ring_users[user].stream != stream) {
        user++;
    }
    if (user == gpu->ring_count && user < GC_KEPT_RINGS) {
        gpu->ring_users[user].stream = stream;
        gpu->ring_users[user].waves = most_waves;
        gpu->ring_count++;
    }
    return user;
}

gc_ring gc_cuda_ring(gc_task *task, uint64_t waves, uint64_t *spare) {
    gc_gpu *gpu = gc_gpu_of(task);
    const int user = find_user(task, gpu);
    gc_ring ring = {spare, most_waves};
    if (user < GC_KEPT_RINGS) {
        ring = (gc_ring){gpu->rings + (size_t)user * GC_RING_WORDS, gpu->ring_users[user].waves};
    } else if (!spare) {
        ring.words = gc_scratch(task, GC_RING_WORDS, sizeof *ring.words);
    }
    if (!task->status && ring.waves_before + waves > most_waves) {
        gc_cuda_clear(task, ring.words, GC_RING_WORDS * sizeof *ring.words);
        ring.waves_before = 0;
    }
    if (!task->status && user < GC_KEPT_RINGS) {
        gpu->ring_users[user].waves = (uint32_t)(ring.waves_before + waves);
    }
    return ring;
}
