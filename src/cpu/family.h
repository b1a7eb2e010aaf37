/* Builds the CPU's table of a family. Operation NAME is the file's own function cpu_NAME. */
#ifndef GC_CPU_FAMILY_H
#define GC_CPU_FAMILY_H

#include "core/memory.h"
#include "loops.h"

#define GC_CPU_ENTRY(name, job) .name = cpu_##name,

/* An item takes as long as moving this many bytes. */
enum { GC_ITEM_COST = 32 };

#ifdef __x86_64__
#define GC_AVX2_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define GC_AVX2_TARGET
#endif

/* The items cannot write to a local copy of the job, so it stays in registers. */
#define GC_ITEM_LOOP(loop, name, type)                                                             \
    static gc_fault loop(const void *shared, uint64_t begin, uint64_t end) {                       \
        const type job = *(const type *)shared;                                                    \
        gc_fault fault = 0;                                                                        \
        for (uint64_t i = begin; i < end; i++) {                                                   \
            fault |= gc_##name##_item(&job, i, job.items.length.bound);                            \
        }                                                                                          \
        return fault;                                                                              \
    }

/* Defines cpu_NAME, which spreads an operation's items over the threads. Its loop comes twice,
 * since items that count or shift bits gain from the instructions that came with AVX2. */
#define GC_CPU_ITEMS(name, type)                                                                   \
    GC_ITEM_LOOP(name##_portable, name, type)                                                      \
    GC_AVX2_TARGET GC_ITEM_LOOP(name##_avx2, name, type) static void cpu_##name(gc_task *task,     \
                                                                                const type *job) { \
        type now = *job;                                                                           \
        now.items.length.bound = gc_length_now(&job->items.length);                                \
        gc_cpu_spread(task, gc_item_count(&now.items, now.items.length.bound), GC_ITEM_COST,       \
                      gc_loops_of(task) == &gc_loops_portable ? name##_portable : name##_avx2,     \
                      &now);                                                                       \
    }

#endif
