/* BaseCall: the steps that every call takes. Its subclass in _call.py has what is rare. */
#include "native.h"

typedef struct call_object {
    PyObject base;
    PyObject *context;
    PyObject *handle;
    PyObject *framework;
    PyObject *stream;
    PyObject *made;
    int device;
    bool waits;
} call_object;

#define NAMES(X)                                                                                   \
    X(_context_of)                                                                                 \
    X(_recover)                                                                                    \
    X(_run_checked)                                                                                \
    X(_on_a_mix)                                                                                   \
    X(acquire) X(device) X(handle) X(has_streams) X(lock) X(release) X(stream) X(use)
#define DECLARE_NAME(name) PyObject *name;
#define INTERN_NAME(name) &&(names.name = PyUnicode_InternFromString(#name))

static struct { NAMES(DECLARE_NAME) } names;
static PyObject *default_stream;

bool prepare_calls(PyObject *module) {
    default_stream = Py_BuildValue("(iO)", 0, Py_None);
    return PyModule_AddObjectRef(module, "DEFAULT_STREAM", default_stream) == 0 NAMES(INTERN_NAME);
}

/* Whether it succeeded. Its result is dropped. */
static bool call_method(PyObject *object, PyObject *name, PyObject *argument) {
    PyObject *result = PyObject_CallMethodObjArgs(object, name, argument, NULL);
    Py_XDECREF(result);
    return result;
}

static PyObject *tuple_of(PyObject *const *items, Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyTuple_SetItem(tuple, i, Py_NewRef(items[i]));
    }
    return tuple;
}

static PyObject *new_call(PyTypeObject *type, PyObject *context, PyObject *framework,
                          PyObject *device) {
    call_object *self = (call_object *)PyType_GenericAlloc(type, 0);
    if (!self) {
        return NULL;
    }
    self->context = Py_NewRef(context);
    self->framework = Py_NewRef(framework);
    self->made = Py_NewRef(Py_None);
    self->device = (int)PyLong_AsLong(device);
    self->handle = PyErr_Occurred() ? NULL : PyObject_GetAttr(context, names.handle);
    if (self->handle && self->device == HOST) {
        self->stream = Py_NewRef(default_stream);
    } else if (self->handle) {
        PyObject *has_streams = PyObject_GetAttr(framework, names.has_streams);
        self->waits = has_streams != Py_True;
        self->stream =
            has_streams ? PyObject_CallMethodObjArgs(framework, names.stream, device, NULL) : NULL;
        Py_XDECREF(has_streams);
    }
    if (!self->stream) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static PyObject *call_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *given[3];
    return PyArg_UnpackTuple(args, "Call", 3, 3, &given[0], &given[1], &given[2])
               ? new_call(type, given[0], given[1], given[2])
               : NULL;
}

