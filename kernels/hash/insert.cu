// Inserts a batch in one pass, by the steps of ops/jobs/hash/claims.h. A thread takes one key of
// each of its warp's stripes, and keeps in shared memory the slots of those that have no id.
//
// Tiles are drawn by ticket. One whose keys all have ids is a find, and waits for nothing. Any
// other looks back twice: until all earlier tiles have made their claims, and then for the number
// of first occurrences in them. So a new key's slot is fetched once, and gets its id while it is
// still in L2.
//
// A second kernel then accepts the batch, or withdraws it.
#include "common/look_back.cuh"
#include "hash.cuh"
#include "ops/jobs/hash/claims.h"

namespace gc {
namespace {

// What the kernels of one batch share. It starts as zeros.
struct tally {
    uint64_t used;    // before the batch
    uint64_t claimed; // slots, so far
    uint64_t earlier; // those that were claimed by earlier launches
    uint64_t refused;
};

// One launch takes up to GC_MOST_CLAIMS keys.
struct insert_plan {
    gc_hash_job job;
    uint64_t origin;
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
    const uint64_t used;
    uint32_t &unreported; // the block's claims that are not in the tally yet
    Word (&words)[tuning::hash_stripes][THREADS];
    uint64_t (&slots)[tuning::hash_stripes][THREADS];
    bool overflows = false;

    GC_DEVICE uint64_t report_claims() const {
        const uint32_t claimed = atomicExch(&unreported, 0);
        return gpucoll_detail_add64(&plan.counts->claimed, claimed) + claimed;
    }

    // Of a stripe's equal keys only the first claims, since atomics on one slot take turns. Returns
    // whether the probe is at the key's slot, which it is unless the batch overflows.
    GC_DEVICE bool claim(uint64_t i, gpucoll_detail_probe &probe, uint32_t lanes) {
        const bool lacks_id = lanes >> lane() & 1;
        unsigned leader = lane();
        if (lacks_id) {
            leader = __ffs((int)__match_any_sync(lanes, probe.word)) - 1;
        }
        if (Form == GPUCOLL_DETAIL_HASHED && leader != lane() &&
            !gpucoll_detail_same_key(probe.key, gc_batch_key(&job, i - lane() + leader),
                                     job.view.key_size)) {
            leader = lane();
        }
        bool searching = lacks_id && leader == lane();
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
            overflows = ballot(lane() == 0 && used + report_claims() > job.view.capacity);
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
            gpucoll_detail_probe probe = {gc_batch_key(&job, i), words[k][threadIdx.x],
                                          slots[k][threadIdx.x]};
            const int64_t id =
                i < n ? gpucoll_detail_seek(&job.view, &probe, GPUCOLL_DETAIL_CACHED) : 0;
            const uint32_t lanes = ballot(id < 0);
            if (i < n && id >= 0) {
                put(i, id, false);
            }
            if (lanes && claim(i, probe, lanes)) {
                slots[k][threadIdx.x] = probe.at;
                waiting |= 1U << k;
            }
        }
        return waiting;
    }

