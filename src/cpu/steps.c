/* The build names the table in GC_STEPS. */
#include "steps.h"

#include "words.h"

/* A result may lie over its own operand, but never over another round's. */
#define EACH_ROUND _Pragma("omp simd") for (int k = 0; k < n; k++)

static void *spare_of(gc_rounds *m) {
    return m->spare[m->value == m->spare[0]];
}

/* Where a new running value goes: straight to where the next instruction would put it. */
static void *take_result(gc_rounds *m, const gc_instruction *i, size_t size) {
    const gc_instruction *next = i + 1;
    void *result = spare_of(m);
    if (next < m->end && (next->code == GC_CODE_KEEP_U32 || next->code == GC_CODE_KEEP_U64)) {
        result = m->place[next->operand];
    } else if (next < m->end && next->code == (size == 4 ? GC_CODE_STORE_U32 : GC_CODE_STORE_U64) &&
               m->are_all_active && m->arrays[next->port].step == 1) {
        result = m->place[next->port];
    }
    m->value = result;
    return result;
}

/* ---- Arithmetic ---- */

#define OPEN_STEP(type)                                                                            \
    typedef gc_##type T;                                                                           \
    const int n = m->n;                                                                            \
    const T *values = m->value

#define STEP_UNARY(type, expression)                                                               \
    OPEN_STEP(type);                                                                               \
    T x = 0;                                                                                       \
    __typeof__(expression) *results = take_result(m, i, sizeof *results);                          \
    (void)x;                                                                                       \
    EACH_ROUND {                                                                                   \
        const T x = values[k];                                                                     \
        results[k] = (expression);                                                                 \
    }

/* An operand that `is_bad` is replaced by 1 while the expression is worked out. */
#define STEP_CHECKED(type, expression, is_bad)                                                     \
    OPEN_STEP(type);                                                                               \
    const T *operands = (const T *)m->place[i->operand];                                           \
    T *results = take_result(m, i, sizeof(T));                                                     \
    const uint8_t *active = m->active;                                                             \
    T faults = 0;                                                                                  \
    _Pragma("omp simd reduction(+ : faults)") for (int k = 0; k < n; k++) {                        \
        const T x = values[k];                                                                     \
        T y = operands[k];                                                                         \
        const bool bad = (is_bad);                                                                 \
        faults += bad & active[k];                                                                 \
        y = bad ? 1 : y;                                                                           \
        const T result = (expression);                                                             \
        results[k] = bad ? 0 : result;                                                             \
    }                                                                                              \
    m->fault |= faults ? GC_BAD_OPERAND : 0;

#define STEP_BINARY(type, expression)                                                              \
    OPEN_STEP(type);                                                                               \
    const T *operands = (const T *)m->place[i->operand];                                           \
    T *results = take_result(m, i, sizeof(T));                                                     \
    EACH_ROUND {                                                                                   \
        const T x = values[k];                                                                     \
        const T y = operands[k];                                                                   \
        results[k] = (expression);                                                                 \
    }

#define STEP_TEST(type, expression)                                                                \
    OPEN_STEP(type);                                                                               \
    const T *operands = (const T *)m->place[i->operand];                                           \
    uint8_t *active = m->active;                                                                   \
    EACH_ROUND {                                                                                   \
        const T x = values[k];                                                                     \
        const T y = operands[k];                                                                   \
        (void)y;                                                                                   \
        active[k] &= (expression) != 0;                                                            \
    }                                                                                              \
    m->are_all_active = false;

#define STEP_DIVISION(type, expression) STEP_CHECKED(type, expression, !GC_T_IS_FLOAT && y == 0)
#define STEP_SHIFT(type, expression) STEP_CHECKED(type, expression, (y & -(T)(8 * sizeof(T))) != 0)
#define STEP_LONG_UNARY STEP_UNARY
#define STEP_LONG_BINARY STEP_BINARY
#define STEP_MOVE(type, step) step(m, i, sizeof(gc_##type));

/* A simple step is bound by its stores, so two of these in a row share one loop. */
#define PAIRED(X, type)                                                                            \
    X(type, ADD, x + y) X(type, SUB, x - y) X(type, SUB_FROM, y - x) X(type, MUL, (x) * (y))

