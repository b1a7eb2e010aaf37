// A scan in one pass, on as many blocks as happen to be running, over any kind of state.
//
// A block draws tiles by ticket. Each of its worker warps keeps its warp tile in shared memory from
// the load, through the sum AHEAD steps later, to the scan LAG steps after that. Meanwhile one more
// warp, the trader, draws the tickets and trades totals with the other blocks (exchange.cuh), or
// two warps share that work. With AHEAD = 2 and LAG = 4, a tile's life is:
//
//     step       -4     -3     -2     -1     0         1      2      3         4
//     workers                  load ........ sum                               scan, store
//     trader     draw                        publish          poll   resolve
//
// So in each step, a block has a different tile at each of those stages. Only `resolve` waits for
// other blocks, and only for the totals of earlier tiles. Running blocks have drawn those, and the
// one that holds the first unpublished tile waits for nothing. So a block that has not started, or
// never could, holds up no other.
//
// The pipeline takes a `Work`, of which each thread has a copy. A `place` numbers a warp tile, and
// `stage` is its room in shared memory. Whole warps call:
//
//     state                      what is carried: trivially copyable, and whole 32-bit words
//     SEGMENTED                  whether the scan may start anew within the input
//     CREW                       the warps of a block
//     neutral(), seed()          the state that changes nothing, and the one before the input
//     with_operator(body)        calls body(op), where op(earlier, later) combines states
//     request(stage, place)      starts to load, by asynchronous copies
//     heads(place)               a lane's mask of the elements at which segments start
//     foresee(place)             tells of the place that `heads` will get two calls later
//     sum(stage, place, heads)   the lane_sums, once the copies have arrived
//     finish(stage, place, heads, sums, carry)   scans and stores, given the state before `place`
#pragma once

#include "exchange.cuh"
#include <cuda/barrier>
#include <cuda/ptx>
#include <cuda_pipeline_primitives.h>

namespace gc {

constexpr unsigned AHEAD = tuning::scan_ahead;
constexpr unsigned LAG = tuning::scan_lag;
constexpr unsigned STAGES = AHEAD + LAG + 1;
constexpr unsigned MAX_WORKERS = tuning::scan_workers;
static_assert(AHEAD >= 2, "`foresee` needs the ticket of two steps later");

// A block's warps, at most.
struct crew {
    unsigned workers;
    unsigned traders;

