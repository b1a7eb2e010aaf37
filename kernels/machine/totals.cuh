// Totals. A block keeps a short one in a table in shared memory, with several copies of each
// element. With a copy for each thread, as a name alone always has, an update needs no atomic. At
// the end the copies are folded into the array. A long total is updated where it lies.
#pragma once

#include "common/atomics.cuh"
#include "operators.cuh"
#include "plan.cuh"
#include "rounds.cuh"

namespace gc::machine {

// Floats that have a sign order as unsigned integers do backwards, and the others as signed ones
// do. A NaN is given the bits that beat all others, and one that is there already is left alone.
template <bool Least, class T> GC_DEVICE void update_float_extreme(T *at, T x) {
    using Word = atomic_word<T>;
    using Signed = std::make_signed_t<Word>;
    using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    const T seen = bits_as<T>(load_relaxed(reinterpret_cast<Bits *>(at)));
    if (seen != seen || (Least ? seen < x : seen > x)) {
        return;
    }
    const Word bits = x == x ? bits_as<Word>(x) : ~Word{} >> !Least;
    if ((Signed)bits < 0) {
        Least ? atomicMax((Word *)at, bits) : atomicMin((Word *)at, bits);
    } else {
        Least ? atomicMin((Signed *)at, (Signed)bits) : atomicMax((Signed *)at, (Signed)bits);
    }
}

// In global memory the F32 instruction flushes subnormals.
static __device__ __noinline__ void add_by_swaps(float *at, float x) {
    auto *word = in_global(reinterpret_cast<uint32_t *>(at));
    for (uint32_t seen = load_relaxed(word);;) {
        const uint32_t old = seen;
        const auto sum = bits_as<uint32_t>(bits_as<float>(old) + x);
        if (sum == old || (seen = atomicCAS(word, old, sum)) == old) {
            return;
        }
    }
}

template <bool Shared, class Op, class T> GC_DEVICE void update_in_line(T *at, T x) {
    using Word =
        std::conditional_t<std::is_signed_v<T>, std::make_signed_t<atomic_word<T>>, atomic_word<T>>;
    at = Shared ? in_shared(at) : in_global(at);
    if constexpr (Op::OP != GC_DO_ADD && std::is_floating_point_v<T>) {
        update_float_extreme<Op::OP == GC_DO_MIN>(at, x);
    } else if constexpr (Op::OP != GC_DO_ADD) {
        Op::OP == GC_DO_MIN ? atomicMin((Word *)at, (Word)x) : atomicMax((Word *)at, (Word)x);
    } else if constexpr (std::is_same_v<T, float> && !Shared) {
        fabsf(x) < 0x1p-100f ? add_by_swaps(at, x) : (void)atomicAdd(at, x);
    } else if constexpr (std::is_floating_point_v<T>) {
        atomicAdd(at, x);
    } else if constexpr (Shared) {
        add_in_shared(at, x);
    } else {
        atomicAdd((Word *)at, (Word)x);
    }
}

static __device__ __noinline__ void update(unsigned code, bool is_shared, char *at, uint64_t bits) {
    with_fold(code, [&](auto fold) {
        using Fold = decltype(fold);
        auto *cell = reinterpret_cast<typename Fold::T *>(at);
        const auto x = bits_as<typename Fold::T>((typename Fold::Bits)bits);
        is_shared ? update_in_line<true, typename Fold::Op>(cell, x)
                  : update_in_line<false, typename Fold::Op>(cell, x);
    });
}

GC_DEVICE unsigned own_number(const port &total) {
    return threadIdx.x & ((1U << total.copy_bits) - 1);
}

// In the block's `memory` if it has a table there.
GC_DEVICE void update_element(const port &total, char *memory, uint64_t index, uint64_t bits) {
    const bool has_table = total.traits & port::HAS_TABLE;
    const unsigned cell = ((unsigned)index << total.copy_bits) + own_number(total);
    update(total.fold, has_table,
           has_table ? memory + total.place + cell * total.size : total.data + index * total.stride,
           bits);
}

// One round of any scatter.
static __device__ __noinline__ gc_fault update_at(const port *to, char *memory, gc_array indices,
                                                  unsigned round, uint64_t bits) {
    const uint64_t index = gc_index(&indices, round);
    if (index >= to->count) {
        return gc_miss(indices.type, index) ? to->fault() : 0;
    }
    to->fold ? update_element(*to, memory, index, bits)
             : gc_store_bits(in_global(to->data + index * to->stride), to->size, 0, bits);
    return 0;
}

// Over a lane's `chosen` rounds, as a tree.
template <class Fold, int N>
GC_DEVICE typename Fold::T fold_rounds(Fold fold, const registers<N> &x, uint32_t chosen) {
    using T = typename Fold::T;
    T terms[N];
    GC_EACH_ROUND(k) {
        terms[k] = chosen >> k & 1 ? x.template get<T>(k) : fold.neutral();
    }
#pragma unroll
    for (int k = 1; k < N; k++) {
        // Step k joins the two neighbouring subtrees that end at round k, if any do.
#pragma unroll
        for (int gap = 1; gap < N; gap *= 2) {
            if ((k + 1) % (2 * gap) == 0) {
                terms[k] = fold(terms[k - gap], terms[k]);
            }
        }
    }
    return terms[N - 1];
}

struct totals {
    const header &head;
    const port *ports;
    char *memory; // the block's

