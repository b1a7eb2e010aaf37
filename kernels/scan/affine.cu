// Linear recurrences, as a scan of the maps x -> a * x + b under composition. A worker's room in
// the pipeline holds half a warp tile of each input.
#include "common/float_map.cuh"
#include "many_blocks.cuh"

namespace gc {
namespace {

// Integers wrap, so their maps compose exactly.
template <class U> struct integer_map {
    U a;
    U b;

    GC_DEVICE U value() const { return b; }

    struct compose {
        GC_DEVICE integer_map operator()(integer_map earlier, integer_map later) const {
            return {later.a * earlier.a, later.a * earlier.b + later.b};
        }
    };
    using advance = compose;
};

struct affine_plan {
    gc_scan_job job;
    gc_input in[2]; // a, and b
    input_form form[2];
    const uint64_t *firsts;
    gc_faults faults;
};

// The numbers have the bits of U, and are of the type T.
template <class U, class T> struct affine_work {
    static constexpr bool FLOATS = std::is_floating_point_v<T>;
    using state = std::conditional_t<FLOATS, float_map<T>, integer_map<T>>;
    using compose = typename state::compose;
    using half_tile = warp_tile<U, WARP_QUADS / 2>;
    static constexpr bool SEGMENTED = true;
    static constexpr crew CREW = FLOATS ? COSTLY_CREW : PLAIN_CREW<true>;
    static constexpr unsigned SIZE = half_tile::SIZE, PER_LANE = half_tile::PER_LANE;

    const affine_plan &plan;
    uint64_t n = gc_length_now(&plan.job.length);
    T init = plan.job.init ? *static_cast<const T *>(plan.job.init) : 0;
    border_reader<half_tile> borders = {};
    gc_fault fault = 0;

    GC_DEVICE bool has_segments() const { return plan.job.segments.offsets.type; }
    GC_DEVICE state neutral() const { return {1, -T(0)}; }
    GC_DEVICE state seed() const { return {0, init}; }

    template <class Body> GC_DEVICE void with_operator(Body body) const { body(compose{}); }

    GC_DEVICE half_tile tile_of(int input, uint4 *stage, uint64_t place) const {
        return half_tile::at(stage + input * (WARP_QUADS / 2), place * SIZE, n);
    }

    GC_DEVICE void request(uint4 *stage, uint64_t place) const {
#pragma unroll
        for (int input = 0; input < 2; input++) {
            if (const half_tile tile = tile_of(input, stage, place); tile.valid) {
                tile.template request<false>(plan.in[input], plan.form[input]);
            }
        }
    }

    GC_DEVICE uint32_t heads(uint64_t place) const {
        __shared__ tile_marks<SIZE> marks[MAX_WORKERS];
        return __builtin_expect(has_segments(), 0)
                   ? borders.heads(plan.job.segments, place * SIZE, marks[warp()])
                   : 0;
    }

    GC_DEVICE void foresee(uint64_t place) {
        if (__builtin_expect(has_segments(), 0)) {
            borders.advance({plan.job.segments, plan.firsts, n}, place * SIZE);
        }
    }

    // Goes on from `value` through the lane's elements, and leaves their results in `x`.
    GC_DEVICE T fold(T value, uint32_t heads, const U (&a)[PER_LANE], U (&x)[PER_LANE]) const {
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            value = bits_as<T>(a[k]) * (heads >> k & 1 ? init : value) + bits_as<T>(x[k]);
            x[k] = bits_as<U>(value);
        }
        return value;
    }

    // The map of the lane's elements.
    GC_DEVICE state map_of(const half_tile &factors, const half_tile &terms, uint32_t heads) const {
        U a[PER_LANE], x[PER_LANE];
        factors.read(a);
        terms.read(x);
        const T b = fold(neutral().b, heads, a, x);
        if constexpr (!FLOATS) {
            T product = 1;
#pragma unroll
            for (const U factor : a) {
                product *= factor;
            }
            return {product, b};
        } else {
            return state::of_steps(a, b, heads, [&](unsigned k) {
                const unsigned i = lane() * PER_LANE + k;
                return state::of_step(bits_as<T>(factors[i]), bits_as<T>(terms[i]));
            });
        }
    }

    GC_DEVICE lane_sums<state> sum(uint4 *stage, uint64_t place, uint32_t heads) {
        __syncwarp();
        if (!gc_is_plain(&plan.in[0]) || !gc_is_plain(&plan.in[1])) {
#pragma unroll 1
            for (int input = 0; input < 2; input++) {
                if (!gc_is_plain(&plan.in[input])) {
                    fault |=
                        tile_of(input, stage, place).evaluate(plan.in[input], plan.form[input]);
                }
            }
        }
        const state own = map_of(tile_of(0, stage, place), tile_of(1, stage, place), heads);
        return lane_sums<state>::of(compose{}, own, ballot(heads));
    }

    GC_DEVICE void finish(uint4 *stage, uint64_t place, uint32_t heads, lane_sums<state> sums,
                          state carry) const {
        const half_tile tile = tile_of(1, stage, place);
        if (tile.valid) {
            U a[PER_LANE], x[PER_LANE];
            tile_of(0, stage, place).read(a);
            tile.read(x);
            fold(sums.before(typename state::advance{}, carry).value(), heads, a, x);
            tile.write(x);
            tile.store(static_cast<U *>(plan.job.out));
        }
    }
};

template <class U, class T>
__global__ __launch_bounds__((affine_work<U, T>::CREW.threads()),
                             1) void affine_kernel(GC_PARAMETER affine_plan plan,
                                                   exchange_memory memory) {
    await_earlier_work();
    affine_work<U, T> work = {plan};
    check_while_drawing(work);
    scan_pipeline<affine_work<U, T>>::run(work, memory, gc_div_up(work.n, work.SIZE));
    gc_report(plan.faults, work.fault);
}

template <class U, class T>
void scan_affine_as(gc_task *task, const gc_scan_job &job, const gc_input &a) {
    launch_pipeline<affine_work<U, T>>(
        task, affine_kernel<U, T>,
        affine_plan{job, {a, job.in}, {input_form(a), input_form(job.in)}, nullptr, task->faults});
}

} // namespace

void cuda_scan_affine(gc_task *task, const gc_affine_job *job) {
    const gpucoll_type type = job->a.type;
    const auto scan = type == GPUCOLL_F32   ? scan_affine_as<uint32_t, float>
                      : type == GPUCOLL_F64 ? scan_affine_as<uint64_t, double>
                      : gc_size(type) == 4  ? scan_affine_as<uint32_t, uint32_t>
                                            : scan_affine_as<uint64_t, uint64_t>;
    scan(task, job->scan, job->a);
}

} // namespace gc
