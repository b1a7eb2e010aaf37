/* gpucoll._native: the steps of a call that are too slow in Python. It decides nothing about what
 * an argument means, and uses only the limited API. _native.pyi describes what Python sees. */
#ifndef GPUCOLL_NATIVE_H
#define GPUCOLL_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <gpucoll/span.h>
#include <stdbool.h>
#include <structmember.h>

/* Python 3.12's headers leave out the reference that these owe an earlier Python. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

/* The device number of host memory. */
enum { HOST = -1 };

typedef struct span_object {
    PyObject base;
    gpucoll_span span;
} span_object;

typedef struct block_object {
    span_object elements; /* of type 0 unless they are numbers */
    PyObject *framework;
    PyObject *holder;
    PyObject *dtype;
    PyObject *shape;
    PyObject *dense; /* a copy with no gaps, once one is needed */
    uint64_t stride; /* 0 if it has no gaps */
    int device;
} block_object;

typedef struct cell_object {
    PyObject base;
    uint64_t value;
    PyObject *destroy;
} cell_object;

extern PyType_Spec span_spec, block_spec, cell_spec, call_spec;
extern PyTypeObject *span_type, *block_type, *cell_type;

/* Dicts that Python fills: the gpucoll_type of each dtype that is a number, and the dtype for each
 * of DLPack's code * 256 + bits. */
extern PyObject *numbers, *dlpack_dtypes;

PyObject *new_span(gpucoll_span span);
PyObject *new_block(PyObject *framework, PyObject *holder, void *address, int device,
                    PyObject *dtype, PyObject *shape, uint64_t stride);

enum { MOST_ARGUMENTS = 8 };

typedef union argument {
    uint64_t number;
    void *pointer;
    const gpucoll_span *span;
} argument;

/* These take the C name of a function in functions.h, and need no GIL. */
void *find_function(const char *name);
gpucoll_status run_function(const char *name, const argument *arguments);

/* The loaded library's gpucoll_strided. */
extern __typeof__(&gpucoll_strided) make_strided;

/* Adds DEFAULT_STREAM to the module. */
bool prepare_calls(PyObject *module);

/* Adds CONSTANTS to the module. */
bool add_constants(PyObject *module);

/* Frees a Span, a Block or a Cell. */
void free_object(PyObject *self);

/* Raises TypeError unless they are equal. */
bool require_arguments(Py_ssize_t given, Py_ssize_t wanted);

#define NATIVE_FUNCTION(name)                                                                      \
    PyObject *name(PyObject *self __attribute__((unused)), PyObject *const *args, Py_ssize_t count)
#define NATIVE_METHOD(name, function)                                                              \
    { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }

NATIVE_FUNCTION(load_library);
NATIVE_FUNCTION(pack_bindings);
NATIVE_FUNCTION(describe_tensor);
NATIVE_FUNCTION(current_stream);
NATIVE_FUNCTION(relabel_capsule);
NATIVE_FUNCTION(address_of_array);
NATIVE_FUNCTION(adopt_torch);
NATIVE_FUNCTION(read_tensor);
NATIVE_FUNCTION(empty_tensor);
NATIVE_FUNCTION(xla_handlers);
NATIVE_FUNCTION(on_xla_context);

#endif
