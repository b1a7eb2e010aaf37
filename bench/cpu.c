/* The CPU back end beside native loops and memcpy, with one thread and then with all. */
#include "check.h"
#include "cpu_peers.h"
#include "report.h"
#include <gpucoll/gpucoll.h>
#include <omp.h>
#include <unistd.h>

typedef enum work_kind { COUNT, COMBINE, TO_INDICES, SCAN, SELECT } work_kind;

typedef struct row_plan {
    const char *name;
    work_kind kind;
    gpucoll_type type; /* of the output */
    int log_size;      /* of the elements or bits */
    double share;      /* of the bits or flags that are set */
    peer_loop *loop;
    bool beside_memcpy; /* the loop only checks the result, and the floor holds for all threads */
    double floor;
} row_plan;

static const row_plan plans[] = {
    {"bitset count, 2^20", COUNT, GPUCOLL_U64, 20, 0.5, peer_count, false, 1},
    {"bitset count, 2^31", COUNT, GPUCOLL_U64, 31, 0.5, peer_count, false, 1},
    {"bitset combine, 2^20", COMBINE, GPUCOLL_U64, 20, 0.5, peer_and, false, 1},
    {"bitset combine, 2^31", COMBINE, GPUCOLL_U64, 31, 0.5, peer_and, false, 1},
    {"to_indices, 2^18, 50%", TO_INDICES, GPUCOLL_U32, 18, 0.5, peer_to_indices, false, 1},
    {"to_indices, 2^26, 50%", TO_INDICES, GPUCOLL_U32, 26, 0.5, peer_to_indices, false, 1},
    {"to_indices, 2^26, 5%", TO_INDICES, GPUCOLL_U32, 26, 0.05, peer_to_indices, false, 1},
    {"to_indices, 2^26, 1%", TO_INDICES, GPUCOLL_U32, 26, 0.01, peer_to_indices, false, 1},
    {"to_indices, 2^30, 0.01%", TO_INDICES, GPUCOLL_U32, 30, 1e-4, peer_to_indices, false, 1},
    {"scan, 2^15 U32", SCAN, GPUCOLL_U32, 15, 0, peer_scan_u32, false, 1.5},
    {"scan, 2^15 F32", SCAN, GPUCOLL_F32, 15, 0, peer_scan_f32, false, 1.5},
    {"scan, 2^14 U64", SCAN, GPUCOLL_U64, 14, 0, peer_scan_u64, false, 1.5},
    {"scan, 2^14 F64", SCAN, GPUCOLL_F64, 14, 0, peer_scan_f64, false, 1.5},
    {"select, 2^15 U32, 50%", SELECT, GPUCOLL_U32, 15, 0.5, peer_select, false, 1.5},
    {"select, 2^15 U32, 1%", SELECT, GPUCOLL_U32, 15, 0.01, peer_select, false, 1.5},
    {"scan, 1 GiB of U32", SCAN, GPUCOLL_U32, 28, 0, peer_scan_u32, true, 0.7},
    {"scan, 1 GiB of F32", SCAN, GPUCOLL_F32, 28, 0, peer_scan_f32, true, 0.7},
    {"scan, 1 GiB of F64", SCAN, GPUCOLL_F64, 27, 0, peer_scan_f64, true, 0.7},
};

/* One row's data. Both sides read and write the same memory when they are timed. */
typedef struct trial {
    const row_plan *plan;
    gpucoll_context *ctx;
    gpucoll_bitset *sets[3];
    gpucoll_span in;
    gpucoll_span flags;
    gpucoll_span out;
    peer_work work;
    uint64_t count; /* as a peer_loop returns it */
} trial;

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static bool random_flag(double share) {
    return (double)(random_bits() >> 11) < share * 0x1p53;
}

static gpucoll_span make_array(const trial *self, gpucoll_type type, uint64_t count) {
    gpucoll_span array;
    check(gpucoll_array_create(self->ctx, type, count, &array));
    return array;
}

