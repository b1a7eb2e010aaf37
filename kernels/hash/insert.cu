// Inserts a batch in one pass, by the steps of ops/jobs/hash/claims.h. A thread takes one key of
// each of its warp's stripes, and keeps in shared memory the slots of those that have no id.
//
// Tiles are drawn by ticket. One whose keys all have ids is a find, and waits for nothing. Any
// other looks back twice: until all earlier tiles have made their claims, and then for the number
// of first occurrences in them. So a new key's slot is fetched once, and gets its id while it is
// still in L2.
//
// A second kernel then accepts the batch, or withdraws it.
#include "insert.cuh"

namespace gc {
namespace {

// One launch takes the keys from `origin` up to `end`, at most GC_MOST_CLAIMS of them.
struct insert_plan {
    gc_hash_job job;
    const uint32_t *gaps;
    uint64_t origin;
    uint64_t end;
    unsigned stripes; // for each warp in a tile
    // Once the batch has claimed more slots than L2 holds, only so many blocks go on after a tile
    // of mostly new keys. More would push one another's slots out before those have ids.
    uint64_t cached_slots;
    unsigned staying;
    tally *counts;
    look_back claims;
    look_back firsts;
};

// The whole warp calls each function. Sets of a lane's keys have a bit for each stripe.
template <uint32_t Form> struct inserter {
    using Word = typename formed_job<Form>::Word;

    const insert_plan &plan;
    const formed_job<Form> job;
    const gc_supply &supply;
    uint32_t &unreported; // the block's claims that are not in the tally yet
    Word (&words)[tuning::hash_stripes][THREADS];
    uint64_t (&slots)[tuning::hash_stripes][THREADS];
    bool overflows = false;

    GC_DEVICE uint64_t report_claims() const {
        const uint32_t claimed = atomicExch(&unreported, 0);
        return gpucoll_detail_add64(&plan.counts->claimed, claimed) + claimed;
    }

    // Returns whether the probe is at the key's slot, which it is unless the batch overflows.
    GC_DEVICE bool claim(uint64_t i, gpucoll_detail_probe &probe, uint32_t lanes) {
        const bool lacks_id = lanes >> lane() & 1;
        const uint32_t alike = lacks_id ? __match_any_sync(lanes, probe.word) : 0;
        const unsigned leader = lacks_id ? job.leader(alike, i) : lane();
        bool searching = lacks_id && leader == lane();
        // These keys alone may be too many, and then all warps would queue for a few slots.
        const uint32_t kinds = __popc(ballot(lacks_id && !(alike & lanes_below())));
        if (supply.held + kinds > job.view.capacity) {
            overflows = true;
            if (lane() == 0) {
                atomicAdd(&unreported, kinds);
            }
        }
        while (!overflows) {
            const gc_claim_result result =
                searching ? gc_claim(&job, plan.origin, i, &probe) : GC_MET;
            const uint32_t claimed = ballot(result == GC_CLAIMED);
            if (lane() == 0 && claimed) {
                atomicAdd(&unreported, __popc(claimed));
            }
            searching = result == GC_UNFINISHED;
            if (!ballot(searching)) {
                break;
            }
            overflows = ballot(lane() == 0 && supply.held + report_claims() > job.view.capacity);
        }
        probe.at = from_lane(probe.at, leader);
        return !from_lane(searching, leader) && lacks_id;
    }

    GC_DEVICE void start_probes(uint64_t first, uint64_t n) const {
        Word word[tuning::hash_stripes];
#pragma unroll
        for (unsigned k = 0; k < tuning::hash_stripes; k++) {
            word[k] = k < plan.stripes ? job.word(gc_min(first + k * 32, n - 1)) : 0;
        }
#pragma unroll
        for (unsigned k = 0; k < tuning::hash_stripes && k < plan.stripes; k++) {
            words[k][threadIdx.x] = word[k];
            slots[k][threadIdx.x] = job.probe(first, word[k]).at;
        }
    }

    // Writes the ids that are known, and returns the keys that now wait at a slot.
    GC_DEVICE uint32_t find_or_claim(uint64_t first, uint64_t n) {
        uint32_t waiting = 0;
        start_probes(first, n);
#pragma unroll 1
        for (unsigned k = 0; k < plan.stripes && !overflows; k++) {
            const uint64_t i = first + k * 32;
            gpucoll_detail_probe probe = job.probe(i, words[k][threadIdx.x], slots[k][threadIdx.x]);
            const int64_t id =
                i < n ? gpucoll_detail_seek(&job.view, &probe, GPUCOLL_DETAIL_CACHED) : 0;
            const uint32_t lanes = ballot(id < 0);
            if (i < n && id >= 0) {
                job.put(i, id, false);
            }
            if (lanes && claim(i, probe, lanes)) {
                slots[k][threadIdx.x] = probe.at;
                waiting |= 1U << k;
            }
        }
        return waiting;
    }

    GC_DEVICE uint32_t find_firsts(uint64_t first, uint32_t waiting) const {
        uint32_t firsts = 0;
#pragma unroll
        for (unsigned k = 0; k < tuning::hash_stripes; k++) {
            const uint64_t mark =
                waiting >> k & 1 ? gc_mark_at(&job.view, slots[k][threadIdx.x]) : 0;
            firsts |= (mark == gc_claim_mark(&job.view, first + k * 32 - plan.origin)) << k;
        }
        return firsts;
    }

    // The warp's first occurrences get their ids, after `next` keys.
    GC_DEVICE void number(uint64_t first, uint32_t waiting, uint32_t firsts, uint64_t next) const {
#pragma unroll 1
        for (unsigned k = 0; k < plan.stripes; k++) {
            const uint32_t lanes = ballot(firsts >> k & 1);
            if (firsts >> k & 1) {
                const uint64_t id = gc_next_id(&supply, next + __popc(lanes & lanes_below()));
                if (id < job.view.capacity) {
                    job.store_key(first + k * 32, words[k][threadIdx.x], id);
                }
                gc_number_slot(&job.view, slots[k][threadIdx.x], id);
                job.put(first + k * 32, id, true);
            }
            next += __popc(lanes);
        }
        // The first occurrences of these lie in this tile or an earlier one, whose block is
        // running.
#pragma unroll 1
        for (unsigned k = 0; k < plan.stripes; k++) {
            if ((waiting & ~firsts) >> k & 1) {
                const uint64_t numbered = gpucoll_detail_numbered(&job.view);
                uint64_t mark;
                while ((mark = gc_mark_at(&job.view, slots[k][threadIdx.x])) < numbered) {
                }
                job.put(first + k * 32, mark ^ numbered, false);
            }
            __syncwarp();
        }
    }
};

template <uint32_t Form>
__global__
__launch_bounds__(THREADS,
                  Form == GPUCOLL_DETAIL_HASHED
                      ? tuning::hash_long_key_blocks
                      : COMPILED.hash_blocks) void insert_kernel(GC_PARAMETER insert_plan plan) {
    await_earlier_work();
    __shared__ typename formed_job<Form>::Word words[tuning::hash_stripes][THREADS];
    __shared__ uint64_t slots[tuning::hash_stripes][THREADS];
    __shared__ uint32_t warp_totals[WARPS];
    __shared__ uint32_t unreported;
    __shared__ gc_supply supply;
    inserter<Form> self = {plan, formed_job<Form>(plan.job), supply, unreported, words, slots};
    if (threadIdx.x == 0) {
        unreported = 0;
        supply = gc_supply_of(&plan.job, plan.gaps);
        if (blockIdx.x == 0) {
            plan.counts->supply = supply;
        }
    }
    const uint64_t n = plan.counts->sliced ? 0 : gc_min(self.job.length.bound, plan.end);
    const unsigned tile_size = THREADS * plan.stripes;
    const unsigned tiles = ((unsigned)(n - gc_min(n, plan.origin)) + tile_size - 1) / tile_size;
    plan.firsts.memory.tidy();
    tickets{plan.firsts.memory.words}.while_tiles(tiles, [&](unsigned tile) GC_IN_LINE {
        const uint64_t first =
            plan.origin + (tile * tile_size + warp() * plan.stripes * 32 + lane());
        const uint32_t waiting = self.find_or_claim(first, n);
        const bool any_waits = __syncthreads_or(waiting || self.overflows);
        // The fence releases the claims, and drops the slots that L1 holds from before they had
        // ids.
        if (any_waits && threadIdx.x == 0) {
            __threadfence();
        }
        plan.claims.publish(tile, 0);
        if (!any_waits && tile % tuning::hash_resolved_tiles) {
            plan.firsts.publish(tile, 0);
            return true;
        }
        if (threadIdx.x == THREADS - 1) {
            self.report_claims();
            gpucoll_detail_max64(&plan.counts->reached, plan.origin + (tile + 1) * tile_size);
        }
        plan.claims.resolve<true>(tile, 0);
        const uint32_t firsts = self.find_firsts(first, waiting);
        const prefix_sum<uint32_t> place =
            sum_warps(warp_totals, warp_sum((uint32_t)__popc(firsts)));
        plan.firsts.publish(tile, place.total);
        const uint64_t added =
            plan.firsts.resolve(tile, place.total) + __ldg(&plan.counts->earlier);
        self.number(first, waiting, firsts, supply.held + added + place.before);
        self.overflows |= supply.held + added + place.total > plan.job.view.capacity;
        return !__syncthreads_or(self.overflows) &&
               (blockIdx.x < plan.staying ||
                4 * place.total <= tuning::hash_new_quarters * tile_size ||
                added <= plan.cached_slots);
    });
}

template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void close_kernel(GC_PARAMETER gc_hash_job plan,
                                                        tally *counts, gc_faults faults) {
    await_earlier_work();
    __shared__ uint64_t warp_totals[WARPS];
    const formed_job<Form> job(plan);
    const gc_supply supply = counts->supply;
    const uint64_t held = supply.held + counts->claimed;
    const uint64_t own = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
    const uint64_t threads = (uint64_t)gridDim.x * THREADS;
    if (own == 0) {
        gc_settle_state(&job, &supply, held);
    }
    for (uint64_t k = own; k < gc_min(gc_gaps_taken(&supply, held), job.length.bound);
         k += threads) {
        gc_settle_gap(&job, &supply, held, k);
    }
    if (held <= job.view.capacity) {
        return;
    }
    const uint64_t n = gc_min(job.length.bound, job.outcome ? counts->reached : UINT64_MAX);
    uint64_t refused = 0;
    for (uint64_t i = own; i < n; i += threads) {
        refused += gc_withdraw(&job, &supply, i);
    }
    refused = sum_warps(warp_totals, warp_sum(refused)).total;
    if (threadIdx.x == 0) {
        gc_report(faults, gc_count_refused(&job, &supply, &counts->refused, refused));
    }
}

} // namespace

void cuda_insert(gc_task *task, const gc_hash_job *job) {
    const uint64_t n = job->length.bound;
    const uint64_t blocks = blocks_at_most(task, MAX_BLOCKS, tuned(task).hash_blocks);
    const auto stripes = (unsigned)gc_min(gc_div_up(n, blocks * THREADS), tuning::hash_stripes);
    const uint64_t tiles = gc_div_up(gc_min(n, GC_MOST_CLAIMS), THREADS * stripes);
    const shape grid = {gc_min(tiles, blocks)};
    const uint32_t *gaps = list_gaps(task, *job);
    sliced_insert sliced(task, *job);
    constexpr uint64_t TALLY_WORDS = sizeof(tally) / sizeof(uint64_t);
    const uint64_t states = tiles + 1;
    const uint64_t launches = sliced.origin ? 3 : gc_div_up(n, GC_MOST_CLAIMS);
    with_zeros(task, TALLY_WORDS + launches * 2 * states, [&](zeros memory) {
        if (task->status) {
            return;
        }
        auto *counts = reinterpret_cast<tally *>(memory.words);
        memory.words += TALLY_WORDS;
        for (uint64_t origin = 0, end; origin < n; origin = end, memory.words += 2 * states) {
            end = origin + (origin < sliced.origin ? sliced.origin / 2 : GC_MOST_CLAIMS);
            if (origin && origin == sliced.origin) {
                sliced.judge(task, counts);
            } else if (origin) {
                transfer(task, &counts->earlier, &counts->claimed, sizeof counts->earlier);
            }
            launch(task, GC_FOR_FORM(job->view, insert_kernel), grid,
                   {*job,
                    gaps,
                    origin,
                    end,
                    stripes,
                    gc_gpu_of(task)->l2_bytes / SECTOR_BYTES,
                    (unsigned)blocks_at_most(task, MAX_BLOCKS, tuned(task).hash_staying_blocks),
                    counts,
                    {{memory.words + states, nullptr, 0}},
                    {memory}});
        }
        if (sliced.origin) {
            sliced.finish(task);
        }
        launch(task, GC_FOR_FORM(job->view, close_kernel), grid, *job, counts, task->faults);
    });
}

} // namespace gc
