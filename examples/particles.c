/* Moves generated particles, and checks them against a serial loop. The step is in swarm.c. */
#include "common.h"
#include "swarm.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const float dt = 0.001F;
static const swarm_totals no_totals = {0, {1, 1, 1}, {0, 0, 0}};

static particle *generate(uint64_t n) {
    unsigned short state[3] = {1, 2, 3};
    particle *all = allocate(n, sizeof *all);
    for (uint32_t id = 0; id < n; id++) {
        float u[6];
        for (int k = 0; k < 6; k++) {
            u[k] = (float)erand48(state) - 0.5F;
        }
        all[id] = (particle){
            u[0] / 2 + 0.5F, u[1] / 2 + 0.5F, u[2] / 2 + 0.5F, u[3], u[4], u[5], id, 1 + id % 3};
    }
    return all;
}

static swarm_totals step_serially(particle *all, uint64_t n) {
    swarm_totals totals = no_totals;
    double energy = 0;
    for (particle *p = all; p < all + n; p++) {
        float *position[3] = {&p->x, &p->y, &p->z};
        const float velocity[3] = {p->vx, p->vy, p->vz};
        for (int d = 0; d < 3; d++) {
            *position[d] += velocity[d] * dt;
            *position[d] -= floorf(*position[d]);
            totals.low[d] = fminf(totals.low[d], *position[d]);
            totals.high[d] = fmaxf(totals.high[d], *position[d]);
            energy += 0.5 * p->mass * velocity[d] * velocity[d];
        }
    }
    totals.energy = (float)energy;
    return totals;
}

static bool agree(const particle *got, const swarm_totals *totals, particle *want, uint64_t n,
                  uint64_t steps) {
    swarm_totals expected = no_totals;
    while (steps--) {
        expected = step_serially(want, n);
    }
    bool same = fabsf(totals->energy - expected.energy) <= 1e-5F * expected.energy;
    for (int d = 0; d < 3; d++) {
        same = same && totals->low[d] == expected.low[d] && totals->high[d] == expected.high[d];
    }
    for (const particle *p = got; same && p < got + n; p++) {
        same = p->id < n && p->x == want[p->id].x && p->y == want[p->id].y && p->z == want[p->id].z;
    }
    return same;
}

int main(int argc, char **argv) {
    if (argc > 3 || (argc > 1 && strcmp(argv[1], "--help") == 0)) {
        puts("Usage: particles [COUNT [STEPS]]\nMoves particles, by default 1000000 for 10 steps.");
        return argc > 3 ? 2 : finish_output();
    }
    const uint64_t n = argc > 1 ? option_number("COUNT", argv[1], 1, INT32_MAX) : 1000000;
    const uint64_t steps = argc > 2 ? option_number("STEPS", argv[2], 1, 1000000) : 10;
    gpucoll_context *ctx = open_context(0);
    particle *first = generate(n);
    particle *last = allocate(n, sizeof *last);
    swarm_totals totals = no_totals;
    const gpucoll_span running = new_copy(ctx, GPUCOLL_ARRAY(&no_totals, 1));
    const gpucoll_span fresh = new_copy(ctx, running);
    swarm s;
    must(swarm_create(ctx, GPUCOLL_ARRAY(first, n), &s));

    lap(NULL);
    for (uint64_t step = 0; step < steps; step++) {
        must(gpucoll_copy(ctx, fresh, running));
        must(swarm_step(&s, dt, running.data));
    }
    must(gpucoll_context_sync(ctx));
    lap("steps");

    must(gpucoll_copy(ctx, running, GPUCOLL_ARRAY(&totals, 1)));
    must(gpucoll_copy(ctx, s.particles, GPUCOLL_ARRAY(last, n)));
    const bool is_right = agree(last, &totals, first, n, steps);
    printf("particles: %" PRIu64 "\nenergy: %.4g\nbox: %.3f %.3f %.3f to %.3f %.3f %.3f\n"
           "serial loop: %s\n",
           n, totals.energy, totals.low[0], totals.low[1], totals.low[2], totals.high[0],
           totals.high[1], totals.high[2], is_right ? "agrees" : "DIFFERS");
    free(first);
    free(last);
    swarm_destroy(&s);
    gpucoll_array_destroy(running);
    gpucoll_array_destroy(fresh);
    gpucoll_context_destroy(ctx);
    return finish_output() || !is_right;
}
