#include "kronecker.h"

#include "random_bits.h"

/* Where the first three quadrants of the adjacency matrix end, among the draws of 16 bits. */
enum { END_A = 65536 * 57 / 100, END_B = 65536 * 76 / 100, END_C = 65536 * 95 / 100 };

void kronecker_edges(unsigned scale, uint64_t first, uint64_t count, uint32_t *sources,
                     uint32_t *targets) {
    /* An odd multiplier permutes the ids, so that the busy vertices are not the lowest. */
    const uint32_t shuffle = 2654435761u, mask = (uint32_t)((UINT64_C(1) << scale) - 1);
#pragma omp parallel for if (count > 1 << 16)
    for (uint64_t i = 0; i < count; i++) {
        uint32_t row = 0, column = 0;
        /* Four bits at a time; the mask drops those past the scale. */
        for (unsigned bit = 0; bit < scale; bit += 4) {
            uint64_t draws = random_bits((first + i) * 8 + bit / 4);
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                uint16_t draw = (uint16_t)(draws >> 16 * k);
                row = 2 * row + (draw >= END_B);
                column = 2 * column + ((draw >= END_A) ^ (draw >= END_B) ^ (draw >= END_C));
            }
        }
        sources[i] = row * shuffle & mask;
        targets[i] = column * shuffle & mask;
    }
}
