// Linear recurrences, as a scan of the maps x -> a * x + b under composition. A worker's room in
// the pipeline holds half a warp tile of each input.
#include "many_blocks.cuh"

namespace gc {
namespace {

template <class U> struct affine_map {
    U a;
    U b;
};

template <class U> struct affine_plan {
    gc_scan_job job;
    gc_input in[2]; // a, and b
    bool narrow[2];
    affine_map<U> neutral;
    const uint64_t *firsts;
    gc_faults faults;
};

template <class U> struct affine_work {
    using state = affine_map<U>;
    using half_tile = warp_tile<U, WARP_QUADS / 2>;
    static constexpr bool SEGMENTED = true;
    static constexpr unsigned SIZE = half_tile::SIZE, PER_LANE = half_tile::PER_LANE;

    const affine_plan<U> &plan;
    uint64_t n = gc_length_now(&plan.job.length);
    U init = plan.job.init ? *static_cast<const U *>(plan.job.init) : 0;
    border_reader<half_tile> borders = {};
    gc_fault fault = 0;

    GC_DEVICE bool has_segments() const { return plan.job.segments.offsets.type; }
    GC_DEVICE state neutral() const { return plan.neutral; }
    GC_DEVICE state seed() const { return {0, init}; }

    template <class T> static GC_DEVICE state compose(state earlier, state later) {
        const T a = bits_as<T>(later.a);
        return {bits_as<U>(a * bits_as<T>(earlier.a)),
                bits_as<U>(a * bits_as<T>(earlier.b) + bits_as<T>(later.b))};
    }

    template <class Body> GC_DEVICE void with_operator(Body body) const {
        if (gc_is_float(plan.job.in.type)) {
            body([](state x, state y) { return compose<typename monoid<U>::Float>(x, y); });
        } else {
            body([](state x, state y) { return compose<U>(x, y); });
        }
    }

    GC_DEVICE half_tile tile_of(int input, uint4 *stage, uint64_t place) const {
        return half_tile::at(stage + input * (WARP_QUADS / 2), place * SIZE, n);
    }

    GC_DEVICE void request(uint4 *stage, uint64_t place) const {
#pragma unroll
        for (int input = 0; input < 2; input++) {
            if (const half_tile tile = tile_of(input, stage, place); tile.valid) {
                tile.template request<false>(plan.in[input]);
            }
        }
    }

    GC_DEVICE uint32_t heads(uint64_t place) const {
        __shared__ uint32_t marks[MAX_WORKERS][SIZE / 32];
        return borders.heads(plan.job.segments.offsets, place * SIZE, marks[warp()]);
    }

    GC_DEVICE void foresee(uint64_t place) {
        if (has_segments()) {
            const gc_segments &segments = plan.job.segments;
            borders.advance({segments.offsets, segments.length, plan.firsts, n}, place * SIZE);
        }
    }

    // Goes on from `value` through the lane's elements, and leaves their results in `x`.
    template <class Op>
    GC_DEVICE state fold(Op op, state value, uint32_t heads, const U (&a)[PER_LANE],
                         U (&x)[PER_LANE]) const {
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            value = op(heads >> k & 1 ? seed() : value, {a[k], x[k]});
            x[k] = value.b;
        }
        return value;
    }

    GC_DEVICE lane_sums<state> sum(uint4 *stage, uint64_t place, uint32_t heads) {
        __syncwarp();
        if (!gc_is_plain(&plan.in[0]) || !gc_is_plain(&plan.in[1])) {
#pragma unroll 1
            for (int input = 0; input < 2; input++) {
                if (!gc_is_plain(&plan.in[input])) {
                    fault |=
                        tile_of(input, stage, place).evaluate(plan.in[input], plan.narrow[input]);
                }
            }
        }
        U a[PER_LANE], x[PER_LANE];
        tile_of(0, stage, place).read(a);
        tile_of(1, stage, place).read(x);
        lane_sums<state> sums;
        with_operator([&](auto op) {
            sums = lane_sums<state>::of(op, fold(op, neutral(), heads, a, x), ballot(heads));
        });
        return sums;
    }

    GC_DEVICE void finish(uint4 *stage, uint64_t place, uint32_t heads, lane_sums<state> sums,
                          state carry) const {
        const half_tile tile = tile_of(1, stage, place);
        if (tile.valid) {
            U a[PER_LANE], x[PER_LANE];
            tile_of(0, stage, place).read(a);
            tile.read(x);
            with_operator([&](auto op) { fold(op, sums.before(op, carry), heads, a, x); });
            tile.write(x);
            tile.store(static_cast<U *>(plan.job.out));
        }
    }
};

template <class U>
__global__ __launch_bounds__((WORKERS<true> + 1) * 32,
                             1) void affine_kernel(GC_PARAMETER affine_plan<U> plan,
                                                   exchange_memory memory) {
    affine_work<U> work = {plan};
    scan_pipeline<affine_work<U>>::run(work, memory, gc_div_up(work.n, work.SIZE));
    if (work.has_segments() && !plan.firsts) {
        work.fault |= check_segments(gc_segments_of(&plan.job));
    }
    gc_report(plan.faults, work.fault);
}

template <class U> void scan_affine_as(gc_task *task, const gc_scan_job &job, const gc_input &a) {
    constexpr unsigned SIZE = affine_work<U>::SIZE;
    const unsigned workers = workers_for<true>(task);
    const uint64_t tiles = gc_max(gc_div_up(job.length.bound, workers * SIZE), 1);
    const affine_plan<U> plan = {
        job,
        {a, job.in},
        {is_narrow(a), is_narrow(job.in)},
        {(U)gc_neutral(GPUCOLL_OP_MUL, a.type), (U)gc_neutral(GPUCOLL_OP_ADD, a.type)},
        job.segments.offsets.type ? partition(task, job, SIZE, tiles) : nullptr,
        task->faults};
    launch_pipeline<affine_map<U>>(task, affine_kernel<U>, plan, workers, tiles, nullptr);
    check_partitioned(task, job, plan.firsts);
}

} // namespace

void cuda_scan_affine(gc_task *task, const gc_affine_job *job) {
    gc_size(job->a.type) == 4 ? scan_affine_as<uint32_t>(task, job->scan, job->a)
                              : scan_affine_as<uint64_t>(task, job->scan, job->a);
}

} // namespace gc
