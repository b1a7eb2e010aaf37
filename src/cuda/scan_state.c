#include "scan_state.h"

#include "core/memory.h"
#include "gpu.h"
#include "stream.h"

static const uint32_t final_epoch = INT32_MAX;

/* The stream's place among those that keep state, or GC_KEPT_STREAMS. */
static int find_stream(gc_task *task, gc_gpu *gpu) {
    unsigned long long id = 0;
    if (task->capture || !gc_cuda_check(task, cudaStreamGetId(task->stream, &id))) {
        return GC_KEPT_STREAMS;
    }
    int place = 0;
    while (place < gpu->kept_streams && gpu->kept[place].stream != id) {
        place++;
    }
    if (place == gpu->kept_streams && place < GC_KEPT_STREAMS) {
        gpu->kept[place].stream = id;
        gpu->kept[place].epoch = final_epoch;
        gpu->kept_streams++;
    }
    return place;
}

gc_scan_state gc_cuda_scan_state(gc_task *task, uint64_t words, uint64_t *spare) {
    gc_gpu *gpu = gc_gpu_of(task);
    const int place = words <= GC_KEPT_WORDS ? find_stream(task, gpu) : GC_KEPT_STREAMS;
    gc_scan_state state = {spare, 1, NULL};
    if (place < GC_KEPT_STREAMS) {
        words = GC_KEPT_WORDS;
        state.words = gpu->kept_words + (size_t)place * words;
        state.last_epoch = &gpu->kept[place].epoch;
        state.epoch = *state.last_epoch % final_epoch + 1;
    } else if (!spare) {
        state.words = gc_scratch(task, words, sizeof *state.words);
    }
    if (!task->status && state.epoch == 1) {
        gc_cuda_clear(task, state.words, words * sizeof *state.words);
    }
    return state;
}
