// The kernel: a warp's loop over its tiles, and over the instructions for each.
#pragma once

#include "steps.cuh"

namespace gc::machine {

// Whether the launcher ever gives this move a uniform.
constexpr __device__ bool takes_uniforms(gc_operator op, size_t size) {
    return op == GC_DO_INSIDE || (op <= GC_DO_MERGE && size >= 4);
}

template <int N> GC_DEVICE void run_prefixes(steps<N> &m, instruction i) {
    const instruction keeping = {0, i.kept, 0, 0};
    const instruction loading = {0, i.loaded, 0, 0};
    if (i.code & instruction::RESTORES) {
        m.active = m.mask(m.head.masks);
    }
    if (i.code & instruction::KEEPS) {
        const bool is_wide = i.code & instruction::KEEPS_WIDE;
        is_wide ? m.template keep<uint64_t, false>(keeping)
                : m.template keep<uint32_t, false>(keeping);
    }
    if (i.code & instruction::LOADS) {
        const bool is_wide = i.code & instruction::LOADS_WIDE;
        is_wide ? m.template load<uint64_t, false>(loading)
                : m.template load<uint32_t, false>(loading);
    }
}

// Lanes go their own ways in these. A loop that held them would have to gather its lanes again
// after every instruction.
constexpr __device__ bool diverges(gc_operator op) {
    return op == GC_DO_SCATTER || op == GC_DO_FETCH;
}

// Runs the words from `next` on, and returns the first instruction that diverges or is the end.
template <int N> GC_DEVICE instruction run_in_step(steps<N> &m, unsigned &next) {
#define GC_OPERATOR_CASE(type, name)                                                               \
    case 2 * GC_CODE_##name##_##type: m.template apply<op_##name, gc_##type, false>(i); break;     \
    case 2 * GC_CODE_##name##_##type + 1:                                                          \
        m.template apply<op_##name, gc_##type, true>(i);                                           \
        break;
#define GC_MOVE_CASE(type, name, step)                                                             \
    case 2 * GC_CODE_##name##_##type:                                                              \
        if constexpr (diverges(GC_DO_##name)) {                                                    \
            return i;                                                                              \
        }                                                                                          \
        m.template step<gc_##type, false>(i);                                                      \
        break;                                                                                     \
    case 2 * GC_CODE_##name##_##type + 1:                                                          \
        if constexpr (!takes_uniforms(GC_DO_##name, sizeof(gc_##type))) {                          \
            __builtin_unreachable();                                                               \
        }                                                                                          \
        m.template step<gc_##type, true>(i);                                                       \
        break;
#define GC_OPERATOR_CASES(name, spelling, precedence, form, types, expression)                     \
    types(GC_OPERATOR_CASE, name)
#define GC_MOVE_CASES(name, spelling, precedence, form, types, step) types(GC_MOVE_CASE, name, step)
#pragma unroll 1
    for (;;) {
        const instruction i = instruction::of(m.words[next++]);
        if (i.code & instruction::PREFIXES) {
            run_prefixes(m, i);
        }
        // The compiler would narrow the code, and pay for that in every turn.
        uint32_t code = i.code & instruction::CODE;
        forget(code);
        switch (code) {
            GC_ARITHMETIC(GC_OPERATOR_CASES)
            GC_MOVES(GC_MOVE_CASES)
        case GC_NO_CODE: return i;
        // The jump checks its range in any case, and would make a loop of an unreachable default.
        default: m.report_and_leave();
        }
    }
#undef GC_MOVE_CASES
#undef GC_OPERATOR_CASES
#undef GC_MOVE_CASE
#undef GC_OPERATOR_CASE
}

template <int N> GC_DEVICE void run(steps<N> &m, unsigned next) {
#pragma unroll 1
    for (;;) {
        // This also keeps the compiler from merging the two loops.
        __syncwarp();
        const instruction i = run_in_step(m, next);
        if ((i.code & instruction::CODE) == GC_NO_CODE) {
            return;
        }
        (i.code & instruction::CODE) == 2 * GC_CODE_SCATTER_U32 ? m.template scatter<void, false>(i)
                                                                : m.template fetch<void, false>(i);
    }
}

// A short loop runs each piece of code once, and spends much of its time on fetching that. So
// its blocks have one more warp, a scout, which goes ahead through the program with no active round
// and memory of its own, while the others open their tiles.
template <int N, int Words>
__global__
__launch_bounds__((tuning::machine_warps + HAS_SCOUTS<N>)*32,
                  tuning::machine_blocks) void machine_kernel(GC_PARAMETER plan<Words> job) {
    await_earlier_work();
    const header &head = job.head;
    const bool is_scout = HAS_SCOUTS<N> && warp() == head.warps;
    const uint64_t n = head.is_live ? gc_length_now(&head.length) : head.bound;
    steps<N> m = {head,
                  job.words,
                  {head, reinterpret_cast<const port *>(job.words),
                   shared_memory(is_scout ? head.scout_place : 0), is_scout},
                  {shared_memory(is_scout ? head.scout_place : warp() * head.area_bytes), 0, 0}};
    bool has_tile = true;
    if (is_scout) {
        m.mask(head.masks) = 0;
    } else {
        // All else that comes first, the prologue too, is done while the first columns are on their
        // way.
        has_tile = m.open_tile((blockIdx.x * head.warps + warp()) * (uint64_t)tile<N>::SIZE, n);
        m.open_uniforms();
    }
    if (head.tables) {
        head.memory.tidy();
        m.tables.open();
    }
#pragma unroll 1
    for (bool is_prologue = head.code < head.rounds; has_tile; is_prologue = false) {
        if (!is_prologue) {
            await_copies();
        }
        run(m, is_prologue ? head.code : head.rounds);
        if (!is_prologue) {
            m.close_tile();
            if (head.leaves) {
                m.report_and_leave();
            }
            has_tile = !is_scout && m.open_tile(m.at.base + head.leap, n);
        }
    }
    gc_report(head.faults, m.fault);
    if (head.tables) {
        m.tables.close();
    }
}

} // namespace gc::machine
