// Inserts many new keys into a table that is larger than L2, where one pass would wait for a sector
// of memory for each. The table is cut into slices that fit L2, and read in order, twice.
//
//   judge   foretells the batch's new keys from those of its start, and decides
//   deal    puts each key and its position in the bin of its home's slice
//   claim   takes one slice after another, and notes each position that an equal key comes before
//   rank    counts the other positions, which gives their ids
//   give    replaces each claim in the table by its id, and writes the outputs
//
// Only keys that are their own words go this way.
#include "common/tile.cuh"
#include "insert.cuh"

namespace gc {
namespace {

constexpr int DEALT = tuning::hash_dealt_keys;
constexpr unsigned TILE = THREADS * DEALT;
constexpr unsigned MOST_SLICES = THREADS;

template <uint32_t Form> struct slicer {
    using Word = typename formed_job<Form>::Word;

    const sliced_insert &plan;
    const formed_job<Form> job;

    GC_DEVICE explicit slicer(const sliced_insert &plan) : plan(plan), job(plan.job) {}

    GC_DEVICE unsigned slice_of(Word word) const {
        return __umulhi((uint32_t)(gpucoll_detail_mix(word ^ job.view.seed) >> 32), plan.slices);
    }

    // The judge has seen to it that the table keeps empty slots. Reading first spares a common key
    // its atomics, and costs a new one a third more. Returns whether the slot had an equal key.
    GC_DEVICE bool claim(Word word, uint32_t position, bool reads_first) const {
        const gpucoll_hashset_view *view = &job.view;
        gpucoll_detail_probe probe = job.probe(0, word);
        gpucoll_detail_slot slot;
        for (;; gpucoll_detail_step(view, &probe)) {
            slot = reads_first ? gpucoll_detail_read_slot(view, probe.at, GPUCOLL_DETAIL_LATEST)
                               : gpucoll_detail_slot{};
            const uint64_t seen =
                slot.word ? slot.word : gc_fill(view, probe.at, GPUCOLL_DETAIL_WORD, word);
            if (!seen || seen == word) {
                break;
            }
        }
        const uint64_t mark = gc_claim_mark(view, position);
        const uint64_t other = slot.mark > mark
                                   ? slot.mark
                                   : gc_raise_field(view, probe.at, GPUCOLL_DETAIL_MARK, mark);
        if (other) {
            const auto later = (uint32_t)gc_claim_mark(view, gc_min(mark, other));
            atomicOr(&plan.repeats[later / 32].x, 1U << later % 32);
        }
        return other;
    }

    GC_DEVICE uint64_t id_of_first(const gc_supply &supply, uint64_t held,
                                   uint32_t position) const {
        const uint2 entry = __ldg(plan.repeats + position / 32);
        return gc_next_id(&supply, held + entry.y + __popc(~entry.x & ((1U << position % 32) - 1)));
    }
};

GC_DEVICE uint32_t keys_if_chosen(const sliced_insert &plan) {
    return plan.counts->sliced ? (uint32_t)(gc_length_now(&plan.job.length) - plan.origin) : 0;
}

// If each stretch like the two that have gone in has fewer new keys than the last by the same
// factor, then those add up to no more than `foretold`.
__global__ void judge_insert_kernel(GC_PARAMETER sliced_insert plan) {
    await_earlier_work();
    tally &counts = *plan.counts;
    const uint64_t n = gc_length_now(&plan.job.length);
    const auto rest = (float)(n - gc_min(n, plan.origin));
    const auto first = (float)counts.earlier, second = (float)(counts.claimed - counts.earlier);
    const float foretold = fminf(second * rest / (float)(plan.origin / 2),
                                 first > second ? second * second / (first - second) : rest);
    const uint64_t held = counts.supply.held + counts.claimed;
    counts.sliced = foretold > (float)plan.job.view.slot_count / tuning::hash_sliced_slots +
                                   (rest - foretold) / tuning::hash_sliced_repeats &&
                    held <= plan.job.view.capacity &&
                    held + (n - plan.origin) <= 2 * plan.job.view.capacity;
    counts.earlier = counts.claimed;
}

// The order within a bin does not matter, so atomics can rank. A key that finds its bin full, as a
// common one will, claims its slot at once.
template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void deal_kernel(GC_PARAMETER sliced_insert plan) {
    await_earlier_work();
    using Word = typename slicer<Form>::Word;
    __shared__ Word words[TILE];
    __shared__ uint16_t places[TILE];
    __shared__ uint32_t starts[MOST_SLICES];
    __shared__ uint32_t shifts[MOST_SLICES]; // from a place in the tile to one in the bin
    __shared__ uint32_t warp_totals[WARPS];
    const slicer<Form> self(plan);
    for_tiles<TILE>(keys_if_chosen(plan), [&](uint64_t base, unsigned valid) GC_IN_LINE {
        Word word[DEALT];
        uint32_t to[DEALT];
#pragma unroll
        for (int k = 0; k < DEALT; k++) {
            word[k] = self.job.word(plan.origin + base + min(striped(k), valid - 1));
        }
        starts[threadIdx.x] = 0;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEALT; k++) {
            const unsigned slice = self.slice_of(word[k]);
            to[k] = striped(k) < valid ? atomicAdd(starts + slice, MOST_SLICES) + slice : 0;
        }
        __syncthreads();
        const uint32_t count = starts[threadIdx.x] / MOST_SLICES;
        const uint32_t in_bin = count ? atomicAdd(plan.filled + threadIdx.x, count) : 0;
        const uint32_t in_tile = block_scan(warp_totals, count).before;
        starts[threadIdx.x] = in_tile;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEALT; k++) {
            if (striped(k) < valid) {
                const unsigned place = starts[to[k] % MOST_SLICES] + to[k] / MOST_SLICES;
                words[place] = word[k];
                places[place] = (uint16_t)striped(k);
            }
        }
        shifts[threadIdx.x] = in_bin - in_tile;
        __syncthreads();
#pragma unroll 2
        for (unsigned i = threadIdx.x; i < valid; i += THREADS) {
            const unsigned slice = self.slice_of(words[i]);
            const uint32_t place = i + shifts[slice], position = (uint32_t)base + places[i];
            if (place < plan.bin_size) {
                static_cast<Word *>(plan.words)[slice * plan.bin_size + place] = words[i];
                plan.positions[slice * plan.bin_size + place] = position;
            } else {
                self.claim(words[i], position, true);
            }
        }
    });
}

