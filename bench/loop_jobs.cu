// Rows for the examples that are made of loop bodies, each beside the same job in fused CUB.
#include "fold.cuh"
#include "rows.cuh"
#include <poisson.h>
#include <swarm.h>

namespace {

struct alignas(16) aligned_particle : particle {};

struct join_totals {
    __device__ swarm_totals operator()(swarm_totals a, const swarm_totals &b) const {
        a.energy += b.energy;
        for (int d = 0; d < 3; d++) {
            a.low[d] = fminf(a.low[d], b.low[d]);
            a.high[d] = fmaxf(a.high[d], b.high[d]);
        }
        return a;
    }
};

__device__ u32 cell_of(const particle &p) {
    const auto along = [](float x) { return int(x * SWARM_CELLS_ALONG); };
    return (along(p.z) * SWARM_CELLS_ALONG + along(p.y)) * SWARM_CELLS_ALONG + along(p.x);
}

// The peer knows how many bits a cell has, and gathers and moves in one pass. Both sides are timed
// on particles that an earlier step has sorted.
bench_row particle_step(harness &bench, const layout &at) {
    const u64 n = at.count;
    const float dt = 0.001f;
    const swarm_totals none = {0, {1, 1, 1}, {0, 0, 0}};
    const buffer<aligned_particle> one(n), other(n);
    const buffer<u32> cells(n), sorted_cells(n), places(n), order(n);
    const buffer<swarm_totals> totals(1), expected(1);
    aligned_particle *from = one.data(), *to = other.data();
    u32 *cell = cells.data(), *place = places.data();
    const u32 *source = order.data();
    per_thread(n, [=] __device__(u64 i) {
        const auto unit = [=](int k) { return float(random_at(6 * i + k) >> 40) * 0x1p-24f; };
        from[i] = {{unit(0), unit(1), unit(2), unit(3), unit(4), unit(5), u32(i), 1}};
        cell[i] = cell_of(from[i]);
        place[i] = u32(i);
    });
    swarm s;
    const gpucoll_status created = swarm_create(bench.ctx, one.span(), &s);
    const std::unique_ptr<swarm, void (*)(swarm *)> owner(&s, swarm_destroy);
    must(created);
    const auto step = [&](auto move) {
        cub_sort_pairs(cell, place, 22, sorted_cells.data(), order.data(), n);
        fold_each(n, move, join_totals(), none, expected.data());
    };
    const auto move = [=] __device__(const aligned_particle *in, aligned_particle *out, u32 i) {
        aligned_particle p = in[source[i]];
        const auto drift = [=](float x, float v) {
            x += __fmul_rn(v, dt);
            return x - floorf(x);
        };
        p.x = drift(p.x, p.vx), p.y = drift(p.y, p.vy), p.z = drift(p.z, p.vz);
        out[i] = p;
        cell[i] = cell_of(p);
        return swarm_totals{0.5f * p.mass * (p.vx * p.vx + p.vy * p.vy + p.vz * p.vz),
                            {p.x, p.y, p.z},
                            {p.x, p.y, p.z}};
    };
    const auto there = [=] __device__(u32 i) -> swarm_totals { return move(from, to, i); };
    const auto back = [=] __device__(u32 i) -> swarm_totals { return move(to, from, i); };
    bool is_there = false;
    const action peer = [&] { (is_there = !is_there) ? step(there) : step(back); };
    return bench.measure(
        {2.0 * sizeof(particle) * n,
         "CUB",
         {[&] { must(swarm_step(&s, dt, totals.data())); }, [&] { copy(totals.data(), &none, 1); }},
         {peer},
         [&] {
             return same_bytes(s.particles.data, to, n * sizeof(particle)) &&
                    near(&totals.data()->energy, &expected.data()->energy, 7);
         }});
}

void iterate_by_hand(poisson &s) {
    const u64 k = s.iterations++;
    const i64 row = s.row, plane = s.plane;
    const u8 *inside = elements<u8>(s.inside);
    const auto vector = [](const gpucoll_span &span) { return static_cast<double *>(span.data); };
    double *x = vector(s.x), *r = vector(s.r), *q = vector(s.q), *p = vector(s.padded) + plane;
    double *rr = vector(s.rr) + k, *pq = vector(s.pq) + k;
    const auto multiply = [=] __device__(u32 i) -> double {
        const double *own = p + i;
        const double around = own[-1] + own[1] + own[-row] + own[row] + own[-plane] + own[plane];
        return *own * (q[i] = inside[i] ? 6 * *own - around : 0);
    };
    const auto advance = [=] __device__(u32 i) -> double {
        const double alpha = __ldg(rr) / __ldg(pq), left = r[i] - alpha * q[i];
        x[i] += alpha * p[i];
        r[i] = left;
        return left * left;
    };
    fold_each(s.cells, multiply, cuda::std::plus<>(), 0.0, pq);
    fold_each(s.cells, advance, cuda::std::plus<>(), 0.0, rr + 1);
    per_thread(s.cells, [=] __device__(u64 i) { p[i] = r[i] + rr[1] / rr[0] * p[i]; });
}

bench_row solver_iteration(harness &bench, const layout &, u64 side) {
    poisson ours = {}, peer = {};
    const std::unique_ptr<poisson, void (*)(poisson *)> owners[] = {{&ours, poisson_destroy},
                                                                    {&peer, poisson_destroy}};
    must(poisson_create(bench.ctx, side, 1000, &ours));
    must(poisson_create(bench.ctx, side, 1000, &peer));
    return bench.measure({89.0 * ours.cells,
                          "CUB",
                          {[&] { must(poisson_iterate(&ours)); }},
                          {[&] { iterate_by_hand(peer); }},
                          [&] {
                              return near(elements<double>(ours.x), elements<double>(peer.x),
                                          ours.cells) &&
                                     near(elements<double>(ours.rr), elements<double>(peer.rr), 2);
                          }});
}

} // namespace

void loop_job_rows(harness &bench) {
    bench.row("loops of a particle step", 24, 0.9, particle_step);
    bench.row("loops of conjugate gradients, 160^3", 22, 0.9, with(solver_iteration, 160));
    bench.row("loops of conjugate gradients, 32^3", 15, 0.7, with(solver_iteration, 32));
}
