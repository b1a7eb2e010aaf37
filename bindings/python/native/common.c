/* What all the other files use. */
#include "native.h"

PyTypeObject *span_type, *block_type, *cell_type;
PyObject *numbers, *dlpack_dtypes;

void free_object(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

bool require_arguments(Py_ssize_t given, Py_ssize_t wanted) {
    if (given != wanted) {
        PyErr_Format(PyExc_TypeError, "expected %zd arguments, and got %zd", wanted, given);
    }
    return given == wanted;
}