// Tickets keep all blocks at about the same slice. Each turn fetches its share of the next one,
// since reading in order is faster than missing at random.
template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void claim_bins_kernel(GC_PARAMETER sliced_insert plan) {
    await_earlier_work();
    using Word = typename slicer<Form>::Word;
    constexpr int N = tuning::hash_claimed_keys;
    const slicer<Form> self(plan);
    bool has_met = false;
    const uint32_t per_bin = plan.bin_size / (THREADS * N);
    const uint32_t turns = keys_if_chosen(plan) ? per_bin * plan.slices : 0;
    const uint64_t lines = plan.job.view.slot_count * 2 * sizeof(Word) / LINE_BYTES;
    const uint64_t per_turn = gc_div_up(lines, per_bin * plan.slices);
    tickets{reinterpret_cast<uint64_t *>(plan.filled + MOST_SLICES)}.for_tiles(
        turns, [&](uint32_t turn) GC_IN_LINE {
            const uint32_t slice = turn / per_bin, first = turn % per_bin * THREADS * N;
            const uint32_t filled = __ldg(plan.filled + slice);
            Word word[N];
            uint32_t position[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (first + striped(k) < filled) {
                    const uint32_t at = slice * plan.bin_size + first + striped(k);
                    word[k] = __ldcs(static_cast<const Word *>(plan.words) + at);
                    position[k] = __ldcs(plan.positions + at);
                }
            }
            const uint64_t ahead = (turn + per_bin) * per_turn,
                           end = gc_min(ahead + per_turn, lines);
            for (uint64_t line = ahead + threadIdx.x; line < end; line += THREADS) {
                prefetch_line(static_cast<const char *>(plan.job.view.slots) + line * LINE_BYTES);
            }
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (first + striped(k) < filled) {
                    has_met = self.claim(word[k], position[k], has_met);
                }
                __syncwarp();
            }
            __syncthreads();
        });
}

__global__ __launch_bounds__(THREADS) void rank_firsts_kernel(GC_PARAMETER sliced_insert plan) {
    await_earlier_work();
    const uint32_t n = keys_if_chosen(plan);
    const uint64_t words = gc_div_up(n, 32);
    rank_words(
        plan.sums, words, UINT64_MAX,
        [&](uint64_t word) { return ~plan.repeats[word].x & (uint32_t)gc_low_bits(n - word * 32); },
        [&](uint64_t word, uint32_t firsts, uint64_t before) {
            if (word < words) {
                plan.repeats[word].y = (uint32_t)before;
            }
            if (word + 1 == words) {
                plan.counts->claimed += before + __popc(firsts);
                plan.counts->reached = plan.origin + n;
            }
        });
}

