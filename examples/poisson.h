/* Solves A x = 1 by conjugate gradients, where A is the 7-point Laplacian of a cube.
 *
 * Each row of the grid ends in a cell that stays 0, and each plane in such a row. A vector's
 * neighbours are then just slices of it. */
#ifndef EXAMPLES_POISSON_H
#define EXAMPLES_POISSON_H

#include <gpucoll/gpucoll.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All in the context's own memory. */
typedef struct poisson {
    gpucoll_context *ctx;
    uint64_t row, plane, cells;
    uint64_t iterations; /* so far */
    gpucoll_span inside, x, r, q;
    gpucoll_span padded; /* the direction p, between two planes of zeros */
    gpucoll_span rr, pq; /* the dot products of each iteration, so that none needs clearing */
} poisson;

/* Destroy the solver after a failure too. */
gpucoll_status poisson_create(gpucoll_context *ctx, uint64_t side, uint64_t most_iterations,
                              poisson *out);
void poisson_destroy(poisson *s);

/* Three passes, none of which waits. It leaves the residual's square in rr[s->iterations]. */
gpucoll_status poisson_iterate(poisson *s);

#ifdef __cplusplus
}
#endif
#endif
