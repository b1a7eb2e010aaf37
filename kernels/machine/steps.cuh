// A warp's state, and the steps that it takes on a tile. ops/machine/instructions.h says what each
// does.
#pragma once

#include "columns.cuh"
#include "totals.cuh"

namespace gc::machine {

template <int N> struct steps {
    static constexpr uint32_t ALL = (1U << N) - 1;

    const header &head;
    const uint64_t *words;
    totals tables;
    tile<N> at;
    registers<N> x = {};
    uint32_t active = 0; // a bit for each round
    uint32_t sparse = 0; // the columns that few rounds of the last tile needed
    gc_fault fault = 0;

    template <class T> GC_DEVICE const T *list(unsigned word) const {
        return reinterpret_cast<const T *>(words + word);
    }

    // The compiler would otherwise find it ahead of the jump, for every instruction.
    GC_DEVICE const port &port_of(instruction i) const {
        forget(i.kept);
        return list<port>(0)[i.port()];
    }

    GC_DEVICE char *place(uint32_t number) const { return at.area + number * instruction::UNIT; }

    GC_DEVICE void report(uint32_t rounds, gc_fault cause) { fault |= rounds & active ? cause : 0; }

    // ---- Tiles

    GC_DEVICE void open_uniforms() const {
        auto *uniforms = reinterpret_cast<uint64_t *>(at.area);
#pragma unroll 1
        for (unsigned k = lane(); k < head.code - head.uniforms; k += 32) {
            uniforms[k] = words[head.uniforms + k];
        }
        __syncwarp();
#pragma unroll 1
        for (unsigned p = lane(); p < GC_MAX_PORTS && head.scalars >> p; p += 32) {
            const port &scalar = list<port>(0)[p];
            if (head.scalars >> p & 1) {
                uniforms[scalar.uniform] = gc_load_bits(scalar.data, scalar.size, 0);
            }
        }
        __syncwarp();
    }

    // Calls body(first) for each group of members in a list.
    template <class Body> GC_DEVICE void for_groups(unsigned word, unsigned end, Body body) const {
#pragma unroll 1
        while (word < end) {
            const column *first = list<column>(word);
            word += first->members * WORDS_OF<column>;
            body(first);
        }
    }

    // Several columns at a time, and with no branch, since a warp waits long for each.
    GC_DEVICE void start_loading_quads() const {
        constexpr unsigned AT_ONCE = N <= 4 ? 4 : 2;
        const unsigned end = head.strided;
#pragma unroll 1
        for (unsigned word = head.loaded; word < end;) {
#pragma unroll
            for (unsigned k = 0; k < AT_ONCE; k++, word += WORDS_OF<column>) {
                const column &from = *list<column>(min(word, end - WORDS_OF<column>));
                at.start_loading_quads(from, (word < end) & !(sparse >> from.port & 1));
            }
        }
    }

    // Returns whether there is one.
    GC_DEVICE bool open_tile(uint64_t base, uint64_t n) {
        if (base >= n) {
            return false;
        }
        at.base = base;
        at.valid = (unsigned)gc_min(n - base, at.SIZE);
        const bool is_whole = at.valid == at.SIZE;
        if (is_whole) {
            start_loading_quads();
        }
        for_groups(is_whole ? head.strided : head.loaded, head.flushed, [&](const column *first) {
            if (!(sparse >> first->port & 1)) {
                at.start_loading(first);
            }
        });
        active = ALL;
        if (!is_whole) {
            const int left = (int)at.valid - (int)first_round();
            GC_EACH_ROUND(k) {
                active &= ~((uint32_t)((int)beyond_first(k) >= left) << k);
            }
        }
        mask(head.masks) = active;
        return true;
    }

    GC_DEVICE void close_tile() const {
        __syncwarp();
        for_groups(head.flushed, head.uniforms, [&](const column *first) { at.flush(first); });
        __syncwarp();
    }

    [[noreturn]] GC_DEVICE void report_and_leave() const {
        if (fault) {
            gc_report(head.faults, fault);
        }
        leave();
    }

    // ---- Arithmetic

    // The operand of so many rounds, from `first` on.
    template <bool Uniform, class T, int Count>
    GC_DEVICE void read(instruction i, T (&y)[Count], int first = 0) const {
        if constexpr (Uniform) {
            const T value = *reinterpret_cast<const T *>(place(i.operand));
#pragma unroll
            for (T &each : y) {
                each = value;
            }
        } else {
            read_rounds(place(i.operand) + beyond_first(first) * sizeof(T), y);
        }
    }

    // The operands are read a pair at a time, which spares the registers.
    template <class Op, class T, bool Uniform> GC_DEVICE void apply_by_calls(instruction i) {
        constexpr bool CHECKS = std::is_integral_v<T>;
        uint32_t bad = 0;
#pragma unroll
        for (int k = 0; k < N; k += PAIR) {
            T y[PAIR] = {};
            if constexpr (Op::FORM != GC_FORM_LONG_UNARY) {
                read<Uniform>(i, y, k);
            }
            const uint32_t zeros = CHECKS ? (y[0] == 0) | (y[1] == 0) << 1 : 0;
            const group<T, PAIR> result =
                call<Op, T, PAIR>({{x.template get<T>(k), x.template get<T>(k + 1)}},
                                  {{zeros & 1 ? 1 : y[0], zeros & 2 ? 1 : y[1]}});
            x.set(k, zeros & 1 ? 0 : result.at[0]);
            x.set(k + 1, zeros & 2 ? 0 : result.at[1]);
            bad |= zeros << k;
        }
        report(bad, GC_BAD_OPERAND);
    }

    // By one reciprocal, whose quotient is at most 1 too small.
    template <class Op, class T> GC_DEVICE void divide_by_uniform(T y) {
        const uint64_t sign = (uint64_t)std::is_signed_v<T> << 63;
        const uint64_t divisor = gc_magnitude(y, sign);
        const uint64_t reciprocal = UINT64_MAX / divisor;
        GC_EACH_ROUND(k) {
            const uint64_t dividend = x.bits[k];
            const uint64_t magnitude = gc_magnitude(dividend, sign);
            const uint64_t quotient = __umul64hi(magnitude, reciprocal);
            const uint64_t rest = magnitude - quotient * divisor;
            const bool is_short = rest >= divisor;
            const bool divides = Op::OP == GC_DO_DIV;
            const uint64_t result = divides ? quotient + is_short : rest - (is_short ? divisor : 0);
            const uint64_t negative = gc_sign_fill(divides ? dividend ^ y : dividend, sign);
            x.bits[k] = (result ^ negative) - negative;
        }
    }

    template <class Op, class T> static GC_DEVICE bool is_bad(T y) {
        return Op::FORM == GC_FORM_SHIFT ? (std::make_unsigned_t<T>)y >= 8 * sizeof(T) : y == 0;
    }

    // The compiler finds the reciprocal of a narrow divisor once by itself.
    template <class Op, class T> GC_DEVICE void apply_checked(T y) {
        if (is_bad<Op>(y)) {
            report(ALL, GC_BAD_OPERAND);
            GC_EACH_ROUND(k) {
                x.set(k, T{});
            }
        } else if constexpr (Op::FORM == GC_FORM_DIVISION && sizeof(T) == 8) {
            divide_by_uniform<Op>(y);
        } else {
            GC_EACH_ROUND(k) {
                x.set(k, (T)Op::of(x.template get<T>(k), y));
            }
        }
    }

    template <class Op, class T, bool Uniform> GC_DEVICE void apply(instruction i) {
        constexpr gc_form FORM = Op::FORM;
        constexpr bool IS_UNARY = FORM == GC_FORM_UNARY || FORM == GC_FORM_LONG_UNARY;
        constexpr bool CHECKS =
            std::is_integral_v<T> && (FORM == GC_FORM_DIVISION || FORM == GC_FORM_SHIFT);
        T y[N] = {};
        if constexpr (IS_UNARY && Uniform) {
            __builtin_unreachable();
        } else if constexpr (CHECKS && Uniform) {
            apply_checked<Op>(*reinterpret_cast<const T *>(place(i.operand)));
        } else if constexpr (FORM == GC_FORM_SHIFT) {
            read<false>(i, y);
            GC_EACH_ROUND(k) {
                report(is_bad<Op>(y[k]) << k, GC_BAD_OPERAND);
                x.set(k, is_bad<Op>(y[k]) ? 0 : Op::of(x.template get<T>(k), y[k]));
            }
        } else if constexpr (FORM == GC_FORM_TEST) {
            read<Uniform>(i, y);
            GC_EACH_ROUND(k) {
                active &= Op::of(x.template get<T>(k), y[k]) ? ~0U : ~(1U << k);
            }
        } else if constexpr (FORM == GC_FORM_BINARY || FORM == GC_FORM_UNARY) {
            if constexpr (!IS_UNARY) {
                read<Uniform>(i, y);
            }
            GC_EACH_ROUND(k) {
                x.set(k, Op::of(x.template get<T>(k), y[k]));
            }
        } else {
            apply_by_calls<Op, T, Uniform>(i);
        }
    }

    // ---- Places

    template <class T, bool Uniform> GC_DEVICE void load(instruction i) {
        T y[N];
        read<Uniform>(i, y);
        GC_EACH_ROUND(k) {
            x.set(k, y[k]);
        }
    }

    template <class T, bool Uniform> GC_DEVICE void keep(instruction i) {
        if constexpr (Uniform) {
            if (lane() == 0) {
                *reinterpret_cast<T *>(place(i.operand)) = x.template get<T>(0);
            }
            __syncwarp();
        } else {
            write_rounds<T>(place(i.operand), x);
        }
    }

    template <class T, bool Uniform> GC_DEVICE void merge(instruction i) {
        T y[N];
        read<Uniform>(i, y);
        GC_EACH_ROUND(k) {
            x.set(k, active >> k & 1 ? x.template get<T>(k) : y[k]);
        }
    }

    template <class T, bool> GC_DEVICE void count(instruction) {
        GC_EACH_ROUND(k) {
            x.bits[k] = at.base + first_round() + beyond_first(k);
        }
    }

    // ---- Arrays

    template <class T, bool> GC_DEVICE void gather(instruction i) {
        const port from = port_of(i);
        uint32_t misses = 0;
        GC_EACH_ROUND(k) {
            misses |= x.bits[k] < from.count ? 0 : 1U << k;
        }
        const uint32_t chosen = active & ~misses;
        GC_EACH_ROUND(k) {
            const auto *element = reinterpret_cast<const T *>(from.data + x.bits[k] * from.stride);
            x.set(k, chosen >> k & 1 ? __ldg(element) : T{});
        }
        report(misses, from.fault());
    }

    template <class T, bool> GC_DEVICE void store(instruction i) {
        const port &to = port_of(i);
        const bool are_all_active = __all_sync(ALL_LANES, active == ALL);
        if (to.traits & port::STORES_TO_AREA) {
            are_all_active ? write_rounds<T>(at.area + to.place, x)
                           : write_some<T>(at.area + to.place, sizeof(T), active, x);
        }
        if (to.traits & port::STORES_TO_ARRAY) {
            char *start = at.start_in(to.data, to.stride);
            are_all_active &&to.traits &port::IN_PAIRS ? write_rounds<T>(start, x)
                                                       : write_some<T>(start, to.stride, active, x);
        }
        __syncwarp();
    }

    template <class, bool> GC_DEVICE void total(instruction i) {
        tables.add(i, x, active);
    }

    // The slow way, for any fold and any length. It serves rounds that are out of range too.
    GC_DEVICE void scatter_by_calls(instruction i, const port &to, uint32_t chosen) {
        const gc_array indices = {place(i.operand), 0, i.index_type()};
        GC_EACH_ROUND(k) {
            if (chosen >> k & 1) {
                fault |= update_at(&to, tables.memory, indices, first_round() + beyond_first(k),
                                   x.bits[k]);
            }
        }
    }

    // Returns the rounds whose index is both in range and below 2^31.
    GC_DEVICE uint32_t read_indices(instruction i, uint64_t count, uint32_t (&index)[N]) const {
        const auto limit = (uint32_t)gc_min(count, INT32_MAX);
        if (i.index_type() == GPUCOLL_I64) {
            uint64_t wide[N];
            read<false>(i, wide);
            GC_EACH_ROUND(k) {
                index[k] = wide[k] >> 32 ? limit : (uint32_t)wide[k];
            }
        } else {
            read<false>(i, index);
        }
        uint32_t inside = ALL;
        GC_EACH_ROUND(k) {
            inside &= index[k] < limit ? ~0U : ~(1U << k);
        }
        return inside;
    }

    template <class, bool> GC_DEVICE void scatter(instruction i) {
        const port &to = port_of(i);
        uint32_t index[N];
        const uint32_t chosen = active & read_indices(i, to.count, index);
        uint32_t left = active & ~chosen;
        if (to.fold) {
            left |= tables.add_at(to, index, x, chosen);
        } else {
            char *const data = to.data;
            const uint64_t stride = to.stride;
            with_number(to.size, [&](auto unit) GC_IN_LINE {
                using T = decltype(unit);
                GC_EACH_ROUND(k) {
                    if (chosen >> k & 1) {
                        *in_global(reinterpret_cast<T *>(data + index[k] * stride)) =
                            x.template get<T>(k);
                    }
                }
            });
        }
        if (left) {
            scatter_by_calls(i, to, left);
        }
    }

    // ---- Masks

    GC_DEVICE uint16_t &mask(uint32_t number) const {
        return reinterpret_cast<uint16_t *>(place(number))[lane()];
    }

    template <class T, bool Uniform> GC_DEVICE void inside(instruction i) {
        const uint32_t before = active;
        apply<op_LT, T, Uniform>(i);
        fault |= active != before ? port_of(i).fault() : 0;
    }

    template <class, bool> GC_DEVICE void save(instruction i) {
        mask(i.operand) = active;
    }
    template <class, bool> GC_DEVICE void restore(instruction i) {
        active = mask(i.operand);
    }
    template <class, bool> GC_DEVICE void invert(instruction i) {
        active = mask(i.operand) & ~active;
    }
    template <class, bool> GC_DEVICE void join(instruction i) {
        active |= mask(i.operand);
    }

    // Waiting until now to load a column costs a second trip to memory, and saves the sectors that
    // no active round needs. The last tile tells whether that pays.
    template <class, bool> GC_DEVICE void fetch(instruction i) {
        const uint32_t awaited = sparse & i.columns();
#pragma unroll 1
        for (uint32_t rest = awaited; rest; rest &= rest - 1) {
            at.start_loading_some(list<port>(0)[__ffs((int)rest) - 1], active);
        }
        const bool is_rare = warp_sum((uint32_t)__popc(active)) * tuning::machine_rarity < at.SIZE;
        sparse = is_rare ? sparse | i.columns() : sparse & ~i.columns();
        if (awaited) {
            await_copies();
        }
    }
};

} // namespace gc::machine
