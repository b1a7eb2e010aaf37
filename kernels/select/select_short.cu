// Selects by a few flags, in one block. Such a call takes as long as its instructions and
// parameters take to fetch, so this kernel has few: each thread takes consecutive flags, and writes
// its own values.
#include "common/block.cuh"
#include "select.cuh"

namespace gc {
namespace {

constexpr unsigned SHORT_THREADS = tuning::select_short_threads;
static_assert(COMPILED.select_short_flags <= 32 * SHORT_THREADS,
              "a thread's flags fit in one word");

struct short_plan {
    gc_length length;
    const void *flags;
    bool bits;
    uint8_t first_bit;
    uint8_t flip;
    output_range range;
    const void *values; // NULL for positions
    uint64_t start;
    uint64_t step;
    void *out;

    GC_DEVICE uint32_t flag(unsigned i) const {
        if (!bits) {
            return static_cast<const uint8_t *>(flags)[i] != 0;
        }
        const unsigned bit = first_bit + i;
        return (static_cast<const uint32_t *>(flags)[bit / 32] >> bit % 32 ^ flip) & 1;
    }
};

template <class T>
__global__ __launch_bounds__(SHORT_THREADS) void short_kernel(GC_PARAMETER short_plan plan,
                                                              gc_faults faults) {
    __shared__ uint32_t warp_totals[SHORT_THREADS / 32];
    const auto n = (unsigned)gc_length_now(&plan.length);
    const unsigned each = (n + SHORT_THREADS - 1) / SHORT_THREADS;
    const unsigned first = threadIdx.x * each;
    const uint64_t start = plan.range.start();
    const uint64_t room = plan.range.room();
    uint32_t mask = 0;
#pragma unroll 1
    for (unsigned i = first; i < min(first + each, n); i++) {
        mask |= plan.flag(i) << (i - first);
    }
    const prefix_sum<uint32_t> place = block_scan(warp_totals, (uint32_t)__popc(mask));
    if (threadIdx.x == 0) {
        gc_report(faults, plan.range.close(place.total));
    }
    uint64_t to = start + place.before;
#pragma unroll 1
    for (; mask && to < room; to++, mask &= mask - 1) {
        const unsigned i = first + __ffs((int)mask) - 1;
        static_cast<T *>(plan.out)[to] =
            plan.values ? static_cast<const T *>(plan.values)[i] : (T)(plan.start + i * plan.step);
    }
}

} // namespace

void select_short(gc_task *task, const select_plan &plan) {
    const gc_input &in = plan.in;
    with_number(plan.unit, [&](auto unit) {
        launch(task, short_kernel<decltype(unit)>, {1, SHORT_THREADS},
               {plan.length, plan.flags.data, plan.flags.source == GC_SOURCE_BITS,
                (uint8_t)plan.flags.first, (uint8_t)plan.flags.value[0], plan.range,
                plan.values == value_form::array ? in.data : nullptr,
                in.value[0] + in.first * in.value[1], in.value[1], plan.out},
               task->faults);
    });
}

} // namespace gc
