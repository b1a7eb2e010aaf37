/* The headers' enumerators that the package uses, by their names after GPUCOLL_. */
#include "native.h"

#include <gpucoll/gpucoll.h>

#define NAMED(name)                                                                                \
    { #name, GPUCOLL_##name }

static const struct {
    const char *name;
    int value;
} constants[] = {
    NAMED(U8),
    NAMED(I8),
    NAMED(U16),
    NAMED(I16),
    NAMED(U32),
    NAMED(I32),
    NAMED(U64),
    NAMED(I64),
    NAMED(F32),
    NAMED(F64),
    NAMED(F16),
    NAMED(BF16),
    NAMED(OP_ADD),
    NAMED(OP_MUL),
    NAMED(OP_MIN),
    NAMED(OP_MAX),
    NAMED(OP_AND),
    NAMED(OP_OR),
    NAMED(OP_XOR),
    NAMED(OP_ANDNOT),
    NAMED(OP_SUB),
    NAMED(OP_DIV),
    NAMED(OP_MOD),
    NAMED(OP_SHL),
    NAMED(OP_SHR),
    NAMED(OP_EQ),
    NAMED(OP_NE),
    NAMED(OP_LT),
    NAMED(OP_LE),
    NAMED(OP_GT),
    NAMED(OP_GE),
    NAMED(OP_NEG),
    NAMED(OP_ABS),
    NAMED(OP_SQUARE),
    NAMED(OP_POPCOUNT),
    NAMED(BOUNDS_REPORT),
    NAMED(BOUNDS_ZERO),
    NAMED(BOUNDS_CLAMP),
    NAMED(BOUNDS_WRAP),
    NAMED(VOTE_ANY),
    NAMED(VOTE_ALL),
    NAMED(FILL_RESET),
    NAMED(FILL_SET),
    NAMED(FILL_FLIP),
    NAMED(BACKEND_AUTO),
    NAMED(BACKEND_CPU),
    NAMED(BACKEND_CUDA),
    NAMED(ERROR_INVALID_ARGUMENT),
    NAMED(ERROR_OUT_OF_MEMORY),
    NAMED(ERROR_NO_DEVICE),
    NAMED(ERROR_DEVICE),
    NAMED(ERROR_OUT_OF_RANGE),
    NAMED(ERROR_OVERFLOW),
    NAMED(ASCENDING),
    NAMED(DESCENDING),
    NAMED(LEFT),
    NAMED(RIGHT),
    NAMED(CHANNELS),
};

bool add_constants(PyObject *module) {
    PyObject *table = PyDict_New();
    bool added = table && PyModule_AddObjectRef(module, "CONSTANTS", table) == 0;
    for (size_t i = 0; added && i < sizeof constants / sizeof *constants; i++) {
        PyObject *value = PyLong_FromLong(constants[i].value);
        added = value && PyDict_SetItemString(table, constants[i].name, value) == 0;
        Py_XDECREF(value);
    }
    Py_XDECREF(table);
    return added;
}