static void call_dealloc(PyObject *self) {
    const call_object *call = (call_object *)self;
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(call->context);
    Py_XDECREF(call->handle);
    Py_XDECREF(call->framework);
    Py_XDECREF(call->stream);
    Py_XDECREF(call->made);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static bool are_alike(PyObject *const *blocks, Py_ssize_t count) {
    bool alike = count && Py_IS_TYPE(blocks[0], block_type);
    for (Py_ssize_t i = 1; alike && i < count; i++) {
        const block_object *first = (block_object *)blocks[0];
        const block_object *other = (block_object *)blocks[i];
        alike = blocks[i] == Py_None ||
                (Py_IS_TYPE(blocks[i], block_type) && other->framework == first->framework &&
                 other->device == first->device);
    }
    return alike;
}

static PyObject *call_on(PyObject *type, PyObject *const *blocks, Py_ssize_t count) {
    if (are_alike(blocks, count)) {
        const block_object *first = (block_object *)blocks[0];
        PyObject *device = PyLong_FromLong(first->device);
        PyObject *context = device ? PyObject_CallMethodObjArgs(type, names._context_of,
                                                                first->framework, device, NULL)
                                   : NULL;
        const bool declined = context == Py_None;
        PyObject *call = context && !declined
                             ? new_call((PyTypeObject *)type, context, first->framework, device)
                             : NULL;
        Py_XDECREF(device);
        Py_XDECREF(context);
        if (!declined) {
            return call;
        }
    }
    PyObject *all = tuple_of(blocks, count);
    PyObject *call = all ? PyObject_CallMethodObjArgs(type, names._on_a_mix, all, NULL) : NULL;
    Py_XDECREF(all);
    return call;
}

static bool use_stream(const call_object *self) {
    PyObject *current = PyObject_GetAttr(self->context, names.stream);
    PyObject *theirs = current ? PyTuple_GetItem(current, 0) : NULL;
    PyObject *ours = theirs ? PyTuple_GetItem(self->stream, 0) : NULL;
    const int same = ours ? PyObject_RichCompareBool(ours, theirs, Py_EQ) : -1;
    Py_XDECREF(current);
    return same > 0 || (same == 0 && call_method(self->context, names.use, self->stream));
}

static bool run_locked(call_object *self, PyObject *const *args, Py_ssize_t count, bool faults) {
    PyObject *arguments = use_stream(self) ? tuple_of(args + 1, count - 1) : NULL;
    if (!arguments) {
        return false;
    }
    PyObject *call = (PyObject *)self;
    PyObject *result = faults || self->waits ? PyObject_CallMethodObjArgs(call, names._run_checked,
                                                                          args[0], arguments, NULL)
                                             : PyObject_Call(args[0], arguments, NULL);
    if (result && PyObject_IsTrue(result)) {
        PyObject *status = result;
        result = PyObject_CallMethodObjArgs(call, names._recover, status, args[0], arguments, NULL);
        Py_DECREF(status);
    }
    Py_DECREF(arguments);
    Py_XDECREF(result);
    return result;
}

/* The only keyword is `faults`. */
static PyObject *call_run(PyObject *object, PyObject *const *args, Py_ssize_t count,
                          PyObject *keywords) {
    call_object *self = (call_object *)object;
    const int faults = keywords && PyTuple_Size(keywords) ? PyObject_IsTrue(args[count]) : 0;
    if (faults < 0 || (!count && !require_arguments(count, 1))) {
        return NULL;
    }
    PyObject *lock = PyObject_GetAttr(self->context, names.lock);
    if (lock && call_method(lock, names.acquire, NULL)) {
        PyObject *failure[3] = {0};
        if (!run_locked(self, args, count, faults)) {
            PyErr_Fetch(&failure[0], &failure[1], &failure[2]);
        }
        call_method(lock, names.release, NULL);
        if (failure[0]) {
            PyErr_Restore(failure[0], failure[1], failure[2]);
        }
    }
    Py_XDECREF(lock);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyMemberDef members[] = {
    {"context", T_OBJECT_EX, offsetof(call_object, context), READONLY, 0},
    {"handle", T_OBJECT_EX, offsetof(call_object, handle), READONLY, 0},
    {"framework", T_OBJECT_EX, offsetof(call_object, framework), READONLY, 0},
    {"device", T_INT, offsetof(call_object, device), READONLY, 0},
    {"stream", T_OBJECT_EX, offsetof(call_object, stream), 0, 0},
    {"made", T_OBJECT_EX, offsetof(call_object, made), 0, 0},
    {"waits", T_BOOL, offsetof(call_object, waits), 0, 0},
    {0}};

static PyMethodDef methods[] = {
    {"on", (PyCFunction)(void (*)(void))call_on, METH_FASTCALL | METH_CLASS, NULL},
    {"run", (PyCFunction)(void (*)(void))call_run, METH_FASTCALL | METH_KEYWORDS, NULL},
    {0}};

PyType_Spec call_spec = {"gpucoll._native.BaseCall", sizeof(call_object), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                         (PyType_Slot[]){{Py_tp_new, call_new},
                                         {Py_tp_dealloc, call_dealloc},
                                         {Py_tp_members, members},
                                         {Py_tp_methods, methods},
                                         {0}}};