static gpucoll_bitset *make_set(const trial *self, uint64_t bits, double share) {
    gpucoll_bitset *set = NULL;
    const gpucoll_span bytes = make_array(self, GPUCOLL_U8, bits / 8);
    uint64_t *words = bytes.data;
    if (share == 0.5) {
        for (uint64_t i = 0; i < bits / 64; i++) {
            words[i] = random_bits();
        }
    } else {
        for (uint64_t i = 0; i < (uint64_t)(share * (double)bits); i++) {
            words[random_bits() % bits / 64] |= (uint64_t)1 << random_bits() % 64;
        }
    }
    check(gpucoll_bitset_create(self->ctx, bits, &set));
    check(gpucoll_bitset_import(set, bytes, 0));
    gpucoll_array_destroy(bytes);
    return set;
}

/* Floats are steps of a random walk, whose sums are exact in any order. */
static gpucoll_span make_values(const trial *self, gpucoll_type type, uint64_t n) {
    const gpucoll_span values = make_array(self, type, n);
    for (uint64_t i = 0; i < n; i++) {
        const uint64_t bits = random_bits();
        const int step = (int)(bits >> 63) * 2 - 1;
        switch (type) {
        case GPUCOLL_F32: ((float *)values.data)[i] = (float)step; break;
        case GPUCOLL_F64: ((double *)values.data)[i] = step; break;
        case GPUCOLL_U64: ((uint64_t *)values.data)[i] = bits; break;
        default: ((uint32_t *)values.data)[i] = (uint32_t)bits; break;
        }
    }
    return values;
}

static void prepare(trial *self) {
    const row_plan *plan = self->plan;
    const uint64_t n = (uint64_t)1 << plan->log_size;
    if (plan->kind == SCAN || plan->kind == SELECT) {
        self->in = make_values(self, plan->type, n);
        self->flags = make_array(self, GPUCOLL_U8, plan->kind == SELECT ? n : 0);
        for (uint64_t i = 0; i < self->flags.count; i++) {
            ((uint8_t *)self->flags.data)[i] = random_flag(plan->share);
        }
        self->out = make_array(self, plan->type, n);
        self->work = (peer_work){self->in.data, self->flags.data, self->out.data, n};
        return;
    }
    self->sets[0] = make_set(self, n, plan->share);
    self->work = (peer_work){.a = gpucoll_bitset_bytes(self->sets[0]).data, .n = n / 64};
    if (plan->kind == COMBINE) {
        self->sets[1] = make_set(self, n, plan->share);
        self->sets[2] = make_set(self, n, 0);
        self->work.b = gpucoll_bitset_bytes(self->sets[1]).data;
        self->work.out = gpucoll_bitset_bytes(self->sets[2]).data;
    } else if (plan->kind == TO_INDICES) {
        self->out = make_array(self, plan->type, peer_count(self->work));
        self->work.out = self->out.data;
    }
}

static void run_ours(trial *self) {
    gpucoll_bitset *const *sets = self->sets;
    self->count = self->work.n;
    switch (self->plan->kind) {
    case COUNT: check(gpucoll_bitset_count(sets[0], &self->count)); break;
    case COMBINE:
        check(gpucoll_bitset_combine(sets[2], sets[0], GPUCOLL_OP_AND, sets[1], NULL));
        break;
    case TO_INDICES: check(gpucoll_bitset_to_indices(sets[0], self->out, &self->count)); break;
    case SCAN:
        check(gpucoll_scan(self->ctx, self->in, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                           self->out, GPUCOLL_NONE));
        break;
    case SELECT:
        check(gpucoll_select(self->ctx, self->in, self->flags, self->out, &self->count));
        break;
    }
}

static void run_peer(trial *self) {
    peer_work work = self->work;
    if (self->plan->beside_memcpy) {
        work.n *= gpucoll_type_size(self->plan->type);
    }
    (self->plan->beside_memcpy ? peer_memcpy : self->plan->loop)(work);
}

static uint64_t bytes_written(const trial *self) {
    return self->work.out ? self->count * gpucoll_type_size(self->plan->type) : 0;
}