    // This thread's copy of element 0.
    template <class T> GC_DEVICE T *own_copy(const port &total) const {
        return reinterpret_cast<T *>(memory + total.place) + own_number(total);
    }

    template <class Body> GC_DEVICE void for_tables(Body body) const {
#pragma unroll 1
        for (uint32_t rest = head.tables, turn = 0; rest; rest &= rest - 1, turn++) {
            body(ports[__ffs((int)rest) - 1], turn);
        }
    }

    // The whole block calls `open` and `close`.
    GC_DEVICE void open() const {
        for_tables([&](const port &total, unsigned) {
            const unsigned cells = (unsigned)total.count << total.copy_bits;
#pragma unroll 1
            for (unsigned k = threadIdx.x; k < cells; k += blockDim.x) {
                gc_store_bits(memory + total.place, total.size == 4 ? 4 : 8, k, total.neutral);
            }
        });
        __syncthreads();
    }

    template <int N>
    GC_DEVICE void add(const port &total, const registers<N> &x, uint32_t active) const {
        with_fold(total.fold, [&](auto fold) GC_IN_LINE {
            auto *mine = own_copy<typename decltype(fold)::T>(total);
            *mine = fold(*mine, fold_rounds(fold, x, active));
        });
    }

    // `chosen` are active rounds whose index is in range. Returns those that it leaves to
    // `update_at`. The whole warp calls.
    template <int N>
    GC_DEVICE uint32_t add_at(const port &total, const uint32_t (&index)[N], const registers<N> &x,
                              uint32_t chosen) const {
        const auto each = [&](auto body) GC_IN_LINE {
            GC_EACH_ROUND(k) {
                if (chosen >> k & 1) {
                    body(k);
                }
            }
        };
        const bool has_table = total.traits & port::HAS_TABLE;
        const unsigned copies = 1U << total.copy_bits;
        if (has_table && copies == blockDim.x) {
            with_fold(total.fold, [&](auto fold) GC_IN_LINE {
                using T = typename decltype(fold)::T;
                T *mine = own_copy<T>(total);
                each([&](int k) {
                    T &cell = mine[index[k] * copies];
                    cell = fold(cell, x.template get<T>(k));
                });
            });
            return 0;
        }
        chosen &= ~add_crowd(total, index, x, chosen);
        const auto add = [&](auto unit) GC_IN_LINE {
            using T = decltype(unit);
            T *mine = own_copy<T>(total);
            char *const data = total.data;
            const uint64_t stride = total.stride;
            has_table
                ? each([&](int k) {
                      update_in_line<true, op_ADD>(mine + index[k] * copies, x.template get<T>(k));
                  })
                : each([&](int k) {
                      update_in_line<false, op_ADD>(reinterpret_cast<T *>(data + index[k] * stride),
                                                    x.template get<T>(k));
                  });
            return 0U;
        };
        return total.fold == GC_CODE_ADD_U32   ? add(uint32_t{})
               : total.fold == GC_CODE_ADD_U64 ? add(uint64_t{})
               : total.fold == GC_CODE_ADD_F32 ? add(float{})
               : total.fold == GC_CODE_ADD_F64 ? add(double{})
                                               : chosen;
    }

