/* The table of loops for each scan operator and type. */
#ifndef GC_CPU_LOOPS_OPERATORS_H
#define GC_CPU_LOOPS_OPERATORS_H

#include "rows.h"
#include "strips.h"
#include "sweep.h"

/* Only MIN and MAX tell signed integers from unsigned ones. */
#define EXTREMES(X, type) X(MIN, type) X(MAX, type)
#define NUMERIC(X, type) X(ADD, type) X(MUL, type) EXTREMES(X, type)
#define INTEGRAL(X, type) NUMERIC(X, type) X(AND, type) X(OR, type) X(XOR, type)
#define EACH_OPERATOR(X)                                                                           \
    INTEGRAL(X, U32)                                                                               \
    INTEGRAL(X, U64) EXTREMES(X, I32) EXTREMES(X, I64) NUMERIC(X, F32) NUMERIC(X, F64)

#define DEFINE_OPERATOR(op, type)                                                                  \
    SPECIALIZED void sweep_##op##_##type(gc_sweep *job) {                                          \
        sweep(GPUCOLL_OP_##op, GPUCOLL_##type, job);                                               \
    }                                                                                              \
    SPECIALIZED uint64_t fold_##op##_##type(uint64_t left, uint64_t right) {                       \
        return fold(GPUCOLL_OP_##op, GPUCOLL_##type, left, right);                                 \
    }                                                                                              \
    SPECIALIZED gc_fault reduce_terms_##op##_##type(const gc_rows_job *job, gc_range terms,        \
                                                    void *sums, uint64_t target) {                 \
        return reduce_terms(GPUCOLL_OP_##op, GPUCOLL_##type, job, terms, sums, target);            \
    }                                                                                              \
    SPECIALIZED gc_fault scatter_terms_##op##_##type(const gc_rows_job *job, gc_range owned,       \
                                                     gc_spills *spills) {                          \
        return scatter_terms(GPUCOLL_OP_##op, GPUCOLL_##type, job, owned, spills);                 \
    }                                                                                              \
    SPECIALIZED gc_fault arg_strip_##op##_##type(const void *job, uint64_t s, gc_range terms,      \
                                                 gc_range columns) {                               \
        return arg_strip(GPUCOLL_OP_##op, GPUCOLL_##type, job, s, terms, columns);                 \
    }
EACH_OPERATOR(DEFINE_OPERATOR)

#define OPERATOR_ENTRY(op, type)                                                                   \
    [GPUCOLL_OP_##op][GPUCOLL_##type] = {sweep_##op##_##type, fold_##op##_##type,                  \
                                         reduce_terms_##op##_##type, scatter_terms_##op##_##type,  \
                                         arg_strip_##op##_##type},

static const gc_operator_loops *of_operator(gpucoll_op op, gpucoll_type type) {
    static const gc_operator_loops table[GC_OP_CODES][GC_TYPE_CODES] = {
        EACH_OPERATOR(OPERATOR_ENTRY)};
    const gc_operator_loops *own = &table[op][type];
    return own->sweep ? own : &table[op][gc_unsigned(gc_size(type))];
}

#endif
