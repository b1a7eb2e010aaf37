// Dot products of rows. A unit is one piece of one head of a term. Each lane looks up a unit of its
// own, and then the lanes of a team work together on each of their units in turn. Four loads of
// each side are in flight: of four short units, or of four stretches of a long one.
#include "common/monoid.cuh"
#include "ops/half.h"
#include "rows.cuh"

namespace gc {
namespace {

constexpr int AT_ONCE = 4;

struct dot_plan {
    gc_dot_job job;
    unsigned team;
    unsigned owners;  // the lanes of a team that have a unit
    bool is_long;     // whether a unit may take its team more than one load
    bool are_aligned; // both arrays, to a quad
    gc_faults faults;
};

// A lane loads V cells at a time: one, or a quad.
template <class Cell, int V> struct __attribute__((packed, aligned(4))) dot_unit {
    using U = bits_of<Cell>;
    using Float = typename monoid<U>::Float;
    using cells = group<Cell, V>;
    using word = std::conditional_t<V == 1, Cell, uint4>;

    const Cell *sides[2];
    int32_t loads; // 0 or less if there is nothing to multiply

    static GC_DEVICE dot_unit of(const gc_dot_job &job, uint64_t unit, gc_fault &fault) {
        const uint64_t whole = job.pieces == 1 ? unit : unit / job.pieces;
        const uint64_t j = job.heads == 1 ? whole : whole / job.heads;
        const uint64_t begin = (unit - whole * job.pieces) * GC_DOT_PIECE;
        const uint64_t rows[] = {gc_index(&job.sides[0].indices, j),
                                 gc_index(&job.sides[1].indices, j)};
        dot_unit made = {{}, (int32_t)(gc_min(job.part - begin, GC_DOT_PIECE) / V)};
#pragma unroll
        for (int k = 0; k < 2; k++) {
            made.sides[k] = static_cast<const Cell *>(job.sides[k].in.data) + rows[k] * job.width +
                            (whole - j * job.heads) * job.part + begin;
            made.loads = gc_has_row(&job.sides[k], rows[k], &fault) ? made.loads : 0;
        }
        return made;
    }

    GC_DEVICE void skip(unsigned count) {
        sides[0] += count * V, sides[1] += count * V, loads -= (int32_t)count;
    }

    GC_DEVICE word load(int side, bool is_aligned) const {
        __builtin_assume(__isGlobal(sides[side]));
        if (is_aligned) {
            return *reinterpret_cast<const word *>(sides[side]);
        }
        cells each;
#pragma unroll
        for (int v = 0; v < V; v++) {
            each.at[v] = sides[side][v];
        }
        return bits_as<word>(each);
    }

    // Adds the products of each unit's first load.
    static GC_DEVICE void multiply(const dot_plan &plan, const dot_unit (&units)[AT_ONCE],
                                   Float (&sums)[AT_ONCE]) {
        word x[AT_ONCE][2] = {};
        const auto load_all = [&](bool are_aligned) {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                if (units[k].loads > 0) {
                    x[k][0] = units[k].load(0, are_aligned),
                    x[k][1] = units[k].load(1, are_aligned);
                }
            }
        };
        V == 1 || plan.are_aligned ? load_all(true) : load_all(false);
        const auto add = [&](auto number) {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                const cells a = bits_as<cells>(x[k][0]), b = bits_as<cells>(x[k][1]);
#pragma unroll
                for (int v = 0; v < V; v++) {
                    sums[k] = fma(number(a.at[v]), number(b.at[v]), sums[k]);
                }
            }
        };
        if constexpr (sizeof(Cell) > 2) {
            add([](U bits) { return bits_as<Float>(bits); });
        } else if (plan.job.sides[0].in.type == GPUCOLL_F16) {
            add([](Cell bits) { return gc_f32(gc_widen_half(GPUCOLL_F16, bits)); });
        } else {
            add([](Cell bits) { return gc_f32(gc_widen_half(GPUCOLL_BF16, bits)); });
        }
    }

