#include "kept.h"

#include "core/memory.h"
#include "driver.h"
#include "gpu.h"
#include "stream.h"

static const uint32_t final_epoch = INT32_MAX;

/* The stream's place among those that keep memory, or GC_KEPT_STREAMS. */
static int find_stream(gc_task *task, gc_kept *kept) {
    unsigned long long id = 0;
    if (task->status || task->capture ||
        !gc_cuda_check(task, (cudaError_t)gc_cuda_driver.stream_id(task->stream, &id))) {
        return GC_KEPT_STREAMS;
    }
    int place = 0;
    while (place < kept->streams && kept->stream[place].id != id) {
        place++;
    }
    if (place == kept->streams && place < GC_KEPT_STREAMS) {
        kept->stream[kept->streams++] =
            (gc_kept_stream){id, final_epoch, {GC_KEPT_WORDS, GC_KEPT_WORDS}, 0};
    }
    return place;
}

static void clear_words(gc_task *task, uint64_t *words, uint64_t count) {
    if (!task->status && count) {
        gc_cuda_clear(task, words, count * sizeof *words);
    }
}

gc_scan_state gc_cuda_scan_state(gc_task *task, uint64_t words, uint64_t *spare) {
    gc_kept *kept = &gc_gpu_of(task)->kept;
    const int place = words <= GC_KEPT_WORDS ? find_stream(task, kept) : GC_KEPT_STREAMS;
    gc_scan_state state = {spare, 1, NULL};
    if (place < GC_KEPT_STREAMS) {
        words = GC_KEPT_WORDS;
        state.words = kept->memory[place].scan;
        state.last_epoch = &kept->stream[place].epoch;
        state.epoch = *state.last_epoch % final_epoch + 1;
    } else if (!spare) {
        state.words = gc_scratch(task, words, sizeof *state.words);
    }
    clear_words(task, state.words, state.epoch == 1 ? words : 0);
    return state;
}

gc_zeros gc_cuda_zeros(gc_task *task, uint64_t words) {
    gc_kept *kept = &gc_gpu_of(task)->kept;
    const int place = words <= GC_KEPT_WORDS ? find_stream(task, kept) : GC_KEPT_STREAMS;
    if (place == GC_KEPT_STREAMS) {
        const gc_zeros own = {.words = gc_scratch(task, words, sizeof(uint64_t))};
        clear_words(task, own.words, words);
        return own;
    }
    gc_kept_stream *stream = &kept->stream[place];
    const int half = stream->half;
    const int other = 1 - half;
    /* It is dirty only at first, and after a call that failed before its launch. */
    clear_words(task, kept->memory[place].zeros[half], stream->dirty[half]);
    stream->dirty[half] = task->status ? GC_KEPT_WORDS : (uint32_t)words;
    stream->half = other;
    return (gc_zeros){kept->memory[place].zeros[half], kept->memory[place].zeros[other],
                      stream->dirty[other], &stream->dirty[other]};
}

void *gc_cuda_take_kept(gc_task *task, uint64_t bytes) {
    gc_kept *kept = &gc_gpu_of(task)->kept;
    const int place =
        kept->used + bytes <= GC_KEPT_SCRATCH_BYTES ? find_stream(task, kept) : GC_KEPT_STREAMS;
    if (place == GC_KEPT_STREAMS) {
        return NULL;
    }
    void *memory = kept->memory[place].scratch + kept->used;
    kept->used += gc_padded(bytes);
    kept->pieces++;
    return memory;
}

bool gc_cuda_return_kept(gc_task *task, const void *memory) {
    gc_kept *kept = &gc_gpu_of(task)->kept;
    if ((uintptr_t)memory - (uintptr_t)kept->memory >= sizeof(gc_kept_memory[GC_KEPT_STREAMS])) {
        return false;
    }
    if (--kept->pieces == 0) {
        kept->used = 0;
    }
    return true;
}
