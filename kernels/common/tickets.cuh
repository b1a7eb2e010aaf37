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
};

} // namespace gc
