// How the blocks of a scan learn what came before their tiles. Each tile's total is published in
// global memory, and every block folds all the totals before its own tile.
//
// A decoupled look-back would stop at whichever tile had finished, and so add floats in a different
// order each time. Here the order is a tree that positions alone decide:
//
//     octet   8 tiles, folded left to right by one lane
//     window  32 octets, folded by a warp scan
//     input   windows, folded left to right
//
// A block's tiles ascend, so it keeps what it has folded, and reads each total about once.
#pragma once

#include "common/lane_sums.cuh"

namespace gc {

constexpr unsigned OCTET_TILES = 8;
constexpr unsigned WINDOW_TILES = 32 * OCTET_TILES;

// A line with two ticket counters, and then the totals. Each word of those holds 32 bits of a total
// under a tag of its epoch and its cut, so that no fence is needed, and no clearing between scans.
// A scan draws from the counter of its epoch's parity, and zeroes the other for the next scan.
struct exchange_memory {
    static constexpr unsigned HEAD_WORDS = LINE_BYTES / sizeof(uint64_t);

    uint64_t *words; // zeros, or as the scan of the epoch before left them
    uint32_t epoch;  // from 1, and below 2^31

    template <class State> static uint64_t words_for(uint64_t tiles) {
        return HEAD_WORDS + gc_div_up(tiles, WINDOW_TILES) * WINDOW_TILES * (sizeof(State) / 4);
    }

    GC_DEVICE uint32_t *counter(uint32_t of_epoch) const {
        return reinterpret_cast<uint32_t *>(words + of_epoch % 2);
    }
};

// One whole warp of each block calls. A lane reads the octet with its own number in a window: in
// the current window unless it has folded that one, and otherwise in the next.
template <class State, bool Segmented> class tile_exchange {
  public:
    GC_DEVICE tile_exchange(exchange_memory memory, State neutral, State seed)
        : memory_(memory), neutral_(neutral), running_(seed), held_(neutral) {}

    GC_DEVICE uint32_t folded_tiles() const { return folded_ * OCTET_TILES; }

    // The total is that of lane `last`.
    GC_DEVICE void publish(uint32_t tile, lane_sums<State> sums, unsigned last) const {
        uint32_t parts[WORDS];
        memcpy(parts, &sums.scanned, sizeof parts);
        if (lane() == last) {
            uint64_t *first = octet_words(tile / OCTET_TILES) + tile % OCTET_TILES * 32;
#pragma unroll
            for (int part = 0; part < WORDS; part++) {
                store_relaxed(first + part * WINDOW_TILES,
                              (uint64_t)(tag() + (sums.cuts != 0)) << 32 | parts[part]);
            }
        }
    }

    // Starts to read the totals before `tile`. The reads queue behind the workers' traffic, so they
    // start a step before they are needed.
    GC_DEVICE void poll(uint32_t tile) {
        const uint32_t octet = folded_ + (lane() - folded_) % 32;
        const uint64_t *first = octet_words(octet);
        uint32_t parts[WORDS];
        memcpy(parts, &neutral_, sizeof parts);
#pragma unroll
        for (unsigned k = 0; k < OCTET_TILES; k++) {
#pragma unroll
            for (int part = 0; part < WORDS; part++) {
                seen_[k][part] = (uint64_t)tag() << 32 | parts[part];
                if (octet * OCTET_TILES + k < tile) {
                    seen_[k][part] = load_relaxed(first + part * WINDOW_TILES + k * 32);
                }
            }
        }
    }

    // The result before `tile`, which has been polled for. `with_operator(body)` calls body(op).
    // `meanwhile()` is called once the last totals have been read, and may poll for another tile.
    template <class With, class Meanwhile>
    GC_DEVICE State resolve(uint32_t tile, With with_operator, Meanwhile meanwhile) {
        for (;; poll(tile)) {
            if (!has_arrived()) {
                continue;
            }
            const uint32_t from = folded_;
            const bool reached = tile / OCTET_TILES < from + 32;
            State total, carry;
            with_operator([&](auto op) {
                total = at_best_speed(op, [&](auto op) { return fold_octet(op); });
            });
            const bool is_cut = Segmented && octet_is_cut();
            folded_ = min(tile / OCTET_TILES, from + 32);
            if (reached) {
                meanwhile();
            }
            with_operator([&](auto op) { carry = fold_window(op, from, total, is_cut); });
            if (reached) {
                return carry;
            }
        }
    }

  private:
    static constexpr int WORDS = sizeof(State) / 4;

    exchange_memory memory_;
    State neutral_;
    uint32_t folded_ = 0; // whole octets
    State running_;       // the result before the current window
    State held_;          // this lane's octet in that window, as far as it has been read
    bool held_is_cut_ = false;
    uint64_t seen_[OCTET_TILES][WORDS];

    GC_DEVICE uint32_t tag() const {
        return 2 * memory_.epoch;
    }

    // Neighbouring lanes read neighbouring words, so an octet's tiles lie 32 words apart.
    GC_DEVICE uint64_t *octet_words(uint32_t octet) const {
        return memory_.words + memory_.HEAD_WORDS + (uint64_t)(octet / 32) * WORDS * WINDOW_TILES +
               octet % 32;
    }

    GC_DEVICE bool has_arrived() const {
        uint32_t stale = 0;
#pragma unroll
        for (unsigned k = 0; k < OCTET_TILES; k++) {
#pragma unroll
            for (int part = 0; part < WORDS; part++) {
                stale |= (uint32_t)(seen_[k][part] >> 32) ^ tag();
            }
        }
        return !ballot(stale > 1);
    }

    GC_DEVICE bool cuts(unsigned k) const {
        return Segmented && seen_[k][0] >> 32 & 1;
    }

    GC_DEVICE bool octet_is_cut() const {
        bool is_cut = false;
#pragma unroll
        for (unsigned k = 0; k < OCTET_TILES; k++) {
            is_cut |= cuts(k);
        }
        return is_cut;
    }

    // Of what has arrived of this lane's octet.
    template <class Op> GC_DEVICE State fold_octet(Op op) const {
        State total;
#pragma unroll
        for (unsigned k = 0; k < OCTET_TILES; k++) {
            uint32_t parts[WORDS];
#pragma unroll
            for (int part = 0; part < WORDS; part++) {
                parts[part] = (uint32_t)seen_[k][part];
            }
            State one;
            memcpy(&one, parts, sizeof one);
            total = !k || cuts(k) ? one : op(total, one);
        }
        return total;
    }

    // Takes in the lanes' totals, which fill the octets from `from` up to the folded ones, and
    // returns the result after them.
    template <class Op>
    GC_DEVICE State fold_window(Op op, uint32_t from, State total, bool is_cut) {
        const auto window = [&] {
            return lane_sums<State>::of(op, held_, Segmented ? ballot(held_is_cut_) : 0);
        };
        const bool in_this_window = lane() >= from % 32;
        if (in_this_window) {
            held_ = total;
            held_is_cut_ = is_cut;
        }
        if (folded_ / 32 != from / 32) {
            running_ = window().after(op, running_);
            held_ = in_this_window ? neutral_ : total;
            held_is_cut_ = !in_this_window && is_cut;
        }
        return window().after(op, running_, folded_ % 32);
    }
};

} // namespace gc
