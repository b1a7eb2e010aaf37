// Hands out tiles in order, through a counter. CUDA starts blocks in no promised order, but a tile
// that has been drawn belongs to a running block, so it is safe to wait for earlier ones.
#pragma once

#include "base.cuh"

namespace gc {

struct tickets {
    uint64_t *counter; // starts at 0; NULL for a grid of one block

    // The tile that this block wins at its turn 0, 1 and so on, until that is not below `tiles`.
    // The whole block calls, and passes a barrier before it calls again.
    GC_DEVICE uint64_t draw(uint64_t turn, uint64_t tiles) const {
        __shared__ uint64_t ticket;
        // Where there is a block for each tile, none needs a second ticket.
        if (blockIdx.x >= tiles || (turn && tiles <= gridDim.x)) {
            return tiles;
        }
        if (threadIdx.x == 0) {
            ticket = counter ? gpucoll_detail_add64(counter, 1) : turn;
        }
        __syncthreads();
        return ticket;
    }

    // Calls body(tile) for each tile that this block wins. Barriers lie between the calls.
    template <class Body> GC_DEVICE void for_tiles(uint64_t tiles, Body body) const {
        for (uint64_t turn = 0, tile; (tile = draw(turn, tiles)) < tiles; turn++) {
            body(tile);
        }
    }
};

} // namespace gc