    GC_DEVICE void put(uint64_t i, uint64_t id, bool fresh) const {
        job.put_id(i, id);
        if (job.fresh) {
            job.fresh[i] = fresh;
        }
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

    GC_DEVICE void store_key(uint64_t i, Word word, uint64_t id) const {
        if (job.keys_are_words) {
            __stcs(static_cast<Word *>(job.view.keys) + id, word);
            return;
        }
        const uint32_t unit = gc_unit(job.view.key_size, job.keys, job.view.keys);
        const uint32_t pieces = job.view.key_size / unit;
#pragma unroll 1
        for (uint32_t piece = 0; piece < pieces; piece++) {
            gc_move_unit(job.view.keys, id * pieces + piece, job.keys, i * pieces + piece, unit);
        }
        if (Form == GPUCOLL_DETAIL_HASHED) {
            __threadfence();
        }
    }

    // The warp's first occurrences get the ids from `next` on.
    GC_DEVICE void number(uint64_t first, uint32_t waiting, uint32_t firsts, uint64_t next) const {
#pragma unroll 1
        for (unsigned k = 0; k < plan.stripes; k++) {
            const uint32_t lanes = ballot(firsts >> k & 1);
            const uint64_t id = next + __popc(lanes & lanes_below());
            if (firsts >> k & 1) {
                if (id < job.view.capacity) {
                    store_key(first + k * 32, words[k][threadIdx.x], id);
                }
                gc_number_slot(&job.view, slots[k][threadIdx.x], id);
                put(first + k * 32, id, true);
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
                put(first + k * 32, mark ^ numbered, false);
            }
            __syncwarp();
        }
    }
};

template <uint32_t Form>
__global__
__launch_bounds__(THREADS, COMPILED.hash_blocks) void insert_kernel(GC_PARAMETER insert_plan plan) {
    await_earlier_work();
    __shared__ typename formed_job<Form>::Word words[tuning::hash_stripes][THREADS];
    __shared__ uint64_t slots[tuning::hash_stripes][THREADS];
    __shared__ uint32_t warp_totals[WARPS];
    __shared__ uint32_t unreported;
    inserter<Form> self = {
        plan, formed_job<Form>(plan.job), plan.job.view.state->used, unreported, words, slots};
    if (threadIdx.x == 0) {
        unreported = 0;
    }
    if (blockIdx.x + threadIdx.x == 0) {
        plan.counts->used = self.used;
    }
    const uint64_t n = gc_min(gc_length_now(&plan.job.length), plan.origin + GC_MOST_CLAIMS);
    const unsigned tile_size = THREADS * plan.stripes;
    const unsigned tiles = ((unsigned)(n - gc_min(n, plan.origin)) + tile_size - 1) / tile_size;
    const uint64_t first_id = self.used + plan.counts->earlier;
    plan.firsts.memory.tidy();
    tickets{plan.firsts.memory.words}.while_tiles(tiles, [&](unsigned tile) GC_IN_LINE {
        const uint64_t first =
            plan.origin + (tile * tile_size + warp() * plan.stripes * 32 + lane());
        const uint32_t waiting = self.find_or_claim(first, n);
        const bool any_waits = __syncthreads_or(waiting);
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
        }
        plan.claims.resolve<true>(tile, 0);
        const uint32_t firsts = self.find_firsts(first, waiting);
        const prefix_sum<uint32_t> place =
            sum_warps(warp_totals, warp_sum((uint32_t)__popc(firsts)));
        plan.firsts.publish(tile, place.total);
        const uint64_t next = first_id + plan.firsts.resolve(tile, place.total);
        self.number(first, waiting, firsts, next + place.before);
        self.overflows |= next + place.total > plan.job.view.capacity;
        return blockIdx.x < plan.staying ||
               4 * place.total <= tuning::hash_new_quarters * tile_size ||
               next - self.used <= plan.cached_slots;
    });
}

__global__ __launch_bounds__(THREADS) void close_kernel(GC_PARAMETER gc_hash_job job, tally *counts,
                                                        gc_faults faults) {
    await_earlier_work();
    const uint64_t used = counts->used;
    if (used + counts->claimed <= job.view.capacity) {
        if (blockIdx.x + threadIdx.x == 0) {
            job.view.state->used = used + counts->claimed;
        }
        return;
    }
    const uint64_t n = gc_length_now(&job.length);
    uint64_t refused = 0;
    for (uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x; i < n;
         i += (uint64_t)gridDim.x * THREADS) {
        refused += gc_withdraw(&job, used, i);
    }
    refused = warp_sum(refused);
    if (lane() == 0 && refused) {
        gc_count_refused(&job.view, used, &counts->refused, refused);
        gc_report(faults, GC_NO_ROOM);
    }
}

} // namespace

void cuda_insert(gc_task *task, const gc_hash_job *job) {
    const uint64_t n = job->length.bound;
    const uint64_t blocks = blocks_at_most(task, MAX_BLOCKS, tuned(task).hash_blocks);
    const auto stripes = (unsigned)gc_min(gc_div_up(n, blocks * THREADS), tuning::hash_stripes);
    const uint64_t tiles = gc_div_up(gc_min(n, GC_MOST_CLAIMS), THREADS * stripes);
    constexpr uint64_t TALLY_WORDS = sizeof(tally) / sizeof(uint64_t);
    const uint64_t states = tiles + 1;
    with_zeros(task, TALLY_WORDS + gc_div_up(n, GC_MOST_CLAIMS) * 2 * states, [&](zeros memory) {
        if (task->status) {
            return;
        }
        auto *counts = reinterpret_cast<tally *>(memory.words);
        memory.words += TALLY_WORDS;
        for (uint64_t origin = 0; origin < n;
             origin += GC_MOST_CLAIMS, memory.words += 2 * states) {
            if (origin) {
                transfer(task, &counts->earlier, &counts->claimed, sizeof counts->earlier);
            }
            launch(task, GC_FOR_FORM(job->view, insert_kernel), {gc_min(tiles, blocks)},
                   {*job,
                    origin,
                    stripes,
                    gc_gpu_of(task)->l2_bytes / SECTOR_BYTES,
                    (unsigned)blocks_at_most(task, MAX_BLOCKS, tuned(task).hash_staying_blocks),
                    counts,
                    {{memory.words + states, nullptr, 0}},
                    {memory}});
        }
        launch(task, close_kernel, {gc_min(tiles, blocks)}, *job, counts, task->faults);
    });
}

} // namespace gc
