/* A radix sort from the lowest digit up, over only the bits in which the keys differ. In a pass,
 * each thread counts the digits of its share and then moves it. */
#include "ops/jobs/sort.h"
#include "family.h"
#include "ops/search.h"
#include "search.h"

enum { SHORT_DIGIT = 8, LONG_DIGIT = 11, LONG_FROM = 1 << 12, KEY_COST = 16 };

/* Keys and what moves with them. `values` is NULL where that is their places, or nothing. */
typedef struct pairs {
    gc_array keys;
    void *values;
} pairs;

typedef struct survey {
    uint64_t any; /* the bits that any kept key has */
    uint64_t all;
    uint64_t kept;
} survey;

typedef struct sorting {
    pairs from;
    pairs to;
    uint64_t n;
    uint64_t most;       /* larger keys are dropped */
    bool keeps_any;      /* false for a limit of 0, which `most` cannot express */
    uint32_t value_size; /* 0 for none */
    uint64_t sign;       /* the bit that is flipped to order the keys */
    uint32_t shift;
    uint64_t digits;
    int parts;
    survey *found;
    uint64_t *places; /* for each part, `digits` of them */
} sorting;

static gc_fault survey_keys(const void *shared, int part) {
    const sorting self = *(const sorting *)shared;
    const uint64_t end = gc_cpu_share(self.n, self.parts, part + 1);
    survey found = {0, UINT64_MAX, 0};
    gc_fault fault = 0;
    for (uint64_t i = gc_cpu_share(self.n, self.parts, part); i < end; i++) {
        const uint64_t key = gc_index(&self.from.keys, i);
        if (self.keeps_any && key <= self.most) {
            found = (survey){found.any | key, found.all & key, found.kept + 1};
        } else {
            fault |= gc_miss(self.from.keys.type, key);
        }
    }
    __atomic_fetch_or(&self.found->any, found.any, __ATOMIC_RELAXED);
    __atomic_fetch_and(&self.found->all, found.all, __ATOMIC_RELAXED);
    gpucoll_detail_add64(&self.found->kept, found.kept);
    return fault;
}

static gc_fault count_digits(const void *shared, int part) {
    const sorting self = *(const sorting *)shared;
    const uint64_t end = gc_cpu_share(self.n, self.parts, part + 1);
    uint64_t *counts = self.places + part * self.digits;
    memset(counts, 0, self.digits * sizeof *counts);
    for (uint64_t i = gc_cpu_share(self.n, self.parts, part); i < end; i++) {
        const uint64_t key = gc_index(&self.from.keys, i);
        counts[(key ^ self.sign) >> self.shift & (self.digits - 1)] += key <= self.most;
    }
    return 0;
}

GC_INLINE void move_sized(sorting self, int part, uint32_t key_size, uint32_t value_size) {
    const uint64_t end = gc_cpu_share(self.n, self.parts, part + 1);
    uint64_t *places = self.places + part * self.digits;
    for (uint64_t i = gc_cpu_share(self.n, self.parts, part); i < end; i++) {
        const uint64_t key = gc_index(&self.from.keys, i);
        if (key > self.most) {
            continue;
        }
        const uint64_t place = places[(key ^ self.sign) >> self.shift & (self.digits - 1)]++;
        /* The hardware cannot follow this many streams. */
        __builtin_prefetch((char *)self.to.keys.data + place * key_size + 64, 1);
        gc_store_bits(self.to.keys.data, key_size, place, key);
        if (value_size) {
            __builtin_prefetch((char *)self.to.values + place * value_size + 64, 1);
            gc_store_bits(self.to.values, value_size, place,
                          self.from.values ? gc_load_bits(self.from.values, value_size, i) : i);
        }
    }
}

static gc_fault move_pairs(const void *shared, int part) {
    const sorting *self = shared;
    const bool wide = self->to.keys.type == GPUCOLL_U64;
    switch (self->value_size) {
    case 0: wide ? move_sized(*self, part, 8, 0) : move_sized(*self, part, 4, 0); break;
    case 4: wide ? move_sized(*self, part, 8, 4) : move_sized(*self, part, 4, 4); break;
    default: wide ? move_sized(*self, part, 8, 8) : move_sized(*self, part, 4, 8); break;
    }
    return 0;
}