static uint64_t bytes_read(const trial *self) {
    const uint64_t size = self->sets[0] ? sizeof(uint64_t) : gpucoll_type_size(self->in.type);
    return self->work.n * size * (self->sets[1] ? 2 : 1) + self->flags.count;
}

static bool agrees(trial *self) {
    const uint64_t room = self->out.count > self->work.n ? self->out.count : self->work.n;
    const gpucoll_span expected = make_array(self, self->plan->type, self->work.out ? room : 0);
    peer_work work = self->work;
    work.out = expected.data;
    run_ours(self);
    const bool same =
        self->plan->loop(work) == self->count &&
        (!self->work.out || memcmp(self->work.out, expected.data, bytes_written(self)) == 0);
    gpucoll_array_destroy(expected);
    return same;
}

static double microseconds(void (*run)(trial *), trial *self, int repeats) {
    const double start = omp_get_wtime();
    for (int i = 0; i < repeats; i++) {
        run(self);
    }
    return (omp_get_wtime() - start) * 1e6 / repeats;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Medians of samples that alternate, so that both sides meet the same disturbances. A sample is
 * long, because AVX-512 can leave the clock lowered for a few milliseconds. OpenMP's threads spin
 * after the peer's memcpy, so our sample waits until they leave the cores. */
static void time_both(trial *self, bench_row *row) {
    enum { SAMPLES = 11, SAMPLE_US = 20000, OPENMP_SPIN_US = 100000 };
    double ours[SAMPLES];
    double peers[SAMPLES];
    const int repeats = 1 + (int)(SAMPLE_US / (1 + microseconds(run_ours, self, 1)));
    for (int i = 0; i < SAMPLES; i++) {
        if (self->plan->beside_memcpy) {
            usleep(OPENMP_SPIN_US);
        }
        ours[i] = microseconds(run_ours, self, repeats);
        peers[i] = microseconds(run_peer, self, repeats);
    }
    qsort(ours, SAMPLES, sizeof *ours, ascending);
    qsort(peers, SAMPLES, sizeof *peers, ascending);
    row->us = ours[SAMPLES / 2];
    row->peer_us = peers[SAMPLES / 2];
}

static void run_row(bench_report *report, gpucoll_context *ctx, const row_plan *plan, int threads) {
    char name[64];
    snprintf(name, sizeof name, "%s, %s", plan->name, threads == 1 ? "1 thread" : "all threads");
    if (!bench_wants(report, name)) {
        return;
    }
    trial self = {.plan = plan, .ctx = ctx};
    omp_set_num_threads(threads);
    prepare(&self);
    (void)gpucoll_context_scratch_peak(ctx);
    if (agrees(&self)) {
        bench_row row = {.name = name,
                         .peer = plan->beside_memcpy ? "memcpy" : "native loop",
                         .bytes = (double)(bytes_read(&self) + bytes_written(&self)),
                         .floor = threads == 1 || plan->beside_memcpy ? plan->floor : 0,
                         .scratch = (double)gpucoll_context_scratch_peak(ctx),
                         .scratch_limit = 0.02 * (double)bytes_read(&self) + (1 << 20)};
        time_both(&self, &row);
        row.copy_us = plan->beside_memcpy ? row.peer_us : 0;
        bench_print(report, gpucoll_context_name(ctx), &row);
    } else {
        bench_wrong(report, name);
    }
    for (int i = 0; i < 3; i++) {
        gpucoll_bitset_destroy(self.sets[i]);
    }
    gpucoll_array_destroy(self.in);
    gpucoll_array_destroy(self.flags);
    gpucoll_array_destroy(self.out);
}

int main(int argc, char **argv) {
    const int all = omp_get_max_threads();
    gpucoll_context *ctx = NULL;
    check(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &ctx));
    bench_report report = bench_open(argc, argv, gpucoll_context_name(ctx));
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++) {
        run_row(&report, ctx, &plans[i], 1);
        if (all > 1) {
            run_row(&report, ctx, &plans[i], all);
        }
    }
    gpucoll_context_destroy(ctx);
    return bench_close(&report);
}
