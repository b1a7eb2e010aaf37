// Recurrences down the columns of rows. The rows are cut into equal shares, and a thread takes a
// chain, which is one column of one share, by the plain loop.
//
// A chain that starts within a segment needs the value before it. So a first pass makes each
// chain's map, from the last start of a segment in it; for short segments that reads little. The
// maps are composed in a tree, from which each chain collects its own prefix. Where the host knows
// that every share starts a segment, there is just the one pass.
#include "chain.cuh"
#include "common/float_map.cuh"
#include "rows.cuh"

namespace gc {
namespace {

constexpr unsigned FAN = 16;
// The steps whose factors are multiplied as plain floats.
constexpr int FEW_STEPS = 8;

template <class F> struct link {
    float_map<F> map;
    uint32_t restarts; // what comes before it does not count

    GC_DEVICE link after(link earlier) const {
        return restarts
                   ? *this
                   : link{typename float_map<F>::compose{}(earlier.map, map), earlier.restarts};
    }
};

template <class F> struct chains_plan {
    gc_affine_rows_job job;
    uint64_t shares;
    uint64_t size; // of a share; 0 if it follows from the length
    // A row for each share, then one for each whole FAN of those, and so on. NULL for one pass.
    link<F> *links;
    gc_faults faults;

    __host__ __device__ static uint64_t size_for(uint64_t rows, uint64_t shares) {
        return gc_max(gc_div_up(gc_div_up(rows, shares), tuning::least_chain_rows), 1) *
               tuning::least_chain_rows;
    }

    // Calls body(chain, share, rows) for this thread's chains.
    template <class Body> GC_DEVICE void for_chains(Body body) const {
        for (uint64_t i = blockIdx.x * 32ULL + lane(); i < shares * job.width;
             i += gridDim.x * 32ULL) {
            const uint64_t share = i / job.width;
            const chain<F> mine = {job, i - share * job.width};
            const uint64_t rows = size ? size : size_for(mine.n, shares);
            const uint64_t end = mine.segments ? mine.n : 0;
            body(mine, share, gc_range{gc_min(share * rows, end), gc_min((share + 1) * rows, end)});
        }
    }

    GC_DEVICE F value_before(uint64_t share, uint64_t column) const {
        link<F> prefix = {{1, -F(0)}, false};
        const link<F> *level = links + column;
        for (uint64_t count = shares; share && !prefix.restarts; count /= FAN, share /= FAN) {
#pragma unroll 1
            for (uint64_t k = share; k % FAN && !prefix.restarts; k--) {
                prefix = prefix.after(level[(k - 1) * job.width]);
            }
            level += count * job.width;
        }
        return prefix.map.value();
    }
};

// What these rows, which lie in one segment, make of `map`.
template <class F>
GC_DEVICE float_map<F> extend(const chain<F> &mine, gc_range rows, float_map<F> map) {
    using U = bits_of<F>;
    constexpr int BATCH = chain<F>::BATCH;
    const gc_affine_rows_job &job = mine.job;
#pragma unroll 1
    for (uint64_t row = rows.begin; row < rows.end;) {
        const unsigned count = mine.batch_from(row, rows.end);
        U a[BATCH], b[BATCH];
        mine.load(row, count, rows.end, a, b);
#pragma unroll
        for (int first = 0; first < BATCH; first += FEW_STEPS) {
            U factors[FEW_STEPS];
            F sum = -F(0);
#pragma unroll
            for (int k = 0; k < FEW_STEPS; k++) {
                const bool is_there = first + k < count;
                factors[k] = is_there ? a[first + k] : bits_as<U>(F(1));
                sum = is_there ? bits_as<F>(a[first + k]) * sum + bits_as<F>(b[first + k]) : sum;
            }
            const auto step = [&](unsigned k) {
                return first + k < count
                           ? float_map<F>::of_step(mine.number(job.a, job.a_step, row + first + k),
                                                   mine.number(job.b, job.width, row + first + k))
                           : float_map<F>{1, -F(0)};
            };
            map = typename float_map<F>::compose{}(
                map, float_map<F>::of_steps(factors, sum, false, step));
        }
        row += count;
    }
    return map;
}

template <class F>
__global__ __launch_bounds__(32) void links_kernel(GC_PARAMETER chains_plan<F> plan) {
    await_earlier_work();
    plan.for_chains([&](const chain<F> &mine, uint64_t share, gc_range rows) {
        link<F> made = {{}, true};
        if (rows.begin < rows.end && rows.end < mine.n) {
            const uint64_t s = mine.segment_of(rows.end), start = mine.start(s);
            made.restarts = start >= rows.begin;
            made.map =
                extend(mine, {gc_max(start, rows.begin), rows.end},
                       made.restarts ? float_map<F>{0, mine.init(s)} : float_map<F>{1, -F(0)});
        }
        plan.links[share * plan.job.width + mine.column] = made;
    });
}

// Makes the next level of the tree, which has `count` links.
template <class F>
__global__ __launch_bounds__(THREADS) void join_links_kernel(const link<F> *level, uint64_t width,
                                                             uint64_t count, link<F> *next) {
    await_earlier_work();
    const uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < count) {
        const link<F> *own = level + i / width * FAN * width + i % width;
        link<F> whole = own[0];
#pragma unroll 5
        for (unsigned k = 1; k < FAN; k++) {
            whole = link<F>(own[k * width]).after(whole);
        }
        next[i] = whole;
    }
}

// Goes on from `value` through these rows, of which the first lies in segment s.
template <class F> GC_DEVICE void follow(const chain<F> &mine, gc_range rows, uint64_t s, F value) {
    using U = bits_of<F>;
    constexpr int BATCH = chain<F>::BATCH;
    uint64_t border = mine.start(s + 1);
#pragma unroll 1
    for (uint64_t row = rows.begin; row < rows.end;) {
        const unsigned count = mine.batch_from(row, rows.end);
        U a[BATCH], x[BATCH];
        mine.load(row, count, rows.end, a, x);
        // The rows from `done` to `stop` lie in one segment. Bad offsets only make them longer.
#pragma unroll 1
        for (unsigned done = 0; done < count;) {
            if (border == row + done && s + 1 < mine.segments) {
                s = mine.start(s + 2) > border ? s + 1 : mine.segment_of(border, s + 1);
                border = mine.start(s + 1);
                value = mine.init(s);
            }
            const auto stop =
                done + (unsigned)gc_min(border - (row + done) - 1, count - done - 1) + 1;
#pragma unroll
            for (int first = 0; first < BATCH; first += FEW_STEPS) {
                if (first < stop && first + FEW_STEPS > done) {
#pragma unroll
                    for (int k = first; k < first + FEW_STEPS; k++) {
                        if (k - done < stop - done) {
                            value = bits_as<F>(a[k]) * value + bits_as<F>(x[k]);
                            x[k] = bits_as<U>(value);
                        }
                    }
                }
            }
            done = stop;
        }
        mine.store(row, count, x);
        row += count;
    }
}

template <class F>
__global__ __launch_bounds__(32) void chains_kernel(GC_PARAMETER chains_plan<F> plan) {
    await_earlier_work();
    const gc_affine_rows_job &job = plan.job;
    plan.for_chains([&](const chain<F> &mine, uint64_t share, gc_range rows) {
        if (rows.begin < rows.end) {
            const uint64_t s = mine.segment_of(rows.begin);
            follow(mine, rows, s,
                   mine.start(s) == rows.begin || !plan.links
                       ? mine.init(s)
                       : plan.value_before(share, mine.column));
        }
    });
    if (job.segments.offsets.type) {
        check_offsets(job.segments, gc_length_now(&job.length), plan.faults, nullptr);
    }
}

template <class F> void affine_rows_as(gc_task *task, const gc_affine_rows_job &job) {
    const uint64_t rows = gc_max(job.most_rows, 1), width = job.width;
    const uint64_t each = job.segments.offsets.type ? job.segments.each : rows;
    const uint64_t size = chains_plan<F>::size_for(rows, gc_div_up(tuning::chains, width));
    chains_plan<F> plan = {job, gc_div_up(rows, size), 0, nullptr, task->faults};
    if (each && (each <= size || rows / each * width >= tuning::enough_whole_chains)) {
        plan.size = gc_max(size / each, 1) * each;
        plan.shares = gc_div_up(rows, plan.size);
    }
    const shape grid = {blocks_for(task, gc_div_up(plan.shares * width, 32), false), 32};
    if (!plan.size && plan.shares > 1) {
        plan.links = scratch<link<F>>(task, (plan.shares + plan.shares / (FAN - 1)) * width);
        launch(task, links_kernel<F>, grid, plan);
        link<F> *level = plan.links;
        for (uint64_t count = plan.shares; level && count >= FAN; count /= FAN) {
            link<F> *next = level + count * width;
            launch(task, join_links_kernel<F>, {gc_div_up(count / FAN * width, THREADS)}, level,
                   width, count / FAN * width, next);
            level = next;
        }
    }
    launch(task, chains_kernel<F>, grid, plan);
}

} // namespace

void cuda_affine_rows(gc_task *task, const gc_affine_rows_job *job) {
    job->b.type == GPUCOLL_F64 ? affine_rows_as<double>(task, *job)
                               : affine_rows_as<float>(task, *job);
}

} // namespace gc