static void run_pass(gc_task *task, const sorting *self) {
    gc_cpu_team(task, self->parts, count_digits, self);
    uint64_t place = 0;
    for (uint64_t digit = 0; digit < self->digits; digit++) {
        for (int part = 0; part < self->parts; part++) {
            uint64_t *entry = &self->places[part * self->digits + digit];
            const uint64_t count = *entry;
            *entry = place;
            place += count;
        }
    }
    gc_cpu_team(task, self->parts, move_pairs, self);
}

static gc_array as_unsigned(gc_array keys) {
    return (gc_array){keys.data, keys.count, gc_unsigned(gc_size(keys.type))};
}

/* Sorts `kept` keys that differ in the bits `differing`. */
static bool run_passes(gc_task *task, const gc_sort_job *job, sorting *self, uint64_t kept,
                       uint64_t differing) {
    const uint32_t low = differing ? __builtin_ctzll(differing) : 0;
    const uint32_t bits = differing ? 64 - __builtin_clzll(differing) - low : 1;
    const uint64_t passes =
        gc_div_up(bits, kept / self->parts < LONG_FROM ? SHORT_DIGIT : LONG_DIGIT);
    const uint32_t width = (uint32_t)gc_div_up(bits, passes);
    /* At least a cache line of places, so that threads do not share one. */
    self->digits = (uint64_t)1 << gc_max(width, 3);
    self->places = gc_scratch(task, self->parts * self->digits, sizeof *self->places);
    const bool fits = job->home.type && kept <= job->home.count;
    const gc_array sorted = as_unsigned(job->sorted);
    pairs sides[2] = {{sorted, fits ? job->home.data : job->moved.data}, {sorted, NULL}};
    if (passes > 1) {
        sides[1].keys.data = gc_scratch(task, kept, gc_size(job->sorted.type));
        sides[1].values = self->value_size ? gc_scratch(task, kept, self->value_size) : NULL;
    }
    if (task->status != GPUCOLL_OK) {
        return false;
    }
    for (uint32_t pass = 0; pass < passes; pass++) {
        self->shift = low + pass * width;
        self->to = sides[(passes - 1 - pass) % 2];
        run_pass(task, self);
        self->from = self->to;
        self->n = kept;
    }
    return true;
}

typedef struct key_runs {
    const gc_sort_job *job;
    int parts;
} key_runs;

static gc_fault measure_runs(const void *shared, int part) {
    const key_runs *self = shared;
    const gc_sort_job job = *self->job;
    const uint64_t kept = *job.count;
    const uint64_t end = gc_cpu_share(job.limit, self->parts, part + 1);
    uint64_t key = gc_cpu_share(job.limit, self->parts, part);
    for (uint64_t start = gc_lower_bound(&job.sorted, 0, 0, kept, key); key < end; key++) {
        /* Most runs are short, so gallop to the end. */
        uint64_t reach = 1;
        while (start + reach <= kept && gc_index(&job.sorted, start + reach - 1) == key) {
            reach *= 4;
        }
        const uint64_t next = gc_lower_bound(&job.sorted, 0, start + reach / 4,
                                             gc_min(start + reach - 1, kept), key + 1);
        job.starts[key] = start;
        job.sizes[key] = next - start;
        start = next;
    }
    return 0;
}

static void cpu_sort(gc_task *task, const gc_sort_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    survey found = {0, UINT64_MAX, 0};
    sorting self = {
        .from = {job->bounded ? job->keys : as_unsigned(job->keys), (void *)job->payload},
        .sign = gc_sign_bit(job->sorted.type),
        .n = n,
        .most = job->bounded ? job->limit - 1 : UINT64_MAX,
        .value_size = job->moved.type ? gc_size(job->moved.type) : 0,
        .keeps_any = !job->bounded || job->limit,
        .parts = gc_cpu_threads(n * KEY_COST),
        .found = &found};
    gc_cpu_team(task, self.parts, survey_keys, &self);
    if (found.kept && !run_passes(task, job, &self, found.kept, found.any ^ found.all)) {
        return;
    }
    if (job->bounded) {
        *job->count = found.kept;
    }
    if (job->sizes) {
        const key_runs runs = {job, gc_cpu_threads(job->limit * KEY_COST)};
        gc_cpu_team(task, runs.parts, measure_runs, &runs);
    }
}

const gc_sort_ops gc_cpu_sort_ops = {.sort = cpu_sort, .search = gc_cpu_search};
