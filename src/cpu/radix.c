/* A radix sort from the lowest digit up, over only the bits in which the keys differ. In a pass,
 * each thread counts the digits of its share and then moves it. */
#include "radix.h"

#include "family.h"

enum { SHORT_DIGIT = 8, LONG_DIGIT = 11, LONG_FROM = 1 << 12, KEY_COST = 16 };

/* Keys and what moves with them. `values` is NULL where that is their places, or nothing. */
typedef struct pairs {
    void *keys;
    uint32_t key_size;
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
    gpucoll_type type; /* of the keys that were given */
    uint64_t origin;   /* the place of the first */
    uint64_t n;
    uint64_t most;       /* larger keys are dropped */
    bool keeps_any;      /* false for a limit of 0, which `most` cannot express */
    uint32_t value_size; /* 0 for none */
    gc_key_rule rule;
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
        const uint64_t key = gc_load_bits(self.from.keys, self.from.key_size, i);
        if (self.keeps_any && key <= self.most) {
            const uint64_t ordered = gc_key(self.rule, key);
            found = (survey){found.any | ordered, found.all & ordered, found.kept + 1};
        } else {
            fault |= gc_miss(self.type, gc_wrap(self.type, key));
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
        const uint64_t key = gc_load_bits(self.from.keys, self.from.key_size, i);
        counts[gc_key(self.rule, key) >> self.shift & (self.digits - 1)] += key <= self.most;
    }
    return 0;
}

GC_INLINE void move_sized(sorting self, int part, uint32_t key_size, uint32_t value_size) {
    const uint64_t end = gc_cpu_share(self.n, self.parts, part + 1);
    uint64_t *places = self.places + part * self.digits;
    for (uint64_t i = gc_cpu_share(self.n, self.parts, part); i < end; i++) {
        const uint64_t key = gc_load_bits(self.from.keys, self.from.key_size, i);
        if (key > self.most) {
            continue;
        }
        const uint64_t place = places[gc_key(self.rule, key) >> self.shift & (self.digits - 1)]++;
        /* The hardware cannot follow this many streams. */
        __builtin_prefetch((char *)self.to.keys + place * key_size + 64, 1);
        gc_store_bits(self.to.keys, key_size, place, key);
        if (value_size) {
            __builtin_prefetch((char *)self.to.values + place * value_size + 64, 1);
            gc_store_bits(self.to.values, value_size, place,
                          self.from.values ? gc_load_bits(self.from.values, value_size, i)
                                           : self.origin + i);
        }
    }
}

static gc_fault move_pairs(const void *shared, int part) {
    const sorting *self = shared;
    const bool wide = self->to.key_size == 8;
    if (self->to.key_size < 4) {
        move_sized(*self, part, self->to.key_size, self->value_size);
        return 0;
    }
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

static void *from_place(void *data, uint32_t size, uint64_t place) {
    return data ? (char *)data + place * size : NULL;
}

static bool reserve(gc_task *task, const gc_sort_job *job, uint64_t spare_keys, uint64_t places,
                    gc_radix_room *room) {
    room->places = gc_scratch(task, places, sizeof *room->places);
    if (spare_keys) {
        room->keys = gc_scratch(task, spare_keys, gc_size(job->sorted.type));
        room->values =
            job->moved.type ? gc_scratch(task, spare_keys, gc_size(job->moved.type)) : NULL;
    }
    return task->status == GPUCOLL_OK;
}

bool gc_cpu_radix_room(gc_task *task, const gc_sort_job *job, uint64_t n, gc_radix_room *room) {
    room->parts = gc_cpu_threads(n * KEY_COST);
    return reserve(task, job, n, (uint64_t)room->parts << LONG_DIGIT, room);
}

/* Sorts `kept` keys that differ in the bits `differing`. */
static void run_passes(gc_task *task, const gc_sort_job *job, sorting *self, uint64_t kept,
                       uint64_t differing, gc_radix_room room) {
    const uint32_t low = differing ? __builtin_ctzll(differing) : 0;
    const uint32_t bits = differing ? 64 - __builtin_clzll(differing) - low : 1;
    const uint64_t passes =
        gc_div_up(bits, kept / self->parts < LONG_FROM ? SHORT_DIGIT : LONG_DIGIT);
    const uint32_t width = (uint32_t)gc_div_up(bits, passes);
    /* At least a cache line of places, so that threads do not share one. */
    self->digits = (uint64_t)1 << gc_max(width, 3);
    if (!room.places &&
        !reserve(task, job, passes > 1 ? kept : 0, self->parts * self->digits, &room)) {
        return;
    }
    const bool fits = job->home.type && kept <= job->home.count;
    const uint32_t size = gc_size(job->sorted.type);
    const pairs sides[2] = {
        {from_place(job->sorted.data, size, self->origin), size,
         from_place(fits ? job->home.data : job->moved.data, self->value_size, self->origin)},
        {room.keys, size, room.values}};
    self->places = room.places;
    for (uint32_t pass = 0; pass < passes; pass++) {
        self->shift = low + pass * width;
        self->to = sides[(passes - 1 - pass) % 2];
        run_pass(task, self);
        self->from = self->to;
        self->n = kept;
    }
}

uint64_t gc_cpu_radix_sort(gc_task *task, const gc_sort_job *job, gc_range range,
                           gc_radix_room room) {
    const uint64_t n = range.end - range.begin;
    const uint32_t size = gc_size(job->keys.type);
    const int threads = gc_cpu_threads(n * KEY_COST);
    survey found = {0, UINT64_MAX, 0};
    sorting self = {
        .from = {from_place(job->keys.data, size, range.begin), size, (void *)job->payload},
        .type = job->keys.type,
        .rule = gc_ordered_rule(job->sorted.type, job->descending),
        .origin = range.begin,
        .n = n,
        .most =
            job->bounded ? gc_min(job->limit - 1, gc_largest_number(job->keys.type)) : UINT64_MAX,
        .value_size = gc_size(job->moved.type),
        .keeps_any = !job->bounded || job->limit,
        .parts = room.places && room.parts < threads ? room.parts : threads,
        .found = &found};
    gc_cpu_team(task, self.parts, survey_keys, &self);
    if (found.kept) {
        run_passes(task, job, &self, found.kept, found.any ^ found.all, room);
    }
    return found.kept;
}
