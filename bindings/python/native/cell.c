/* Cell: a word that the library writes, as a count or a handle. A handle goes straight into the
 * object that destroys it, so no exception, and no Ctrl-C, can come between the two. */
#include "native.h"

static PyObject *cell_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *destroy = NULL;
    if (!PyArg_UnpackTuple(args, "Cell", 0, 1, &destroy)) {
        return NULL;
    }
    cell_object *cell = (cell_object *)PyType_GenericAlloc(type, 0);
    if (cell) {
        cell->destroy = Py_XNewRef(destroy);
    }
    return (PyObject *)cell;
}

/* At exit, a destroy would only wait for the GPU. */
static void cell_dealloc(PyObject *self) {
    const cell_object *cell = (cell_object *)self;
    if (cell->destroy && cell->value && Py_IsInitialized()) {
        PyObject *pending[3];
        PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
        Py_XDECREF(PyObject_CallFunction(cell->destroy, "K", (unsigned long long)cell->value));
        PyErr_Restore(pending[0], pending[1], pending[2]);
    }
    Py_XDECREF(cell->destroy);
    free_object(self);
}

static PyMemberDef members[] = {{"value", T_ULONGLONG, offsetof(cell_object, value), READONLY, 0},
                                {0}};

PyType_Spec cell_spec = {
    "gpucoll._native.Cell", sizeof(cell_object), 0, Py_TPFLAGS_DEFAULT,
    (PyType_Slot[]){
        {Py_tp_new, cell_new}, {Py_tp_dealloc, cell_dealloc}, {Py_tp_members, members}, {0}}};
