// Hands out tiles in order, through a counter. CUDA starts blocks in no promised order, but a tile
// that has been drawn belongs to a running block, so it is safe to wait for earlier ones.
#pragma once

#include "base.cuh"

namespace gc {

struct tickets {
    uint64_t *counter; // starts at 0; NULL for a grid of one block

    // Calls body(tile) for each tile that this block wins. Barriers lie between the calls.
    template <class Body> GC_DEVICE void for_tiles(uint64_t tiles, Body body) const {
        while_tiles(tiles, [&](uint64_t tile) GC_IN_LINE { return body(tile), true; });
    }

    // The same, until the body returns false on the whole block.
    template <class Body> GC_DEVICE void while_tiles(uint64_t tiles, Body body) const {
        __shared__ uint64_t ticket;
        if (blockIdx.x >= tiles) {
            return;
        }
        // Where there is a block for each tile, none needs a second ticket.
        for (uint64_t turn = 0; turn == 0 || tiles > gridDim.x; turn++) {
            if (threadIdx.x == 0) {
                ticket = counter ? gpucoll_detail_add64(counter, 1) : turn;
            }
            __syncthreads();
            const uint64_t tile = ticket;
            if (tile >= tiles || !body(tile)) {
                return;
            }
        }
    }

    // Like `for_tiles`, but unless `is_last`, it returns once every tile is done, and the block
    // then sees what they wrote. It waits only after all have been drawn, and so only for running
    // blocks. The counter's upper half counts those that are done.
    template <class Body>
    GC_DEVICE void complete_tiles(uint32_t tiles, bool is_last, Body body) const {
        constexpr uint64_t DONE = 1ULL << 32;
        __shared__ uint32_t ticket;
        for (bool has_worked = false;; has_worked = true) {
            __syncthreads();
            if (threadIdx.x == 0) {
                if (has_worked && !is_last) {
                    __threadfence();
                }
                uint64_t seen = gpucoll_detail_add64(counter, has_worked * DONE + 1);
                ticket = (uint32_t)seen;
                if ((uint32_t)seen >= tiles && !is_last) {
                    for (seen += has_worked * DONE; seen / DONE < tiles;) {
                        seen = load_relaxed(counter);
                    }
                    __threadfence();
                }
            }
            __syncthreads();
            if (ticket >= tiles) {
                return;
            }
            body(ticket);
            if (is_last && tiles <= gridDim.x) {
                return;
            }
        }
    }
};

} // namespace gc
