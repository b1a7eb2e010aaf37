/* The loops of scans. */
#ifndef GC_CPU_LOOPS_SWEEP_H
#define GC_CPU_LOOPS_SWEEP_H

#include "products.h"

#define ORDERED(T, compare) blend((vector)((T)x compare(T) y) | (vector)((T)x != (T)x), x, y)

#define ARITHMETIC(T)                                                                              \
    (op == GPUCOLL_OP_ADD   ? (vector)GC_ADD((T)x, (T)y)                                           \
     : op == GPUCOLL_OP_MUL ? (vector)GC_MUL((T)x, (T)y)                                           \
     : op == GPUCOLL_OP_MIN ? ORDERED(T, <=)                                                       \
                            : ORDERED(T, >=))

static inline vector apply(gpucoll_op op, gpucoll_type type, vector x, vector y) {
    if (gc_op_is(op, GC_OP_INTEGERS)) {
        return op == GPUCOLL_OP_AND ? x & y : op == GPUCOLL_OP_OR ? x | y : x ^ y;
    }
    switch (type) {
    case GPUCOLL_U32: return ARITHMETIC(vector);
    case GPUCOLL_I32: return ARITHMETIC(vector_i32);
    case GPUCOLL_U64: return ARITHMETIC(vector_u64);
    case GPUCOLL_I64: return ARITHMETIC(vector_i64);
    case GPUCOLL_F32: return ARITHMETIC(vector_f32);
    default: return ARITHMETIC(vector_f64);
    }
}

/* base op x, as a result. Which NaN a sum or product of two gives is up to the compiler, so all
 * become the same one. */
static inline vector result_of(gpucoll_op op, gpucoll_type type, vector base, vector x) {
    const vector y = apply(op, type, base, x);
    if (!gc_is_float(type) || (op != GPUCOLL_OP_ADD && op != GPUCOLL_OP_MUL)) {
        return y;
    }
    /* NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself. */
    return type == GPUCOLL_F32
               ? blend((vector)((vector_f32)y != (vector_f32)y), splat(4, 0x7FC00000), y)
               : blend((vector)((vector_f64)y != (vector_f64)y), splat(8, 0x7FF8ULL << 48), y);
    /* NOLINTEND(misc-redundant-expression) */
}

/* In the next three, an element has `wide` lanes. */

static inline vector last_everywhere(uint32_t wide, vector x) {
#define LAST(i) (LANES - wide + ((i) & (wide - 1)))
    return shuffle(x, x, (vector){EACH_LANE(LAST)});
}

/* The last element of `before`, and then all but the last of `x`. */
static inline vector shift_in(uint32_t wide, vector before, vector x) {
#define SHIFTED(i) (LANES - wide + (i))
    return shuffle(before, x, (vector){EACH_LANE(SHIFTED)});
}

/* In each pair of groups of `half` lanes, the second gets the last element of the first, and the
 * first gets `neutral`. */
static inline vector hand_on(uint32_t wide, uint32_t half, vector x, vector neutral) {
#define GIVER(i) (((i) & -2 * half) + half - wide + ((i) & (wide - 1)))
#define TAKES(i) (half & (i) ? UINT32_MAX : 0)
#define HANDED(i) (TAKES(i) ? GIVER(i) : LANES + (i))
    /* AVX2 has no shuffle of two vectors. */
    return VECTOR == 32 ? blend((vector){EACH_LANE(TAKES)},
                                shuffle(x, x, (vector){EACH_LANE(GIVER)}), neutral)
                        : shuffle(x, neutral, (vector){EACH_LANE(HANDED)});
}

static inline vector scan_step(gpucoll_op op, gpucoll_type type, uint32_t half, vector x) {
    const uint32_t size = gc_size(type);
    if (half < size / 4 || half >= LANES) {
        return x;
    }
    return apply(op, type, hand_on(size / 4, half, x, splat(size, gc_neutral(op, type))), x);
}

/* Sklansky's network only ever joins neighbours, in a tree that is the same however a line is cut
 * into vectors. The steps are written out so that their shuffles are constants. */
static inline vector scan_vector(gpucoll_op op, gpucoll_type type, vector x) {
    x = scan_step(op, type, 1, x);
    x = scan_step(op, type, 2, x);
    x = scan_step(op, type, 4, x);
    return scan_step(op, type, 8, x);
}

static inline void scan_line(gpucoll_op op, gpucoll_type type, const char *in, vector *x) {
    const uint32_t wide = gc_size(type) / 4;
#pragma GCC unroll 4
    for (size_t v = 0; v < LINE_VECTORS; v++) {
        x[v] = scan_vector(op, type, load(in + v * VECTOR));
        if (v % 2) {
            x[v] = apply(op, type, last_everywhere(wide, x[v - 1]), x[v]);
        }
    }
#pragma GCC unroll 2
    for (size_t v = 2; v < LINE_VECTORS; v++) {
        x[v] = apply(op, type, last_everywhere(wide, x[1]), x[v]);
    }
}

