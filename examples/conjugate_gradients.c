/* Solves Poisson's equation in a cube, and checks the answer by a serial loop. The solver is in
 * poisson.c. */
#include "common.h"
#include "poisson.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double tolerance = 1e-8;

/* The norm of 1 - A x, over that of 1. */
static double residual_of(const double *x, int64_t side) {
    const int64_t strides[3] = {1, side + 1, (side + 1) * (side + 1)};
    double squares = 0;
    for (int64_t k = 0; k < side * side * side; k++) {
        const int64_t at[3] = {k % side, k / side % side, k / side / side};
        const double *own = x + at[0] + at[1] * strides[1] + at[2] * strides[2];
        double left = 1 - 6 * *own;
        for (int d = 0; d < 3; d++) {
            left += (at[d] > 0 ? own[-strides[d]] : 0) + (at[d] < side - 1 ? own[strides[d]] : 0);
        }
        squares += left * left;
    }
    return sqrt(squares / (double)(side * side * side));
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc > 1 && strcmp(argv[1], "--help") == 0)) {
        puts("Usage: conjugate_gradients [SIDE]\nSolves on a cube of SIDE^3 cells, by default 64.");
        return argc > 2 ? 2 : finish_output();
    }
    const uint64_t side = argc > 1 ? option_number("SIDE", argv[1], 1, 2000) : 64;
    const uint64_t most = 10 * side;
    gpucoll_context *ctx = open_context(0);
    poisson s;
    must(poisson_create(ctx, side, most, &s));

    lap(NULL);
    const double goal = tolerance * tolerance * (double)(side * side * side);
    for (double rr = INFINITY; rr > goal && s.iterations < most;) {
        must(poisson_iterate(&s));
        must(gpucoll_copy(ctx, gpucoll_slice(s.rr, s.iterations, 1), GPUCOLL_ARRAY(&rr, 1)));
    }
    lap("solve");

    double *x = allocate(s.cells, sizeof *x);
    must(gpucoll_copy(ctx, s.x, GPUCOLL_ARRAY(x, s.cells)));
    const bool is_right = residual_of(x, (int64_t)side) < 2 * tolerance;
    printf("unknowns: %" PRIu64 "\niterations: %" PRIu64 "\ncentre: %.6g\nserial loop: %s\n",
           side * side * side, s.iterations, x[side / 2 * (1 + s.row + s.plane)],
           is_right ? "agrees" : "DIFFERS");
    free(x);
    poisson_destroy(&s);
    gpucoll_context_destroy(ctx);
    return finish_output() || !is_right;
}
