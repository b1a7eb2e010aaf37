/* Particles in a unit box, as an array of structs that stays sorted by cell. */
#ifndef EXAMPLES_SWARM_H
#define EXAMPLES_SWARM_H

#include <gpucoll/gpucoll.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SWARM_CELLS_ALONG = 128 };

typedef struct particle {
    float x, y, z, vx, vy, vz;
    uint32_t id, mass;
} particle;

typedef struct swarm_totals {
    float energy, low[3], high[3];
} swarm_totals;

/* All in the context's own memory. */
typedef struct swarm {
    gpucoll_context *ctx;
    gpucoll_span particles, spare, cells, order;
} swarm;

/* Copies the particles. Destroy the swarm after a failure too. */
gpucoll_status swarm_create(gpucoll_context *ctx, gpucoll_span particles, swarm *out);
void swarm_destroy(swarm *s);

/* Sorts the particles by cell, and moves them for the time `dt`; the box wraps round. Their energy
 * and their bounding box are folded into `totals`, which is best in the context's memory too. */
gpucoll_status swarm_step(swarm *s, float dt, swarm_totals *totals);

#ifdef __cplusplus
}
#endif
#endif