#define IS_CODE(type, name, expression) || code == GC_CODE_##name##_##type
#define APPLY_CODE(type, name, expression) code == GC_CODE_##name##_##type ? (expression):
#define PAIR_CASE(type, name, expression)                                                          \
    case GC_CODE_##name##_##type:                                                                  \
        pair_##type(m, i, code, GC_CODE_##name##_##type);                                          \
        return true;

#define DEFINE_PAIRS(type)                                                                         \
    GC_INLINE gc_##type apply_##type(int code, gc_##type x, gc_##type y) {                         \
        return PAIRED(APPLY_CODE, type) 0;                                                         \
    }                                                                                              \
    GC_INLINE void pair_##type(gc_rounds *m, const gc_instruction *i, int first, int second) {     \
        OPEN_STEP(type);                                                                           \
        const T *y = (const T *)m->place[i[0].operand];                                            \
        const T *z = (const T *)m->place[i[1].operand];                                            \
        T *results = take_result(m, i + 1, sizeof(T));                                             \
        EACH_ROUND {                                                                               \
            results[k] = apply_##type(second, apply_##type(first, values[k], y[k]), z[k]);         \
        }                                                                                          \
    }                                                                                              \
    GC_INLINE bool runs_pair_##type(gc_rounds *m, const gc_instruction *i, int code) {             \
        if ((false PAIRED(IS_CODE, type)) && i + 1 < m->end) {                                     \
            switch (i[1].code) { PAIRED(PAIR_CASE, type) }                                         \
        }                                                                                          \
        return false;                                                                              \
    }
DEFINE_PAIRS(F32)
DEFINE_PAIRS(F64)

GC_INLINE bool runs_pair(gc_rounds *m, const gc_instruction *i, int code) {
    return runs_pair_F32(m, i, code) || runs_pair_F64(m, i, code);
}

/* ---- Places ---- */

GC_INLINE void load(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    const void *from = m->place[i->operand];
    if (size >= 4) {
        m->value = from;
        return;
    }
    const int n = m->n;
    uint32_t *results = take_result(m, i, sizeof *results);
    EACH_ROUND {
        results[k] = (uint32_t)gc_load_bits(from, size, k);
    }
}

GC_INLINE void keep(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    if (m->value != m->place[i->operand]) {
        memcpy(m->place[i->operand], m->value, (size_t)m->n * size);
    }
}

GC_INLINE void merge(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    const int n = m->n;
    const void *values = m->value;
    const void *others = m->place[i->operand];
    const uint8_t *active = m->active;
    void *results = take_result(m, i, size);
    EACH_ROUND {
        const uint64_t x = gc_load_bits(values, size, k);
        const uint64_t y = gc_load_bits(others, size, k);
        gc_store_bits(results, size, k, active[k] ? x : y);
    }
}

GC_INLINE void count(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    const int n = m->n;
    const uint64_t first = m->first;
    uint64_t *results = take_result(m, i, size);
    EACH_ROUND {
        results[k] = first + k;
    }
}

/* ---- Arrays ---- */

GC_INLINE void gather(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    const gc_spaced array = m->arrays[i->port];
    const int n = m->n;
    const uint64_t *indices = m->value;
    const uint8_t *active = m->active;
    const uint32_t held = (uint32_t)gc_max(size, 4);
    void *results = take_result(m, i, held);
    bool misses = false;
    for (int k = 0; k < n; k++) {
        uint64_t element = 0;
        if (indices[k] < array.count) {
            element = gc_load_bits(array.data, size, indices[k] * array.step);
        } else {
            misses |= active[k];
        }
        gc_store_bits(results, held, k, element);
    }
    m->fault |= misses ? m->arrays[i->port].fault : 0;
}

GC_INLINE void put(gc_rounds *m, void *to, uint64_t step, uint32_t size) {
    const int n = m->n;
    const void *values = m->value;
    const uint8_t *active = m->active;
    const uint32_t held = (uint32_t)gc_max(size, 4);
    if (m->are_all_active) {
        EACH_ROUND {
            gc_store_bits(to, size, k * step, gc_load_bits(values, held, k));
        }
        return;
    }
    EACH_ROUND {
        if (active[k]) {
            gc_store_bits(to, size, k * step, gc_load_bits(values, held, k));
        }
    }
}