    // Atomics on one element take turns. So where lanes share the first index of one of them, which
    // is likely for a crowded element, those rounds are folded first. Returns which they are.
    template <int N>
    GC_DEVICE uint32_t add_crowd(const port &total, const uint32_t (&index)[N],
                                 const registers<N> &x, uint32_t chosen) const {
        const uint32_t sample = from_lane(index[0], __ffs((int)ballot(chosen & 1)) - 1);
        uint32_t crowd = 0;
        GC_EACH_ROUND(k) {
            crowd |= (uint32_t)(index[k] == sample) << k;
        }
        crowd &= chosen;
        if (__popc(ballot(crowd)) < tuning::machine_crowded_lanes) {
            return 0;
        }
        uint64_t sum = 0;
        with_fold(total.fold, [&](auto fold) GC_IN_LINE {
            using Bits = typename decltype(fold)::Bits;
            sum = bits_as<Bits>(team_reduce(fold, fold_rounds(fold, x, crowd)));
        });
        if (lane() == 0) {
            update_element(total, memory, sample, sum);
        }
        return crowd;
    }

    // A team of lanes folds the copies of each element. Teams are as small as fills a warp, whose
    // atomics then travel together. The warps take turns with the tables.
    template <class Fold>
    GC_DEVICE void close_table(Fold fold, const port &total, unsigned turn, unsigned first) const {
        using T = typename Fold::T;
        const auto count = (unsigned)total.count;
        const unsigned copies = 1U << total.copy_bits;
        const unsigned team_bits = min((int)total.copy_bits, max(__clz((int)count - 1) - 27, 0));
        const unsigned team = 1U << team_bits;
        const T *cells = reinterpret_cast<const T *>(memory + total.place);
#pragma unroll 1
        for (; first < count << team_bits; first += blockDim.x) {
            const unsigned element = (first + lane()) >> team_bits;
            const bool exists = element < count;
            const T *row = cells + (exists ? element * copies : 0);
            T sum = fold.neutral();
            // Each lane starts at a bank of its own.
#pragma unroll 4
            for (unsigned k = 0; k < copies; k += team) {
                sum = fold(sum, row[(lane() + k) & (copies - 1)]);
            }
            sum = team_reduce(fold, sum, team);
            if (!exists || lane() & (team - 1)) {
                continue;
            }
            using Bits = typename Fold::Bits;
            if (total.traits & port::IS_ORDERED && gridDim.x > 1) {
                head.partials[turn * gridDim.x + blockIdx.x] = bits_as<Bits>(sum);
            } else if (bits_as<Bits>(sum) != bits_as<Bits>(fold.neutral())) {
                update(total.fold, false, total.data + element * total.stride, bits_as<Bits>(sum));
            }
        }
    }

    // One warp adds up the blocks' parts, always in the same order.
    template <class T> GC_DEVICE void add_partials(const port &total, unsigned turn) const {
        using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
        constexpr int N = 8;
        const uint64_t *partials = head.partials + turn * gridDim.x;
        T sum = -0.0;
#pragma unroll 1
        for (unsigned first = lane(); first < gridDim.x; first += N * 32) {
            T parts[N];
            GC_EACH_ROUND(k) {
                const unsigned block = first + k * 32;
                parts[k] =
                    block < gridDim.x ? bits_as<T>((Bits)load_relaxed(partials + block)) : (T)-0.0;
            }
            GC_EACH_ROUND(k) {
                sum += parts[k];
            }
        }
        sum = warp_sum(sum);
        if (lane() == 0) {
            *reinterpret_cast<T *>(total.data) += sum;
        }
    }

    GC_DEVICE void close() const {
        __syncthreads();
        for_tables([&](const port &total, unsigned turn) {
            const unsigned first = 32 * (warp() - turn) & (blockDim.x - 1);
            if (first < total.count) {
                with_fold(total.fold,
                          [&](auto fold) GC_IN_LINE { close_table(fold, total, turn, first); });
            }
        });
        if (!head.partials || !is_last_block(head.memory.words, gridDim.x)) {
            return;
        }
        for_tables([&](const port &total, unsigned turn) {
            if (total.traits & port::IS_ORDERED && (turn & (blockDim.x / 32 - 1)) == warp()) {
                total.size == 4 ? add_partials<float>(total, turn)
                                : add_partials<double>(total, turn);
            }
        });
    }
};

} // namespace gc::machine