    __host__ __device__ constexpr unsigned threads() const { return (workers + traders) * 32; }
};

template <bool Segmented>
constexpr crew PLAIN_CREW = {Segmented ? tuning::segment_workers : MAX_WORKERS, 1};
// One trader cannot keep up with a costly operator, so one publishes and another resolves.
constexpr crew COSTLY_CREW = {tuning::segment_workers - 1, 2};

// Where a block's workers and its traders meet, once in each step. No worker waits for another.
template <class State, unsigned Workers> struct meeting_point {
    static constexpr unsigned SLOTS = LAG + 1;
    static constexpr unsigned TICKET_SLOTS = 16;
    static_assert(TICKET_SLOTS >= STAGES + 2);
    using barrier = cuda::barrier<cuda::thread_scope_block>;

    barrier summed[SLOTS];
    barrier traded[SLOTS];
    // A worker's total, then the tile's result up to that worker, and at last the result before it.
    State value[SLOTS][Workers];
    bool cut[SLOTS][Workers];
    uint32_t tile[TICKET_SLOTS];

    GC_DEVICE void open(unsigned slot, unsigned workers, unsigned traders) {
        init(summed + slot, workers * 32);
        init(traded + slot, traders * 32);
    }

    static GC_DEVICE void arrive(barrier (&barriers)[SLOTS], unsigned step) {
        (void)barriers[step % SLOTS].arrive();
    }

    static GC_DEVICE void wait(barrier (&barriers)[SLOTS], unsigned step) {
#if __CUDA_ARCH__ >= 900
        while (!cuda::ptx::mbarrier_try_wait_parity(
            cuda::device::barrier_native_handle(barriers[step % SLOTS]), step / SLOTS % 2)) {
        }
#else
        barriers[step % SLOTS].wait_parity(step / SLOTS % 2);
#endif
    }
};

template <class Work> class scan_pipeline {
    using State = typename Work::state;
    using exchange = tile_exchange<State, Work::SEGMENTED>;
    using meeting_type = meeting_point<State, Work::CREW.workers>;
    static constexpr unsigned TRADERS = Work::CREW.traders;

  public:
    // The whole grid calls. A block has a warp for each worker and each trader, and dynamic shared
    // memory for STAGES tiles, or for one if there is a block for each tile.
    static GC_DEVICE void run(Work &work, exchange_memory memory, uint64_t warp_tiles) {
        __shared__ alignas(meeting_type) char meeting[sizeof(meeting_type)];
        extern __shared__ uint4 stages[];
        const unsigned workers = blockDim.x / 32 - TRADERS;
        const auto tiles = (uint32_t)gc_div_up(warp_tiles, workers);
        if (blockIdx.x + threadIdx.x == 0) {
            *memory.counter(memory.epoch + 1) = 0;
        }
        if (blockIdx.x < tiles) {
            meeting_type &met = *pinned(reinterpret_cast<meeting_type *>(meeting));
            scan_pipeline{work, met, pinned(stages), memory, workers, tiles}.take_part();
        }
    }

    Work &work;
    meeting_type &meeting;
    uint4 *stages;
    exchange_memory memory;
    unsigned workers;
    uint32_t tiles;

  private:
    // A ticket that the trader hands over in one step serves the workers' loads two steps later.
    static constexpr unsigned DRAWN_AHEAD = AHEAD + 2;
    static constexpr unsigned DELAY = LAG - 1; // from publishing a tile to resolving it
    // Whether the trader polls while it resolves, or only once it has let the workers go on. The
    // first hides the reads, but delays a short resolve and leaves a wide state too few registers.
    static constexpr bool POLLS_EARLY =
        sizeof(State) <= 16 && (sizeof(State) > 4 || !Work::SEGMENTED);

    // Keeps an address in a register, where there is one to spare. The compiler would work it out
    // again in each step, by an instruction that queues behind the step's stores.
    template <class T> static GC_DEVICE T *pinned(T *shared) {
        const auto address = (uint32_t)__cvta_generic_to_shared(shared);
        return Work::SEGMENTED ? shared
                               : static_cast<T *>(__cvta_shared_to_generic(from_lane(address, 0)));
    }

    GC_DEVICE uint32_t &tile_of(unsigned step) const {
        return meeting.tile[step % meeting.TICKET_SLOTS];
    }
    GC_DEVICE bool has_tile(unsigned step) const { return tile_of(step) < tiles; }
    GC_DEVICE uint64_t place_of(unsigned step) const {
        return (uint64_t)tile_of(step) * workers + warp();
    }

    GC_DEVICE uint4 *stage_of(unsigned step) const {
        return stages + (step % STAGES * workers + warp()) * tuning::scan_warp_quads;
    }

    GC_DEVICE auto operators() const {
        return [this](auto body) { work.with_operator(body); };
    }

    // One thread calls. Where there is a block for each tile, none needs a second ticket. The
    // compiler would share a plain addition among the lanes, and so wait for its result at once.
    GC_DEVICE uint32_t draw(unsigned step) const {
        const bool draws = step == 0 || (tiles > gridDim.x && has_tile(step - 1));
        return draws ? atomicInc(memory.counter(memory.epoch), UINT32_MAX - 1) : tiles;
    }

    // A block that starts late has many totals to fold. It does so before it draws a tile, for
    // which all the others would wait meanwhile.
    GC_DEVICE void catch_up(exchange &totals) const {
        const uint32_t near = tuning::scan_catch_up_windows * WINDOW_TILES;
        while (tiles > near) {
            const uint32_t drawn =
                from_lane(gpucoll_detail_load32(memory.counter(memory.epoch)), 0);
            if (drawn >= tiles || drawn <= totals.folded_tiles() + near) {
                return;
            }
            totals.poll(drawn - near + WINDOW_TILES);
            totals.resolve(drawn - near + WINDOW_TILES, operators(), [] {});
        }
    }

    GC_DEVICE void request(unsigned step) const {
        if (has_tile(step)) {
            work.request(stage_of(step), place_of(step));
        }
        __pipeline_commit();
    }

    GC_DEVICE void take_part() const {
        const bool trades = warp() == workers;
        exchange totals(memory, work.neutral(), work.seed());
        if (trades) {
            if (lane() < meeting.SLOTS) {
                meeting.open(lane(), workers, TRADERS);
            }
            catch_up(totals);
        }
        // One at a time, so that a short input spreads over all blocks.
#pragma unroll 1
        for (unsigned step = 0; step < DRAWN_AHEAD; step++) {
            if (trades && lane() == 0) {
                tile_of(step) = draw(step);
            }
            __syncthreads();
            if (warp() < workers && step < AHEAD) {
                request(step);
            }
        }
        if (!has_tile(0)) {
            return;
        }
        if (trades) {
            trade<TRADERS == 1, true>(totals);
        } else if (TRADERS == 1 || warp() < workers) {
            scan();
        } else {
            trade<true, false>(totals);
        }
    }

    GC_DEVICE void scan() const {
        work.foresee(place_of(0));
        work.foresee(place_of(1));
        // Entry k belongs to the tile of k steps ago. Registers are scarce, so the heads of those
        // tiles share a word.
        State scanned[LAG + 1] = {};
        uint64_t past_heads = 0;
        static_assert(LAG <= 4 && tuning::scan_warp_quads / 8 <= 16);
#pragma unroll 1
        for (unsigned step = 0; step < LAG || has_tile(step - LAG); step++) {
#pragma unroll
            for (unsigned k = LAG; k > 0; k--) {
                scanned[k] = scanned[k - 1];
            }
            uint32_t heads = 0;
            if (has_tile(step)) {
                __syncwarp();
                request(step + AHEAD);
                heads = work.heads(place_of(step));
                work.foresee(place_of(step + 2));
                __pipeline_wait_prior(AHEAD);
                const lane_sums<State> sums = work.sum(stage_of(step), place_of(step), heads);
                scanned[0] = sums.scanned;
                if (lane() == 31) {
                    meeting.value[step % meeting.SLOTS][warp()] = sums.scanned;
                    meeting.cut[step % meeting.SLOTS][warp()] = sums.cuts;
                }
            }
            const uint32_t old_heads = Work::SEGMENTED ? past_heads >> 16 * (LAG - 1) & 0xffff : 0;
            past_heads = past_heads << 16 | heads;
            meeting.arrive(meeting.summed, step);
            if (step > 0) {
                meeting.wait(meeting.traded, step - 1);
            }
            if (const unsigned old = step - LAG; step >= LAG) {
                work.finish(stage_of(old), place_of(old), old_heads,
                            {scanned[LAG], Work::SEGMENTED ? ballot(old_heads) : 0},
                            meeting.value[old % meeting.SLOTS][warp()]);
            }
        }
    }

    // The trader's lanes each take a worker's value of a step.
    GC_DEVICE lane_sums<State> read_workers(unsigned step) const {
        const bool real = lane() < workers;
        return {real ? meeting.value[step % meeting.SLOTS][lane()] : work.neutral(),
                Work::SEGMENTED ? ballot(real && meeting.cut[step % meeting.SLOTS][lane()]) : 0};
    }

    GC_DEVICE void write_workers(unsigned step, State value) const {
        if (lane() < workers) {
            meeting.value[step % meeting.SLOTS][lane()] = value;
        }
    }

    GC_DEVICE void publish(const exchange &totals, unsigned step) const {
        lane_sums<State> sums = read_workers(step);
        work.with_operator(
            [&](auto op) { sums = sums.template of<MAX_WORKERS>(op, sums.scanned, sums.cuts); });
        totals.publish(tile_of(step), sums, MAX_WORKERS - 1);
        write_workers(step, sums.scanned);
    }

    // For the tile that the next step resolves.
    GC_DEVICE void poll(exchange &totals, unsigned step) const {
        const unsigned next = step + 1 - DELAY;
        totals.poll(step + 1 >= DELAY && has_tile(next) ? tile_of(next) : 0);
    }

    GC_DEVICE void resolve(exchange &totals, unsigned step) const {
        const unsigned old = step - DELAY;
        State carry = totals.resolve(tile_of(old), operators(), [&] {
            if (POLLS_EARLY) {
                poll(totals, step);
            }
        });
        const lane_sums<State> sums = read_workers(old);
        work.with_operator([&](auto op) { carry = sums.before(op, carry); });
        write_workers(old, carry);
    }

    template <bool Publishes, bool Resolves> GC_DEVICE void trade(exchange &totals) const {
#pragma unroll 1
        for (unsigned step = 0; step < DELAY || has_tile(step - DELAY); step++) {
            const bool draws = Publishes && lane() == 0;
            const uint32_t drawn = draws ? draw(step + DRAWN_AHEAD) : 0;
            meeting.wait(meeting.summed, step);
            if (Publishes && has_tile(step)) {
                publish(totals, step);
            }
            if (Resolves && step >= DELAY) {
                resolve(totals, step);
            }
            if (draws) {
                tile_of(step + DRAWN_AHEAD) = drawn;
            }
            __syncwarp();
            meeting.arrive(meeting.traded, step);
            if (Resolves && (!POLLS_EARLY || step < DELAY)) {
                poll(totals, step);
            }
        }
    }
};

} // namespace gc