GC_INLINE void store(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    const gc_spaced array = m->arrays[i->port];
    if (array.step != 1) {
        put(m, (char *)array.data + m->first * array.step * size, array.step, size);
    }
    const bool is_needed = array.step == 1 || m->program->port[i->port].uses & GC_PORT_REREAD;
    if (is_needed && m->value != m->place[i->port]) {
        put(m, m->place[i->port], 1, size);
    }
}

/* The same lanes for every instruction set, so that floats round alike. */
enum { LANES = 16 };

/* The running values, with `neutral` for the rounds that are not active and up to whole lanes. */
GC_INLINE const void *terms_of(gc_rounds *m, uint32_t size, uint64_t neutral) {
    const int n = m->n;
    if (m->are_all_active && n % LANES == 0) {
        return m->value;
    }
    const void *values = m->value;
    const uint8_t *active = m->active;
    void *terms = m->spare[2];
    EACH_ROUND {
        const uint64_t x = gc_load_bits(values, size, k);
        gc_store_bits(terms, size, k, active[k] ? x : neutral);
    }
    for (int k = n; k % LANES; k++) {
        gc_store_bits(terms, size, k, neutral);
    }
    return terms;
}

#define FOLD_LANES(lanes, count, from, expression)                                                 \
    _Pragma("omp simd") for (int k = 0; k < (count); k++) {                                        \
        const T x = (lanes)[k];                                                                    \
        const T y = (from)[k];                                                                     \
        (lanes)[k] = (expression);                                                                 \
    }

