#include "backend.h"
#include "locate.h"
#include "loops.h"
#include "memory.h"
#include <stdio.h>
#include <stdlib.h>

enum { PORTABLE, AVX2, AVX512, LEVELS };

static const gc_loops *best_loops(int cap) {
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (avx2 && cap >= AVX2) {
        return avx512 && cap >= AVX512 ? &gc_loops_avx512 : &gc_loops_avx2;
    }
#endif
    (void)cap;
    return &gc_loops_portable;
}

static int read_cap(gc_task *task) {
    static const char *const names[LEVELS] = {"portable", "avx2", "avx512"};
    const char *asked = getenv("GPUCOLL_CPU");
    if (!asked || !*asked) {
        return AVX512;
    }
    for (int level = 0; level < LEVELS; level++) {
        if (strcmp(asked, names[level]) == 0) {
            return level;
        }
    }
    gc_fail(task, GPUCOLL_ERROR_INVALID_ARGUMENT,
            "$GPUCOLL_CPU is \"%s\", not portable, avx2 or avx512", asked);
    return PORTABLE;
}

static void open_cpu(gc_task *task, gc_device *device) {
    const int threads = gc_cpu_threads(UINT64_MAX);
    device->number = -1;
    device->state = (void *)best_loops(read_cap(task));
    snprintf(device->name, sizeof device->name, "CPU, %d thread%s", threads,
             threads == 1 ? "" : "s");
}

static void close_cpu(gc_task *task, gc_device *device) {
    (void)task, (void)device;
}

extern const struct gc_bitset_ops gc_cpu_bitset_ops;
extern const struct gc_hash_ops gc_cpu_hash_ops;
extern const struct gc_machine_ops gc_cpu_machine_ops;
extern const struct gc_move_ops gc_cpu_move_ops;
extern const struct gc_rows_ops gc_cpu_rows_ops;
extern const struct gc_runs_ops gc_cpu_runs_ops;
extern const struct gc_scan_ops gc_cpu_scan_ops;
extern const struct gc_select_ops gc_cpu_select_ops;
extern const struct gc_sort_ops gc_cpu_sort_ops;
extern const struct gc_vectors_ops gc_cpu_vectors_ops;

const gc_backend gc_cpu_backend = {
    .kind = GPUCOLL_BACKEND_CPU,
    .needs_offsets = true,
    .open = open_cpu,
    .close = close_cpu,
    .locate = gc_cpu_locate,
    .acquire = gc_cpu_acquire,
    .release = gc_cpu_release,
    .clear = gc_cpu_clear,
    .transfer = gc_cpu_transfer,
    .respace = gc_cpu_respace,
    .bitset = &gc_cpu_bitset_ops,
    .hash = &gc_cpu_hash_ops,
    .machine = &gc_cpu_machine_ops,
    .move = &gc_cpu_move_ops,
    .rows = &gc_cpu_rows_ops,
    .runs = &gc_cpu_runs_ops,
    .scan = &gc_cpu_scan_ops,
    .select = &gc_cpu_select_ops,
    .sort = &gc_cpu_sort_ops,
    .vectors = &gc_cpu_vectors_ops,
};
