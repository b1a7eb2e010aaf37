// Totals. A block keeps a short one in a table in shared memory, with several copies of each
// element. With a copy for each thread, as a name alone always has, an update needs no atomic. At
// the end the copies are folded into the array. A long total is updated where it lies.
#pragma once

#include "common/atomics.cuh"
#include "operators.cuh"
#include "plan.cuh"
#include "rounds.cuh"

namespace gc::machine {

// What `update_in_line` needs to have seen at that place, at any earlier time.
template <class Op, class T> GC_DEVICE T peek(const T *at) {
    if constexpr (Op::OP != GC_DO_ADD && std::is_floating_point_v<T>) {
        return bits_as<T>(load_relaxed(reinterpret_cast<const bits_of<T> *>(at)));
    } else {
        return {};
    }
}

template <bool Shared, class Op, class T> GC_DEVICE void update_in_line(T *at, T x, T seen = {}) {
    using Word =
        std::conditional_t<std::is_signed_v<T>, std::make_signed_t<atomic_word<T>>, atomic_word<T>>;
    at = Shared ? in_shared(at) : in_global(at);
    if constexpr (Op::OP != GC_DO_ADD && std::is_floating_point_v<T>) {
        update_float_extreme<Op::OP == GC_DO_MIN>(at, x, seen);
    } else if constexpr (Op::OP != GC_DO_ADD) {
        Op::OP == GC_DO_MIN ? atomicMin((Word *)at, (Word)x) : atomicMax((Word *)at, (Word)x);
    } else if constexpr (std::is_same_v<T, float> && !Shared) {
        may_be_flushed(x) ? add_by_swaps(at, x) : (void)atomicAdd(at, x);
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
        const auto seen = peek<typename Fold::Op>(cell);
        is_shared ? update_in_line<true, typename Fold::Op>(cell, x, seen)
                  : update_in_line<false, typename Fold::Op>(cell, x, seen);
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
    bool is_scout;

    // Of the block, but for its scout.
    GC_DEVICE unsigned workers() const { return head.warps * 32; }

    // This thread's copy of element 0.
    template <class T> GC_DEVICE T *own_copy(const port &total) const {
        return reinterpret_cast<T *>(memory + total.place) + own_number(total);
    }

    // Teams of warps take turns with the tables. Calls body(port, its number among the tables, this
    // thread's number in the team, the team's threads).
    template <class Body> GC_DEVICE void for_tables(Body body) const {
        const unsigned bits = head.table_warp_bits + 5;
        const unsigned threads = 1U << bits;
#pragma unroll 1
        for (unsigned turn = is_scout ? 0 : threadIdx.x >> bits; turn < head.tables;
             turn += is_scout ? head.tables : workers() >> bits) {
            body(ports[head.table_port[turn]], turn, threadIdx.x & (threads - 1), threads);
        }
    }

    // The whole block calls `open` and `close`. A table has room for whole lines.
    GC_DEVICE void open() const {
        if (is_scout) {
            return;
        }
        for_tables([&](const port &total, unsigned, unsigned thread, unsigned threads) {
            using quad = group<uint64_t, 2>;
            const unsigned bytes = (unsigned)total.count * total.size << total.copy_bits;
            const quad neutral = {{total.neutral, total.neutral}};
            char *const table = memory + total.place;
#pragma unroll 4
            for (unsigned k = thread * sizeof(quad); k < bytes; k += threads * sizeof(quad)) {
                *reinterpret_cast<quad *>(table + k) = neutral;
            }
        });
        sync_threads(workers());
    }

    template <int N>
    GC_DEVICE void add(instruction i, const registers<N> &x, uint32_t active) const {
        with_fold(i.fold(), [&](auto fold) GC_IN_LINE {
            using T = typename decltype(fold)::T;
            T &mine = reinterpret_cast<T *>(memory + i.operand * instruction::UNIT)[threadIdx.x];
            mine = fold(mine, fold_rounds(fold, x, active));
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
        if (has_table && copies == workers()) {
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
        chosen &= ~add_crowds(total, index, x, chosen);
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

    // The lanes whose first index may be a crowded one. In global memory, where a crowd costs most,
    // they are one for each index that lanes share.
    static GC_DEVICE uint32_t sample_lanes(bool has_table, uint32_t index, bool is_chosen) {
        const uint32_t chosen = ballot(is_chosen);
        if (has_table) {
            return chosen & -chosen;
        }
        const uint32_t peers = __match_any_sync(ALL_LANES, index) & chosen;
        return ballot(is_chosen && __popc(peers & lanes_below()) == 1);
    }

    // Atomics on one element take turns, so the rounds that share a sampled index are folded first.
    // Returns which they are.
    template <int N>
    GC_DEVICE uint32_t add_crowds(const port &total, const uint32_t (&index)[N],
                                  const registers<N> &x, uint32_t chosen) const {
        uint32_t done = 0;
#pragma unroll 1
        for (uint32_t left = sample_lanes(total.traits & port::HAS_TABLE, index[0], chosen & 1);
             left; left &= left - 1) {
            const uint32_t sample = from_lane(index[0], __ffs((int)left) - 1);
            uint32_t crowd = 0;
            GC_EACH_ROUND(k) {
                crowd |= (uint32_t)(index[k] == sample) << k;
            }
            crowd &= chosen;
            if (__popc(ballot(crowd)) < tuning::machine_crowded_lanes) {
                continue;
            }
            uint64_t sum = 0;
            with_fold(total.fold, [&](auto fold) GC_IN_LINE {
                using Bits = typename decltype(fold)::Bits;
                sum = bits_as<Bits>(warp_reduce(fold, fold_rounds(fold, x, crowd)));
            });
            if (lane() == 0) {
                update_element(total, memory, sample, sum);
            }
            done |= crowd;
        }
        return done;
    }

    // A team of lanes folds the copies of each element. Teams are as small as fills a warp, whose
    // atomics then travel together.
    template <class Fold>
    GC_DEVICE void close_table(Fold fold, const port &total, unsigned turn, unsigned thread,
                               unsigned threads) const {
        using T = typename Fold::T;
        using Bits = typename Fold::Bits;
        const auto count = (unsigned)total.count;
        const unsigned copies = 1U << total.copy_bits;
        const unsigned team_bits = min((int)total.copy_bits, max(__clz((int)count - 1) - 27, 0));
        const unsigned team = 1U << team_bits;
        const T *cells = reinterpret_cast<const T *>(memory + total.place);
#pragma unroll 1
        for (; thread - lane() < count << team_bits; thread += threads) {
            const unsigned element = min(thread >> team_bits, count - 1);
            T *const far = reinterpret_cast<T *>(total.data + element * total.stride);
            const T seen = peek<typename Fold::Op>(in_global(far));
            T sum = fold.neutral();
            // Each lane starts at a bank of its own.
#pragma unroll 1
            for (unsigned k = 0; k < copies; k += 4 * team) {
                T four[4];
#pragma unroll
                for (unsigned j = 0; j < 4; j++) {
                    const T cell =
                        cells[element * copies + ((lane() + k + j * team) & (copies - 1))];
                    four[j] = k + j * team < copies ? cell : fold.neutral();
                }
                sum = fold(sum, fold(fold(four[0], four[1]), fold(four[2], four[3])));
            }
#pragma unroll
            for (unsigned distance = 1; distance < 32; distance *= 2) {
                const T both = fold(sum, __shfl_xor_sync(ALL_LANES, sum, (int)distance));
                sum = distance < team ? both : sum;
            }
            if (thread != element << team_bits || is_scout) {
                continue;
            }
            if (total.traits & port::IS_ORDERED && gridDim.x > 1) {
                head.partials[turn * gridDim.x + blockIdx.x] = bits_as<Bits>(sum);
            } else if (bits_as<Bits>(sum) != bits_as<Bits>(fold.neutral())) {
                update_in_line<false, typename Fold::Op>(far, sum, seen);
            }
        }
    }

    // One warp adds up the blocks' parts, always in the same order.
    template <class T> GC_DEVICE void add_partials(const port &total, unsigned turn) const {
        constexpr int N = 8;
        T *const result = in_global(reinterpret_cast<T *>(total.data));
        const T before = lane() == 0 ? *result : 0;
        const uint64_t *partials = head.partials + turn * gridDim.x;
        T sum = -0.0;
#pragma unroll 1
        for (unsigned first = lane(); first < gridDim.x; first += N * 32) {
            T parts[N];
            GC_EACH_ROUND(k) {
                const unsigned block = first + k * 32;
                parts[k] = block < gridDim.x
                               ? bits_as<T>((bits_of<T>)load_relaxed(partials + block))
                               : (T)-0.0;
            }
            GC_EACH_ROUND(k) {
                sum += parts[k];
            }
        }
        sum = warp_sum(sum);
        if (lane() == 0) {
            *result = before + sum;
        }
    }

    GC_DEVICE void close() const {
        if (!is_scout) {
            sync_threads(workers());
        }
        for_tables([&](const port &total, unsigned turn, unsigned thread, unsigned threads) {
            with_fold(total.fold, [&](auto fold) GC_IN_LINE {
                close_table(fold, total, turn, thread, threads);
            });
        });
        if (!head.partials || !is_last_block(head.memory.words, gridDim.x) || is_scout) {
            return;
        }
        for_tables([&](const port &total, unsigned turn, unsigned thread, unsigned) {
            if (total.traits & port::IS_ORDERED && thread < 32) {
                total.size == 4 ? add_partials<float>(total, turn)
                                : add_partials<double>(total, turn);
            }
        });
    }
};

} // namespace gc::machine
