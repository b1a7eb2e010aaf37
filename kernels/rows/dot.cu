// Dot products of rows. A team of lanes takes one piece of the rows of a few consecutive terms, so
// a row that those share comes from L1, and each lane loads a quad of it at a time.
#include "cells.cuh"
#include "rows.cuh"

namespace gc {
namespace {

constexpr int TERMS = tuning::dot_terms;

// The arrays hold cells of this width.
template <class Cell> struct dot_team {
    using U = bits_of<Cell>;
    using Float = typename monoid<U>::Float;
    static constexpr int V = sizeof(uint4) / sizeof(Cell);
    using cells = lane_cells<U, V, TERMS>;

    const gc_dot_job &job;
    unsigned team;
    Float sums[TERMS] = {};

    // Adds the products of one slot of the terms whose bits are set.
    GC_DEVICE void multiply(uint64_t slot, const uint64_t (&starts)[2][TERMS], uint32_t wanted) {
        const uint64_t head = job.pieces == 1 ? slot : slot / job.pieces;
        const uint64_t begin = (slot - head * job.pieces) * job.piece;
        const uint64_t end = wanted ? gc_min(begin + job.piece, job.part) : 0;
#pragma unroll 1
        for (uint64_t c = begin + (lane() & (team - 1)) * V; c < end; c += team * V) {
            const columns at = {job.width, head * job.part + c, (unsigned)gc_min(end - c, V),
                                job.part % V == 0};
            cells x[2];
#pragma unroll
            for (int side = 0; side < 2; side++) {
                x[side].load_as(static_cast<const Cell *>(job.sides[side].in.data), at,
                                starts[side], wanted);
            }
            if constexpr (sizeof(Cell) == 2) {
                job.sides[0].in.type == GPUCOLL_F16 ? add<GPUCOLL_F16>(x) : add<GPUCOLL_BF16>(x);
            } else {
                add<0>(x);
            }
        }
    }

    template <gpucoll_type Half> GC_DEVICE void add(const cells (&x)[2]) {
        const auto number = [](U bits) {
            return bits_as<Float>(Half ? (U)gc_widen_half(Half, (uint32_t)bits) : bits);
        };
        cells::for_each([&](int k, int v) {
            sums[k] = fma(number(x[0].x[k][v]), number(x[1].x[k][v]), sums[k]);
        });
    }

    // The whole warp calls.
    GC_DEVICE void finish(uint64_t first, uint64_t stride, unsigned count) {
#pragma unroll 1
        for (unsigned distance = 1; distance < team; distance *= 2) {
#pragma unroll
            for (Float &sum : sums) {
                sum += from_lane(sum, lane() ^ distance);
            }
        }
        lane_cells<U, 1, TERMS> results;
        uint64_t places[TERMS];
        results.for_each([&](int k, int) {
            results.x[k][0] = bits_as<U>(sums[k]);
            places[k] = k * stride;
        });
        results.store(job.out, {stride, first, !(lane() & (team - 1)), true}, places,
                      (1U << count) - 1);
    }
};

template <class Cell>
__global__ __launch_bounds__(THREADS) void dot_kernel(GC_PARAMETER gc_dot_job job, unsigned team,
                                                      gc_faults faults) {
    await_earlier_work();
    const uint64_t n = gc_length_now(&job.length), slots = job.heads * job.pieces;
    const uint64_t threads = gc_div_up(n, TERMS) * slots * team;
    gc_fault fault = 0;
    for (uint64_t thread = (uint64_t)blockIdx.x * THREADS + threadIdx.x; thread - lane() < threads;
         thread += (uint64_t)gridDim.x * THREADS) {
        const uint64_t unit = thread >> top_bit(team), batch = slots == 1 ? unit : unit / slots;
        const uint64_t first = batch * TERMS, slot = unit - batch * slots;
        const auto count = (unsigned)gc_min(n - gc_min(n, first), TERMS);
        uint64_t starts[2][TERMS] = {};
        uint32_t wanted = 0;
        if (count) {
#pragma unroll
            for (int k = 0; k < TERMS; k++) {
                wanted |= gc_find_dot_rows(&job, gc_min(first + k, n - 1), &starts[0][k],
                                           &starts[1][k], &fault)
                          << k;
            }
        }
        dot_team<Cell> mine = {job, team};
        mine.multiply(slot, starts, wanted);
        mine.finish(first * slots + slot, slots, count);
    }
    gc_report(faults, fault);
}

template <class Cell> void dot_rows_of(gc_task *task, const gc_dot_job &job) {
    const auto team = (unsigned)gc_power_above(gc_min(gc_div_up(job.part, dot_team<Cell>::V), 32));
    const uint64_t threads = gc_div_up(job.length.bound, TERMS) * job.heads * job.pieces * team;
    launch(task, dot_kernel<Cell>,
           {blocks_for(task, gc_div_up(threads, THREADS), gc_is_live(&job.length))}, job, team,
           task->faults);
}

} // namespace

void cuda_dot_rows(gc_task *task, const gc_dot_job *job) {
    const uint32_t size = gc_size(job->sides[0].in.type);
    (size == 2   ? dot_rows_of<uint16_t>
     : size == 4 ? dot_rows_of<uint32_t>
                 : dot_rows_of<uint64_t>)(task, *job);
}

} // namespace gc