/* The totals that scan_line gives, of as many lines as a vector has elements. Joining neighbours
 * across two vectors takes less than half its shuffles. */
static inline vector line_totals(gpucoll_op op, gpucoll_type type, const char *in) {
#define LEFT(i) (2 * (i) - ((i) & (wide - 1)))
    const uint32_t wide = gc_size(type) / 4;
    const vector left = {EACH_LANE(LEFT)};
    const size_t count = LINE / gc_size(type);
    vector x[LINE / 4];
#pragma GCC unroll 16
    for (size_t v = 0; v < count; v++) {
        x[v] = load(in + v * VECTOR);
    }
    /* A queue that goes round: each join takes two vectors from the front, and puts one behind. */
#pragma GCC unroll 16
    for (size_t v = 0; v + 1 < count; v++) {
        const vector a = x[2 * v % count];
        const vector b = x[(2 * v + 1) % count];
        x[v] = apply(op, type, shuffle(a, b, left), shuffle(a, b, left + wide));
    }
    return x[count - 2];
}

/* A segment in progress, with each number in every element. Integers need only `local`. */
typedef struct progress {
    vector base;
    vector local;
    vector latest;
} progress;

static inline progress resume(gpucoll_op op, gpucoll_type type, uint64_t base, uint64_t local,
                              uint64_t latest) {
    const uint32_t size = gc_size(type);
    if (gc_is_float(type)) {
        return (progress){splat(size, base), splat(size, local), splat(size, latest)};
    }
    const vector sum = apply(op, type, splat(size, base), splat(size, local));
    return (progress){splat(size, gc_neutral(op, type)), sum, sum};
}

static inline vector shown(gpucoll_op op, gpucoll_type type, const progress *segment,
                           vector local) {
    return gc_is_float(type) ? result_of(op, type, segment->base, local) : local;
}

/* The next four take bytes [at, end) of a sweep. */

static inline void sum_lines(gpucoll_op op, gpucoll_type type, const gc_sweep *job,
                             progress *segment, uint64_t at, uint64_t end) {
    const uint32_t wide = gc_size(type) / 4;
    vector lanes = splat(gc_size(type), gc_neutral(op, type));
    const size_t batch = VECTOR / gc_size(type);
    for (; gc_is_float(type) && at + batch * LINE <= end; at += batch * LINE) {
        const vector totals = line_totals(op, type, (const char *)job->in + at);
#pragma GCC unroll 16
        for (size_t k = 0; k < batch; k++) {
            const uint64_t total = wide == 1 ? totals[k] : ((vector_u64)totals)[k];
            prefetch((const char *)job->upcoming + at + k * LINE);
            segment->local = apply(op, type, segment->local, splat(gc_size(type), total));
        }
    }
    for (; at < end; at += LINE) {
        const char *in = (const char *)job->in + at;
        prefetch((const char *)job->upcoming + at);
        if (gc_is_float(type)) {
            vector x[LINE_VECTORS];
            scan_line(op, type, in, x);
            segment->local =
                apply(op, type, segment->local, last_everywhere(wide, x[LINE_VECTORS - 1]));
        } else {
            for (int k = 0; k < LINE_VECTORS; k++) {
                lanes = apply(op, type, lanes, load(in + (size_t)k * VECTOR));
            }
        }
    }
    if (!gc_is_float(type)) {
        const vector sum = last_everywhere(wide, scan_vector(op, type, lanes));
        segment->local = apply(op, type, segment->local, sum);
    }
}

static inline void scan_lines(gpucoll_op op, gpucoll_type type, const gc_sweep *job,
                              progress *segment, uint64_t at, uint64_t end, bool exclusive,
                              bool streams) {
    const uint32_t wide = gc_size(type) / 4;
    vector before = segment->latest;
    for (; at < end; at += LINE) {
        vector x[LINE_VECTORS];
        prefetch((const char *)job->upcoming + at);
        scan_line(op, type, (const char *)job->in + at, x);
#pragma GCC unroll 4
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            const vector inclusive =
                shown(op, type, segment, apply(op, type, segment->local, x[v]));
            const vector result = exclusive ? shift_in(wide, before, inclusive) : inclusive;
            char *out = (char *)job->out + at + v * VECTOR;
            streams ? stream(out, result) : store(out, result);
            before = inclusive;
        }
        segment->local =
            apply(op, type, segment->local, last_everywhere(wide, x[LINE_VECTORS - 1]));
    }
}

/* Sums are the common case, and so fast that a test of a flag in their loop would show. */
static inline void scan_lines_as_asked(gpucoll_op op, gpucoll_type type, const gc_sweep *job,
                                       progress *segment, uint64_t at, uint64_t end) {
    if (op != GPUCOLL_OP_ADD || job->stream) {
        scan_lines(op, type, job, segment, at, end, job->exclusive, job->stream);
    } else if (job->exclusive) {
        scan_lines(op, type, job, segment, at, end, true, false);
    } else {
        scan_lines(op, type, job, segment, at, end, false, false);
    }
}

