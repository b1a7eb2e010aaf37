#include "operators.h"

#define CODE(type, name) [GPUCOLL_##type] = GC_CODE_##name##_##type,
#define ROW(name, spelling, precedence, form, types, ...)                                          \
    {#name, spelling, precedence, GC_FORM_##form, {types(CODE, name)}},

const gc_operator_row gc_operators[GC_OPERATOR_COUNT] = {GC_INSTRUCTIONS(ROW)};

gc_operator gc_turned(gc_operator op) {
    switch (op) {
    case GC_DO_SUB: return GC_DO_SUB_FROM;
    case GC_DO_LT: return GC_DO_GT;
    case GC_DO_LE: return GC_DO_GE;
    case GC_DO_GT: return GC_DO_LT;
    case GC_DO_GE: return GC_DO_LE;
    case GC_DO_EQ:
    case GC_DO_NE: return op;
    default: return gc_operators[op].form == GC_FORM_BINARY ? op : GC_OPERATOR_COUNT;
    }
}

const char *gc_type_spelling(gpucoll_type type) {
    static const char *const spellings[GC_TYPE_CODES] = {
        [GC_BOOL] = "bool",         [GPUCOLL_U8] = "uint8_t",   [GPUCOLL_I8] = "int8_t",
        [GPUCOLL_U16] = "uint16_t", [GPUCOLL_I16] = "int16_t",  [GPUCOLL_U32] = "uint32_t",
        [GPUCOLL_I32] = "int32_t",  [GPUCOLL_U64] = "uint64_t", [GPUCOLL_I64] = "int64_t",
        [GPUCOLL_F32] = "float",    [GPUCOLL_F64] = "double"};
    return spellings[type];
}