    // The dot product of this lane's unit. The whole warp calls.
    GC_DEVICE Float product(const dot_plan &plan) const {
        const unsigned team = plan.team, rank = lane() & (team - 1);
        Float own = 0;
        if (!plan.is_long && plan.owners > AT_ONCE) {
#pragma unroll 1
            for (int first = 0; first < loads * V; first += LINE_BYTES / sizeof(Cell)) {
                prefetch_line(sides[0] + first), prefetch_line(sides[1] + first);
            }
        }
#pragma unroll 1
        for (unsigned turn = 0; turn < plan.owners; turn += plan.is_long ? 1 : AT_ONCE) {
            dot_unit units[AT_ONCE];
            Float sums[AT_ONCE] = {};
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                units[k] =
                    k && plan.is_long ? units[k - 1] : from_lane(*this, lane() - rank + turn + k);
                units[k].skip(k && plan.is_long ? team : rank);
                units[k].loads = plan.is_long || turn + k < plan.owners ? units[k].loads : 0;
            }
#pragma unroll 1
            do {
                multiply(plan, units, sums);
#pragma unroll
                for (dot_unit &unit : units) {
                    unit.skip(AT_ONCE * team);
                }
            } while (units[0].loads > 0);
            sums[0] = plan.is_long ? (sums[0] + sums[1]) + (sums[2] + sums[3]) : sums[0];
#pragma unroll 1
            for (unsigned distance = 1; distance < team; distance *= 2) {
#pragma unroll
                for (int k = 0; k < AT_ONCE; k++) {
                    if (!k || !plan.is_long) {
                        sums[k] += from_lane(sums[k], lane() ^ distance);
                    }
                }
            }
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                own = rank == turn + k ? sums[k] : own;
            }
        }
        return own;
    }
};

template <class Cell, int V>
__global__ __launch_bounds__(THREADS,
                             tuning::dot_blocks<V>) void dot_kernel(GC_PARAMETER dot_plan plan) {
    await_earlier_work();
    using unit = dot_unit<Cell, V>;
    const gc_dot_job &job = plan.job;
    const uint64_t units = gc_length_now(&job.length) * job.heads * job.pieces;
    const unsigned bits = top_bit(plan.team), rank = lane() & (plan.team - 1);
    gc_fault fault = 0;
    for (uint64_t first = (uint64_t)blockIdx.x * THREADS + 32 * warp();
         (first >> bits) * plan.owners < units; first += (uint64_t)gridDim.x * THREADS) {
        const uint64_t i = ((first + lane()) >> bits) * plan.owners + rank;
        const bool owns = rank < plan.owners && i < units;
        const auto sum =
            bits_as<typename unit::U>((owns ? unit::of(job, i, fault) : unit{}).product(plan));
        if (owns && sizeof(Cell) == 2 && gc_is_half(job.out.type)) {
            static_cast<Cell *>(job.out.data)[i] = gc_round_to_half(job.out.type, (uint32_t)sum);
        } else if (owns) {
            static_cast<typename unit::U *>(job.out.data)[i] = sum;
        }
    }
    gc_report(plan.faults, fault);
}

template <class Cell, int V> void dot_rows_by(gc_task *task, const gc_dot_job &job) {
    const uint64_t loads = gc_min(job.part, GC_DOT_PIECE) / V;
    const uint64_t units = job.length.bound * job.heads * job.pieces;
    dot_plan plan = {job,
                     (unsigned)gc_power_above(gc_min(loads, 32)),
                     1,
                     loads > 32,
                     is_aligned(job.sides[0].in.data) && is_aligned(job.sides[1].in.data),
                     task->faults};
    if (V == 1 && loads <= AT_ONCE) {
        plan.team = 1;
        plan.is_long = true;
    }
    const uint64_t most =
        gc_min(units * plan.team / tuning::dot_threads, tuning::dot_loads / loads);
    plan.owners = (unsigned)gc_min(gc_max(most, plan.is_long ? 1 : AT_ONCE), plan.team);
    const uint64_t threads = gc_div_up(units, plan.owners) * plan.team;
    launch(task, dot_kernel<Cell, V>, {blocks_for(task, gc_div_up(threads, THREADS), true)}, plan);
}

template <class Cell> void dot_rows_of(gc_task *task, const gc_dot_job &job) {
    constexpr int V = sizeof(uint4) / sizeof(Cell);
    job.part % V ? dot_rows_by<Cell, 1>(task, job) : dot_rows_by<Cell, V>(task, job);
}

} // namespace

void cuda_dot_rows(gc_task *task, const gc_dot_job *job) {
    const uint32_t size = gc_size(job->sides[0].in.type);
    (size == 2   ? dot_rows_of<uint16_t>
     : size == 4 ? dot_rows_of<uint32_t>
                 : dot_rows_of<uint64_t>)(task, *job);
}

} // namespace gc
