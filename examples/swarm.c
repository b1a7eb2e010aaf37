#include "swarm.h"

#define MEMBER(name)                                                                               \
    { #name, GPUCOLL_FIELD(p, name, n) }
#define TOTAL(name, member)                                                                        \
    { name, GPUCOLL_ARRAY(&totals->member, 1) }

#define FIND_CELL                                                                                  \
    "cell[i] = ((int)(z[i] * along) * along + (int)(y[i] * along)) * along + (int)(x[i] * along);"

static const int along = SWARM_CELLS_ALONG;

gpucoll_status swarm_create(gpucoll_context *ctx, gpucoll_span particles, swarm *out) {
    const uint64_t n = particles.count;
    *out = (swarm){.ctx = ctx};
    gpucoll_status status = gpucoll_array_create(ctx, particles.type, n, &out->particles);
    status = status ? status : gpucoll_array_create(ctx, particles.type, n, &out->spare);
    status = status ? status : gpucoll_array_create(ctx, GPUCOLL_U32, n, &out->cells);
    status = status ? status : gpucoll_array_create(ctx, GPUCOLL_U32, n, &out->order);
    status = status ? status : gpucoll_copy(ctx, particles, out->particles);
    const particle *p = out->particles.data;
    return status ? status
                  : GPUCOLL_FOR_EACH(ctx, n, FIND_CELL, MEMBER(x), MEMBER(y), MEMBER(z),
                                     {"cell", out->cells}, {"along", GPUCOLL_VALUE(along)});
}

void swarm_destroy(swarm *s) {
    gpucoll_array_destroy(s->particles);
    gpucoll_array_destroy(s->spare);
    gpucoll_array_destroy(s->cells);
    gpucoll_array_destroy(s->order);
}

static gpucoll_status sort_by_cell(swarm *s) {
    const gpucoll_span unsorted = s->particles;
    s->particles = s->spare;
    s->spare = unsorted;
    const gpucoll_status status = gpucoll_sort(s->ctx, s->cells, GPUCOLL_NONE, s->order);
    return status ? status
                  : gpucoll_gather(s->ctx, unsorted, s->order, GPUCOLL_BOUNDS_REPORT, s->particles);
}

gpucoll_status swarm_step(swarm *s, float dt, swarm_totals *totals) {
    static const char body[] =
        "x[i] += vx[i] * dt; x[i] -= floor(x[i]);\n"
        "y[i] += vy[i] * dt; y[i] -= floor(y[i]);\n"
        "z[i] += vz[i] * dt; z[i] -= floor(z[i]);\n"
        "energy += 0.5f * mass[i] * (vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i]);\n"
        "x0 = min(x0, x[i]); x1 = max(x1, x[i]);\n"
        "y0 = min(y0, y[i]); y1 = max(y1, y[i]);\n"
        "z0 = min(z0, z[i]); z1 = max(z1, z[i]);\n" FIND_CELL;
    const gpucoll_status status = sort_by_cell(s);
    const uint64_t n = s->particles.count;
    particle *p = s->particles.data;
    return status ? status
                  : GPUCOLL_FOR_EACH(s->ctx, n, body, MEMBER(x), MEMBER(y), MEMBER(z), MEMBER(vx),
                                     MEMBER(vy), MEMBER(vz), MEMBER(mass), TOTAL("energy", energy),
                                     TOTAL("x0", low[0]), TOTAL("y0", low[1]), TOTAL("z0", low[2]),
                                     TOTAL("x1", high[0]), TOTAL("y1", high[1]),
                                     TOTAL("z1", high[2]), {"cell", s->cells},
                                     {"dt", GPUCOLL_VALUE(dt)}, {"along", GPUCOLL_VALUE(along)});
}