/* Negative for the moderate numbers: those that lie so near 1 that the ratio of any two is in
 * range. Their exponents are in the middle half of all, where the two highest bits differ. */
static inline vector moderation(vector x) {
    return x << 1 ^ x << 2;
}

static inline void multiply_each(gpucoll_type type, const gc_sweep *job, progress *segment,
                                 uint64_t at, uint64_t end) {
    const uint32_t size = gc_size(type);
    uint64_t latest = first_element(size, segment->latest);
    for (; at < end; at += size) {
        const uint64_t before = latest;
        latest = gc_apply(GPUCOLL_OP_MUL, type, latest,
                          gc_load_bits((const char *)job->in + at, size, 0));
        if (job->out) {
            gc_store_bits((char *)job->out + at, size, 0,
                          settled(GPUCOLL_OP_MUL, type, job->exclusive ? before : latest));
        }
    }
    segment->latest = splat(size, settled(GPUCOLL_OP_MUL, type, latest));
    segment->local = ~(vector){0};
}

/* A line is multiplied as a tree if that loses nothing, and otherwise one by one. */
static inline void multiply_segment(gpucoll_type type, const gc_sweep *job, progress *segment,
                                    uint64_t at, uint64_t end) {
    const gpucoll_op op = GPUCOLL_OP_MUL;
    const uint32_t wide = gc_size(type) / 4;
    vector locals = ~(vector){0};
    for (; at + LINE <= end; at += LINE) {
        vector x[LINE_VECTORS];
        prefetch((const char *)job->upcoming + at);
        scan_line(op, type, (const char *)job->in + at, x);
        vector line = moderation(x[0]);
        for (size_t v = 1; v < LINE_VECTORS; v++) {
            line &= moderation(x[v]);
        }
        if (__builtin_expect(!are_all_negative(gc_size(type), line), 0)) {
            multiply_each(type, job, segment, at, at + LINE);
            continue;
        }
        vector before = segment->latest;
#pragma GCC unroll 4
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            const vector inclusive = apply(op, type, segment->latest, x[v]);
            const vector result = job->exclusive ? shift_in(wide, before, inclusive) : inclusive;
            if (job->out) {
                char *out = (char *)job->out + at + v * VECTOR;
                job->stream ? stream(out, result) : store(out, result);
            }
            before = inclusive;
        }
        const vector total = last_everywhere(wide, x[LINE_VECTORS - 1]);
        segment->latest = apply(op, type, segment->latest, total);
        segment->local = apply(op, type, segment->local, total);
        locals &= moderation(segment->local);
    }
    if (!are_all_negative(gc_size(type), locals)) {
        segment->local = ~(vector){0};
    }
    if (at < end) {
        multiply_each(type, job, segment, at, end);
    }
}

static inline void sweep_segment(gpucoll_op op, gpucoll_type type, const gc_sweep *job,
                                 progress *segment, uint64_t at, uint64_t end) {
    const uint32_t size = gc_size(type);
    const uint64_t rest = end - (end - at) % LINE;
    if (at < rest) {
        job->out ? scan_lines_as_asked(op, type, job, segment, at, rest)
                 : sum_lines(op, type, job, segment, at, rest);
        segment->latest = shown(op, type, segment, segment->local);
    }
    for (at = rest; at < end; at += size) {
        const vector x = splat(size, gc_load_bits((const char *)job->in + at, size, 0));
        const vector before = segment->latest;
        segment->local = apply(op, type, segment->local, x);
        segment->latest = shown(op, type, segment, segment->local);
        if (job->out) {
            gc_store_bits((char *)job->out + at, size, 0,
                          first_element(size, job->exclusive ? before : segment->latest));
        }
    }
}

static inline void sweep(gpucoll_op op, gpucoll_type type, gc_sweep *shared) {
    const gc_sweep job = *shared;
    const uint32_t size = gc_size(type);
    const progress fresh = resume(op, type, job.start, gc_neutral(op, type), job.opening);
    progress segment = resume(op, type, job.base, job.local, job.latest);
    uint64_t at = 0;
    for (uint32_t r = 0; r <= job.closed; r++) {
        const uint64_t end = (r < job.closed ? job.ends[r] : job.n) * size;
        gc_is_float_product(op, type) ? multiply_segment(type, &job, &segment, at, end)
                                      : sweep_segment(op, type, &job, &segment, at, end);
        at = end;
        if (r < job.closed) {
            if (job.totals) {
                gc_store_bits(job.totals, size, r, first_element(size, segment.latest));
            }
            segment = fresh;
        }
    }
    if (job.stream) {
        end_stream();
    }
    shared->base = first_element(size, segment.base);
    shared->local = first_element(size, segment.local);
    shared->latest = first_element(size, segment.latest);
}

static inline uint64_t fold(gpucoll_op op, gpucoll_type type, uint64_t left, uint64_t right) {
    const uint32_t size = gc_size(type);
    return first_element(size, result_of(op, type, splat(size, left), splat(size, right)));
}

#endif