// A repeat may find its key's slot with the claim or with the id.
template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void give_ids_kernel(GC_PARAMETER sliced_insert plan) {
    await_earlier_work();
    constexpr int N = tuning::hash_find_keys;
    const slicer<Form> self(plan);
    const gpucoll_hashset_view *view = &self.job.view;
    const gc_supply supply = plan.counts->supply;
    const uint64_t held = supply.held + plan.counts->earlier;
    const uint64_t numbered = gpucoll_detail_numbered(view);
    const uint32_t n = keys_if_chosen(plan);
    if (!n || supply.held + plan.counts->claimed > view->capacity) {
        return;
    }
    const auto id_of = [&](uint64_t mark) {
        return mark >= numbered
                   ? mark ^ numbered
                   : self.id_of_first(supply, held, (uint32_t)gc_claim_mark(view, mark));
    };
    for_tiles<THREADS * N>(view->slot_count + 1, [&](uint64_t base, unsigned valid) GC_IN_LINE {
        uint64_t mark[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            mark[k] = striped(k) < valid ? gc_mark_at(view, base + striped(k)) : 0;
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            mark[k] = mark[k] && mark[k] < numbered ? id_of(mark[k]) : GC_NO_INDEX;
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (mark[k] != GC_NO_INDEX) {
                gc_number_slot(view, base + striped(k), mark[k]);
            }
        }
    });
    for_tiles<THREADS * N>(n, [&](uint64_t base, unsigned valid) GC_IN_LINE {
        typename slicer<Form>::Word words[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            words[k] = self.job.word(plan.origin + base + min(striped(k), valid - 1));
        }
#pragma unroll
        for (int k = 0; k < N && striped(k) < valid; k++) {
            const uint32_t position = (uint32_t)base + striped(k);
            const bool is_first = !(__ldg(&plan.repeats[position / 32].x) >> position % 32 & 1);
            gpucoll_detail_slot slot = {words[k], gc_claim_mark(view, position)};
            for (auto probe = self.job.probe(0, words[k]); !is_first;
                 gpucoll_detail_step(view, &probe)) {
                slot = gpucoll_detail_read_slot(view, probe.at, GPUCOLL_DETAIL_LATEST);
                if (slot.word == words[k]) {
                    break;
                }
            }
            const uint64_t id = id_of(slot.mark);
            if (is_first) {
                self.job.store_key(plan.origin + position, words[k], id);
            }
            self.job.put(plan.origin + position, id, is_first);
        }
    });
}

template <uint32_t Form> void finish_as(gc_task *task, const sliced_insert &plan) {
    const uint64_t rest = plan.job.length.bound - plan.origin;
    const auto grid = [&](uint64_t tile) {
        return shape{blocks_for(task, gc_div_up(rest, tile), true)};
    };
    launch(task, deal_kernel<Form>, grid(TILE), plan);
    launch(task, claim_bins_kernel<Form>,
           {blocks_at_most(task, MAX_BLOCKS, tuned(task).hash_blocks)}, plan);
    launch(task, rank_firsts_kernel, grid(32 * RANKED_WORDS), plan);
    launch(task, give_ids_kernel<Form>, grid(THREADS), plan);
}

} // namespace

sliced_insert::sliced_insert(gc_task *task, const gc_hash_job &job) : job(job) {
    const uint64_t n = job.length.bound, l2 = gc_gpu_of(task)->l2_bytes;
    const uint64_t word_bytes = gpucoll_detail_is_narrow(&job.view) ? 4 : 8;
    const uint64_t table_bytes = job.view.slot_count * 2 * word_bytes;
    // Speed is not worth more scratch than a context keeps.
    if (job.view.form == GPUCOLL_DETAIL_HASHED || table_bytes < tuning::hash_sliced_l2_fills * l2 ||
        table_bytes > MOST_SLICES * l2 / 2 || n * tuning::hash_sliced_slots < job.view.slot_count ||
        n > gc_min(2 * job.view.capacity, GC_MOST_CLAIMS) ||
        n * (word_bytes + 5) > gc_cuda_bytes_to_keep(gc_gpu_of(task))) {
        return;
    }
    origin = n / tuning::hash_sampled_share / 2 * 2;
    slices = (unsigned)gc_min(gc_div_up(table_bytes, l2 / tuning::hash_slices_in_l2), MOST_SLICES);
    constexpr uint64_t TURN = THREADS * tuning::hash_claimed_keys;
    bin_size = (uint32_t)(gc_div_up(n / slices, TURN) * TURN);
    const uint64_t entries = gc_div_up(n - origin, 32);
    const uint64_t states = gc_div_up(entries, RANKED_WORDS) + 1;
    constexpr uint64_t COUNT_WORDS = MOST_SLICES / 2 + 1;
    words = gc_scratch(task, (uint64_t)slices * bin_size, word_bytes);
    positions = scratch<uint32_t>(task, (uint64_t)slices * bin_size);
    if (auto *memory = scratch<uint64_t>(task, COUNT_WORDS + states + entries)) {
        clear(task, memory, (COUNT_WORDS + states + entries) * sizeof *memory);
        filled = reinterpret_cast<uint32_t *>(memory);
        sums = {{memory + COUNT_WORDS, nullptr, 0}};
        repeats = reinterpret_cast<uint2 *>(memory + COUNT_WORDS + states);
    }
}

void sliced_insert::judge(gc_task *task, tally *batch) {
    counts = batch;
    launch(task, judge_insert_kernel, {1, 1}, *this);
}

void sliced_insert::finish(gc_task *task) const {
    gpucoll_detail_is_narrow(&job.view) ? finish_as<GPUCOLL_DETAIL_NARROW>(task, *this)
                                        : finish_as<GPUCOLL_DETAIL_WIDE>(task, *this);
}

} // namespace gc
