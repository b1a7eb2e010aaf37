#include "poisson.h"

/* p, moved by so many cells. */
static gpucoll_span direction(const poisson *s, uint64_t shift) {
    return gpucoll_slice(s->padded, s->plane + shift, s->cells);
}

gpucoll_status poisson_create(gpucoll_context *ctx, uint64_t side, uint64_t most_iterations,
                              poisson *out) {
    const uint64_t row = side + 1;
    const uint64_t n = row * row * side;
    *out = (poisson){.ctx = ctx, .row = row, .plane = row * row, .cells = n};
    gpucoll_span *const vectors[] = {&out->x, &out->r, &out->q, &out->padded, &out->rr, &out->pq};
    const uint64_t counts[] = {n, n, n, n + 2 * out->plane, most_iterations + 1, most_iterations};
    gpucoll_status status = gpucoll_array_create(ctx, GPUCOLL_U8, n, &out->inside);
    for (int k = 0; k < 6 && !status; k++) {
        status = gpucoll_array_create(ctx, GPUCOLL_F64, counts[k], vectors[k]);
    }
    return status ? status
                  : GPUCOLL_FOR_EACH(ctx, n,
                                     "inside[i] = i % row < row - 1 && i / row % row < row - 1;"
                                     "r[i] = inside[i]; p[i] = r[i]; rr += r[i] * r[i];",
                                     {"inside", out->inside}, {"r", out->r},
                                     {"p", direction(out, 0)}, {"row", GPUCOLL_VALUE(row)},
                                     {"rr", gpucoll_slice(out->rr, 0, 1)});
}

void poisson_destroy(poisson *s) {
    const gpucoll_span arrays[] = {s->inside, s->x, s->r, s->q, s->padded, s->rr, s->pq};
    for (int k = 0; k < 7; k++) {
        gpucoll_array_destroy(arrays[k]);
    }
}

gpucoll_status poisson_iterate(poisson *s) {
    static const char *const passes[] = {
        "q[i] = inside[i] ? 6 * p[i] - west[i] - east[i] - south[i] - north[i] - below[i]"
        "                   - above[i] : 0;"
        "pq += p[i] * q[i];",

        "double alpha = rr / pq;"
        "x[i] += alpha * p[i]; r[i] -= alpha * q[i]; next_rr += r[i] * r[i];",

        "p[i] = r[i] + next_rr / rr * p[i];"};
    const uint64_t k = s->iterations++;
    const gpucoll_binding names[] = {{"p", direction(s, 0)},
                                     {"q", s->q},
                                     {"r", s->r},
                                     {"x", s->x},
                                     {"inside", s->inside},
                                     {"west", direction(s, -1)},
                                     {"east", direction(s, 1)},
                                     {"south", direction(s, -s->row)},
                                     {"north", direction(s, s->row)},
                                     {"below", direction(s, -s->plane)},
                                     {"above", direction(s, s->plane)},
                                     {"pq", gpucoll_slice(s->pq, k, 1)},
                                     {"rr", gpucoll_slice(s->rr, k, 1)},
                                     {"next_rr", gpucoll_slice(s->rr, k + 1, 1)}};
    gpucoll_status status = GPUCOLL_OK;
    for (int pass = 0; pass < 3 && !status; pass++) {
        status =
            gpucoll_for_each(s->ctx, s->cells, passes[pass], names, sizeof names / sizeof *names);
    }
    return status;
}