#define TOTAL_CASE(type, name, expression)                                                         \
    case GC_CODE_##name##_##type: {                                                                \
        typedef gc_##type T;                                                                       \
        const T *terms = terms_of(m, sizeof(T), gc_fold_neutral(GC_CODE_##name##_##type));         \
        T lanes[LANES];                                                                            \
        memcpy(lanes, terms, sizeof lanes);                                                        \
        for (int first = LANES; first < m->n; first += LANES) {                                    \
            FOLD_LANES(lanes, LANES, terms + first, expression)                                    \
        }                                                                                          \
        FOLD_LANES(lanes, 8, lanes + 8, expression)                                                \
        FOLD_LANES(lanes, 4, lanes + 4, expression)                                                \
        FOLD_LANES(lanes, 2, lanes + 2, expression)                                                \
        FOLD_LANES(lanes, 1, lanes + 1, expression)                                                \
        *sum = gc_fold_bits(GC_CODE_##name##_##type, *sum, gc_load_bits(lanes, sizeof(T), 0));     \
        break;                                                                                     \
    }
#define TOTAL_CASES(name, spelling, precedence, form, types, expression)                           \
    types(TOTAL_CASE, name, expression)

GC_INLINE void total(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    (void)size;
    uint64_t *sum = &m->totals[i->port];
    switch (m->program->port[i->port].fold) { GC_FOLDS(TOTAL_CASES) }
}

/* Where each round writes in the array, or GC_NO_INDEX. */
GC_INLINE const uint64_t *aim(gc_rounds *m, const gc_instruction *i, gpucoll_type index_type) {
    const gc_spaced array = m->arrays[i->port];
    const gc_array indices = {m->place[i->operand], 0, index_type};
    const int n = m->n;
    const uint8_t *active = m->active;
    const uint64_t no_index = index_type == GPUCOLL_U32 ? UINT32_MAX : GC_NO_INDEX;
    uint64_t *places = m->spare[2];
    uint64_t misses = 0;
#pragma omp simd reduction(| : misses)
    for (int k = 0; k < n; k++) {
        const uint64_t index = gc_index(&indices, k);
        const uint64_t is_active = 0 - (uint64_t)active[k];
        const uint64_t is_outside = 0 - (uint64_t)(index >= array.count);
        misses |= is_active & is_outside & (index ^ no_index);
        places[k] = index | ~is_active | is_outside;
    }
    m->fault |= misses ? m->arrays[i->port].fault : 0;
    return places;
}

GC_INLINE void update_atomically(uint8_t fold, uint32_t size, void *at, uint64_t term) {
    uint64_t seen = gc_peek(size, at);
    while (!gc_replace(size, at, &seen, gc_fold_bits(fold, seen, term))) {
    }
}

/* With no `fold` it stores, and threads that meet leave one whole element. */
GC_INLINE void update(uint32_t size, gc_rounds *m, uint32_t port, const uint64_t *places,
                      uint8_t fold) {
    const gc_spaced array = m->arrays[port];
    const bool is_contended = m->contended >> port & 1;
    const void *values = m->value;
    const int n = m->n;
    for (int k = 0; k < n; k++) {
        if (places[k] == GC_NO_INDEX) {
            continue;
        }
        void *at = (char *)array.data + places[k] * (array.step * size);
        const uint64_t x = gc_load_bits(values, (uint32_t)gc_max(size, 4), k);
        if (fold && is_contended) {
            update_atomically(fold, size, at, x);
        } else {
            gc_store_bits(at, size, 0, fold ? gc_fold_bits(fold, gc_load_bits(at, size, 0), x) : x);
        }
    }
}

#define UPDATE_CASE(type, name)                                                                    \
    case GC_CODE_##name##_##type:                                                                  \
        update(sizeof(gc_##type), m, i->port, places, GC_CODE_##name##_##type);                    \
        break;
#define UPDATE_CASES(name, spelling, precedence, form, types, ...) types(UPDATE_CASE, name)

GC_INLINE void scatter(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    (void)size;
    const gc_port *port = &m->program->port[i->port];
    const uint64_t *places = i->index_type == GPUCOLL_I32   ? aim(m, i, GPUCOLL_I32)
                             : i->index_type == GPUCOLL_U32 ? aim(m, i, GPUCOLL_U32)
                                                            : aim(m, i, GPUCOLL_I64);
    switch (port->fold) {
        GC_FOLDS(UPDATE_CASES)
    default: GC_BY_SIZE(update, gc_size(port->type), m, i->port, places, GC_NO_CODE);
    }
}

/* ---- Masks ---- */

GC_INLINE void inside(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    (void)size;
    const uint64_t *indices = m->value;
    const uint64_t *limits = (const uint64_t *)m->place[i->operand];
    uint8_t misses = 0;
    for (int k = 0; k < m->n; k++) {
        misses |= m->active[k] & (indices[k] >= limits[k]);
        m->active[k] &= indices[k] < limits[k];
    }
    m->are_all_active = false;
    m->fault |= misses ? m->arrays[i->port].fault : 0;
}

#define MASK_STEP(name, statement)                                                                 \
    GC_INLINE void name(gc_rounds *m, const gc_instruction *i, uint32_t size) {                    \
        (void)size;                                                                                \
        const int n = GC_BLOCK_ROUNDS;                                                             \
        uint8_t *mask = m->masks + (size_t)i->operand * GC_BLOCK_ROUNDS;                           \
        uint8_t *active = m->active;                                                               \
        EACH_ROUND {                                                                               \
            statement;                                                                             \
        }                                                                                          \
        m->are_all_active = i->code == GC_CODE_RESTORE_U32 && i->operand == 0;                     \
    }

MASK_STEP(save, mask[k] = active[k])
MASK_STEP(restore, active[k] = mask[k])
MASK_STEP(invert, active[k] = mask[k] & ~active[k])
MASK_STEP(join, active[k] |= mask[k])

/* A column is read only when an instruction names it. */
GC_INLINE void fetch(gc_rounds *m, const gc_instruction *i, uint32_t size) {
    (void)m, (void)i, (void)size;
}

/* ---- The table ---- */

#define DEFINE_STEP(type, name, form, expression)                                                  \
    static const gc_instruction *step_##name##_##type(gc_rounds *m, const gc_instruction *i) {     \
        if (runs_pair(m, i, GC_CODE_##name##_##type)) {                                            \
            return i + 2;                                                                          \
        }                                                                                          \
        STEP_##form(type, expression) return i + 1;                                                \
    }
#define DEFINE_STEPS(name, spelling, precedence, form, types, expression)                          \
    types(DEFINE_STEP, name, form, expression)
GC_INSTRUCTIONS(DEFINE_STEPS)

#define ENTRY(type, name) [GC_CODE_##name##_##type] = step_##name##_##type,
#define ENTRIES(name, spelling, precedence, form, types, ...) types(ENTRY, name)
gc_machine_step *const GC_STEPS[GC_CODE_COUNT] = {GC_INSTRUCTIONS(ENTRIES)};
