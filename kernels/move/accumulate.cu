// scatter_reduce. Atomics on one place queue up, so updates are combined on their way to it:
//
//   in registers      neighbours with the same place
//   in shared memory  every place if they all fit, and otherwise those that the block meets first,
//                     among which are the common ones. Lanes use different copies of the table.
//
// A block adds its table to the output once, at its end.
#include "common/evaluate.cuh"
#include "copy.cuh"
#include "move.cuh"
#include "update.cuh"

namespace gc {
namespace {

template <class U> struct accumulation {
    gc_length length;
    monoid<U> math;
    const U *in; // NULL for a constant
    U constant;
    U *out;
    uint64_t count;
    // Places have 32 bits, so a vast output is covered a window at a time.
    uint64_t first = 0;
    uint32_t window = 0;
    uint32_t rows = 0; // of the block's table
    uint32_t copy_bits = 0;
    bool dense = false; // a row for each place
    bool plain = false; // a dense sum of integers with a copy for each lane, in which no lanes meet
    const slices::progress *sliced = nullptr;
};

// An index's place in the window, or NO_PLACE.
template <class U>
GC_DEVICE uint32_t place_of(const accumulation<U> &job, gpucoll_type type, uint64_t index,
                            gc_fault &fault) {
    fault |= index < job.count ? 0 : gc_miss(type, index);
    return index - job.first < job.window ? (uint32_t)(index - job.first) : NO_PLACE;
}

// The indices are a narrow chain, or with N of WIDE an array of 64 bits each.
template <class U, int N>
GC_DEVICE gc_fault find_places(const accumulation<U> &job, const gc_input &indices,
                               const warp_batch<N, 4> &at, uint32_t (&place)[N]) {
    const bool wide = N == WIDE && GC_IS_WIDE_INDEX(indices.type);
    values<N, false> v;
    gc_fault fault = 0;
    if (wide) {
        at.load(static_cast<const uint64_t *>(indices.data), v);
    } else if (gc_is_plain(&indices)) {
        at.load(static_cast<const uint32_t *>(indices.data), v);
    } else {
        fault = evaluate(indices, at, v);
    }
    uint32_t largest = 0;
    uint32_t high = 0;
#pragma unroll
    for (int k = 0; k < N; k++) {
        largest = max(largest, place[k] = v.low[k]);
        high |= wide ? v.high[k] : 0;
    }
    if (largest >= job.window || high || job.first || at.valid < at.SIZE) {
        const bool is_signed = gc_is_signed(indices.type);
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint64_t index = wide        ? (uint64_t)v.high[k] << 32 | v.low[k]
                                   : is_signed ? (int64_t)v.template get<int32_t>(k)
                                               : v.low[k];
            place[k] =
                at.place(k) < at.valid ? place_of(job, indices.type, index, fault) : NO_PLACE;
        }
    }
    return fault;
}

// Leaves each run of equal places to its last. The whole warp calls.
template <class U, int N>
GC_DEVICE void combine_runs(const monoid<U> &math, uint32_t (&place)[N], U (&x)[N]) {
    if (!ballot(place[0] == place[1] && place[1] == place[2])) {
        return;
    }
    const bool one_place = !ballot(place[N - 1] != from_lane(place[N - 1], 0));
    math.with([&](auto op) {
#pragma unroll
        for (int k = 1; k < N; k++) {
            x[k] = place[k - 1] == place[k] ? op(x[k - 1], x[k]) : x[k];
        }
#pragma unroll 1
        for (int distance = 16; one_place && distance; distance /= 2) {
            x[N - 1] = op(x[N - 1], __shfl_xor_sync(ALL_LANES, x[N - 1], distance));
        }
    });
#pragma unroll
    for (int k = 1; k < N; k++) {
        place[k - 1] = place[k - 1] == place[k] ? NO_PLACE : place[k - 1];
    }
    place[N - 1] = one_place && lane() ? NO_PLACE : place[N - 1];
}

template <class U> struct block_table {
    const accumulation<U> &job;
    unsigned slots;
    U *totals;
    uint32_t *owners; // the place in each slot, unless it is dense

    GC_DEVICE block_table(const accumulation<U> &job, void *memory)
        : job(job), slots(job.rows << job.copy_bits), totals(static_cast<U *>(memory)),
          owners(reinterpret_cast<uint32_t *>(totals + slots)) {
        for (unsigned i = threadIdx.x; i < slots; i += blockDim.x) {
            totals[i] = job.math.neutral;
            if (!job.dense) {
                owners[i] = NO_PLACE;
            }
        }
    }

    // Replaces each place by its slot. One that gets none goes to the output at once. Only a dense
    // table takes NARROW at a time.
    template <int N> GC_DEVICE void find_slots(uint32_t (&place)[N], const U (&x)[N]) const {
        const unsigned copy = lane() & ((1U << job.copy_bits) - 1);
        if (N == WIDE && !job.dense) {
            return claim_slots(place, x, copy);
        }
        // NO_PLACE stays as it is.
#pragma unroll
        for (int k = 0; k < N; k++) {
            place[k] = max(place[k], (place[k] << job.copy_bits) + copy);
        }
    }

    template <int N>
    GC_DEVICE void claim_slots(uint32_t (&place)[N], const U (&x)[N], unsigned copy) const {
        const auto slot_of = [&](uint32_t at) {
            return (__umulhi(at * 0x9E3779B1, job.rows) << job.copy_bits) + copy;
        };
        uint32_t missed[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            missed[k] = load_relaxed(owners + slot_of(place[k]));
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint32_t slot = slot_of(place[k]);
            const uint32_t owner =
                missed[k] == NO_PLACE ? atomicCAS(owners + slot, NO_PLACE, place[k]) : missed[k];
            const bool held = owner == NO_PLACE || owner == place[k];
            missed[k] = held ? NO_PLACE : place[k];
            place[k] = held && place[k] != NO_PLACE ? slot : NO_PLACE;
        }
        update<false>(job.math, job.out + job.first, missed, x);
    }

    // For plain sums. A spare row takes what has no place, so that no lane branches.
    template <int N> GC_DEVICE void add_all(const uint32_t (&place)[N], const U (&x)[N]) const {
        U *mine = totals + lane();
#pragma unroll
        for (int k = 0; k < N; k++) {
            add_in_shared(mine + min(place[k], job.rows) * 32, x[k]);
        }
    }

    // Whole warps call.
    GC_DEVICE void flush() const {
        const unsigned copies = job.dense ? 1U << job.copy_bits : 1;
#pragma unroll 1
        for (unsigned i = threadIdx.x; i - lane() < slots; i += blockDim.x) {
            U total[1] = {i < slots ? totals[i] : job.math.neutral};
            job.math.with([&](auto op) {
#pragma unroll 1
                for (unsigned distance = copies / 2; distance; distance /= 2) {
                    total[0] = op(total[0], __shfl_xor_sync(ALL_LANES, total[0], (int)distance));
                }
            });
            if (total[0] != job.math.neutral && !(i & (copies - 1))) {
                const uint32_t place[1] = {job.dense ? i >> job.copy_bits : owners[i]};
                update<false>(job.math, job.out + job.first, place, total);
            }
        }
    }
};

template <class U, int N>
__global__ __launch_bounds__(tuning::accumulate_threads,
                             1) void accumulate_kernel(GC_PARAMETER accumulation<U> job,
                                                       gc_faults faults,
                                                       GC_PARAMETER gc_input indices) {
    await_earlier_work();
    using batch = warp_batch<N, 4>;
    extern __shared__ uint4 memory[];
    const uint64_t n = gc_length_now(&job.length);
    const unsigned tile = blockDim.x * N;
    if ((uint64_t)blockIdx.x * tile >= n || slices::were_chosen(job.sliced)) {
        return;
    }
    const auto fetch = [&](uint64_t base) {
        prefetch_source(indices, base, batch::SIZE, n);
        if (job.in) {
            prefetch_elements(job.in, sizeof(U), base, batch::SIZE, n);
        }
    };
    uint64_t base = (uint64_t)blockIdx.x * tile + warp() * batch::SIZE;
    fetch(base);
    const block_table<U> table(job, memory);
    __syncthreads();
#pragma unroll 1
    for (; base < n; base += gridDim.x * tile) {
        const batch at(base, (unsigned)gc_min(n - base, batch::SIZE));
        uint32_t place[N];
        fetch(base + gridDim.x * tile);
        gc_report(faults, find_places(job, indices, at, place));
        values<N, sizeof(U) == 8> v;
        job.in ? at.load(job.in, v) : v.fill([&](int) { return job.constant; });
        U x[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            x[k] = v.template get<U>(k);
        }
        if (!job.plain) {
            combine_runs(job.math, place, x);
            table.find_slots(place, x);
            update<true>(job.math, table.totals, place, x);
        } else {
            table.add_all(place, x);
        }
    }
    __syncthreads();
    table.flush();
}

// Sizes the grid, and the table to what a block will put into it.
template <class U>
void launch_with_table(gc_task *task, accumulation<U> job, const gc_input &indices) {
    const tuning figures = tuned(task);
    const gc_gpu *gpu = gc_gpu_of(task);
    const uint64_t n = job.length.bound;
    const bool swaps = !has_atomic(job.math.op, job.math.type);
    const bool waits = swaps || gc_is_float(job.math.type); // in shared memory
    const uint64_t batches = gc_div_up(n, WIDE * 32);
    const uint64_t least =
        swaps ? figures.accumulate_swapping_warps : figures.accumulate_least_warps;
    const uint64_t warps = gc_min(gc_max(gc_div_up(batches, gpu->multiprocessors), least),
                                  tuning::accumulate_threads / 32);
    const uint64_t blocks = blocks_at_most(task, gc_div_up(batches, warps), 1);
    const uint64_t share = n / blocks;
    const uint64_t room = dynamic_shared_bytes(task);
    job.dense = job.window <= gc_min(room / sizeof(U), share);
    const uint64_t slot_bytes = sizeof(U) + (job.dense ? 0 : sizeof(uint32_t));
    const uint64_t slots = gc_min(gc_min(room, figures.accumulate_table_bytes) / slot_bytes,
                                  gc_max(share / figures.accumulate_updates_per_slot, 32));
    job.copy_bits = job.dense ? floor_log2(gc_min(gc_max(slots / gc_max(job.window, 1), 1), 32))
                    : waits   ? figures.accumulate_waiting_copy_bits
                              : figures.accumulate_copy_bits;
    job.rows = job.dense ? job.window : (uint32_t)(slots >> job.copy_bits);
    job.plain = job.dense && job.copy_bits == 5 && job.math.op == GPUCOLL_OP_ADD &&
                !gc_is_float(job.math.type);
    auto kernel = accumulate_kernel<U, WIDE>;
    if constexpr (sizeof(U) == 4) {
        if (job.dense && is_narrow(indices) && share >= warps * NARROW * 32) {
            kernel = accumulate_kernel<U, NARROW>;
        }
    }
    launch(task, kernel,
           {blocks, (unsigned)warps * 32, ((job.rows + job.plain) << job.copy_bits) * slot_bytes},
           job, task->faults, indices);
}

// The input as an array: its own, or scratch that it is written out to.
gc_input as_array(gc_task *task, const gc_input &in, gc_length length) {
    if (gc_is_plain(&in)) {
        return in;
    }
    const gc_copy_job job = {in, length, gc_scratch(task, length.bound, gc_size(in.type)), true};
    cuda_copy(task, &job);
    return gc_array_input(in.type, job.out);
}

template <class U> void accumulate(gc_task *task, const gc_accumulate_job &job) {
    const bool constant = job.in.source == GC_SOURCE_CONSTANT && !job.in.steps;
    accumulation<U> plan = {
        job.length,
        monoid<U>(job.op, job.out.type),
        constant ? nullptr : static_cast<const U *>(as_array(task, job.in, job.length).data),
        (U)job.in.value[0],
        static_cast<U *>(job.out.data),
        job.out.count};
    const gc_input places =
        is_narrow(job.indices) ? job.indices : as_array(task, job.indices, job.length);
    const gc_array indices = {const_cast<void *>(places.data), job.length.bound, places.type};
    const sliced_scatter sliced(
        task, {job.length, plan.in, indices, job.out, gc_is_plain(&places), false, nullptr},
        plan.constant);
    plan.sliced = sliced.layout.state;
    do {
        plan.window = (uint32_t)gc_min(plan.count - plan.first, 1U << 31);
        launch_with_table(task, plan, places);
    } while ((plan.first += plan.window) < plan.count);
    sliced.finish(task, &job.op);
}

} // namespace

void cuda_scatter_reduce(gc_task *task, const gc_accumulate_job *job) {
    if (job->length.bound) {
        gc_size(job->out.type) == 4 ? accumulate<uint32_t>(task, *job)
                                    : accumulate<uint64_t>(task, *job);
    }
}

} // namespace gc
