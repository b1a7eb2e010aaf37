/* Span, which is a gpucoll_span, and Block: a span that also knows its array, and keeps it alive.
 */
#include "native.h"

__typeof__(&gpucoll_strided) make_strided;

PyObject *new_span(gpucoll_span span) {
    span_object *self = PyObject_New(span_object, span_type);
    if (self) {
        self->span = span;
    }
    return (PyObject *)self;
}

static PyObject *span_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)type, (void)keywords;
    unsigned element = 0;
    unsigned long long count = 0;
    unsigned long long address = 0;
    if (!PyArg_ParseTuple(args, "|IKK", &element, &count, &address)) {
        return NULL;
    }
    return new_span((gpucoll_span){.type = element, .count = count, .data = (void *)address});
}

static uint64_t product(PyObject *shape, Py_ssize_t begin, Py_ssize_t end) {
    uint64_t result = 1;
    for (Py_ssize_t axis = begin; axis < end; axis++) {
        result *= PyLong_AsUnsignedLongLong(PyTuple_GetItem(shape, axis));
    }
    return result;
}

static gpucoll_span spaced(gpucoll_span span, uint64_t stride) {
    return stride ? make_strided(span.type, span.data, span.count, stride) : span;
}

PyObject *new_block(PyObject *framework, PyObject *holder, void *address, int device,
                    PyObject *dtype, PyObject *shape, uint64_t stride) {
    PyObject *number = PyDict_GetItem(numbers, dtype);
    const gpucoll_span span = {.type = number ? (gpucoll_type)PyLong_AsLong(number) : 0,
                               .count = product(shape, 0, PyTuple_Size(shape)),
                               .data = address};
    block_object *self = PyErr_Occurred() ? NULL : PyObject_New(block_object, block_type);
    if (self) {
        self->elements.span = span.type ? spaced(span, stride) : span;
        self->stride = stride;
        self->dense = NULL;
        self->framework = Py_NewRef(framework);
        self->holder = Py_NewRef(holder);
        self->dtype = Py_NewRef(dtype);
        self->shape = Py_NewRef(shape);
        self->device = device;
    }
    return (PyObject *)self;
}

static PyObject *block_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)type, (void)keywords;
    PyObject *framework = NULL;
    PyObject *holder = NULL;
    PyObject *memory = NULL;
    PyObject *dtype = NULL;
    PyObject *shape = NULL;
    int device = 0;
    unsigned long long stride = 0;
    if (!PyArg_ParseTuple(args, "OOOiOO!|K", &framework, &holder, &memory, &device, &dtype,
                          &PyTuple_Type, &shape, &stride)) {
        return NULL;
    }
    const bool is_span = Py_IS_TYPE(memory, span_type);
    PyObject *self = new_block(framework, holder, is_span ? NULL : PyLong_AsVoidPtr(memory), device,
                               dtype, shape, stride);
    if (self && is_span) {
        ((span_object *)self)->span = ((span_object *)memory)->span;
    }
    return self;
}

static void block_dealloc(PyObject *self) {
    const block_object *block = (block_object *)self;
    Py_DECREF(block->framework);
    Py_DECREF(block->holder);
    Py_DECREF(block->dtype);
    Py_DECREF(block->shape);
    Py_XDECREF(block->dense);
    free_object(self);
}

static PyObject *block_numbers(PyObject *self, PyObject *name) {
    const block_object *block = (block_object *)self;
    return block->elements.span.type
               ? Py_NewRef(self)
               : PyErr_Format(
                     PyExc_TypeError,
                     "%S has dtype %S; convert it to a type of real numbers, such as int64", name,
                     block->dtype);
}

static PyObject *block_rows(PyObject *self, PyObject *leading) {
    block_object *block = (block_object *)self;
    const Py_ssize_t axes = PyTuple_Size(block->shape);
    const Py_ssize_t asked = PyLong_AsSsize_t(leading);
    if (asked < 0) {
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "%zd axes", asked);
    }
    const Py_ssize_t first = asked < axes ? asked : axes;
    const uint64_t width = product(block->shape, first, axes);
    if (width == 1 && block->elements.span.type) {
        return Py_NewRef(self);
    }
    if (width != 1 && block->stride) {
        if (!block->dense) {
            block->dense = PyObject_CallMethod(block->framework, "read_dense", "O", self);
        }
        return block->dense ? block_rows(block->dense, leading) : NULL;
    }
    PyObject *itemsize = PyObject_GetAttrString(block->dtype, "itemsize");
    if (!itemsize) {
        return NULL;
    }
    const unsigned long long bytes = width * PyLong_AsSize_t(itemsize);
    Py_DECREF(itemsize);
    if (!GPUCOLL_RECORD(bytes)) {
        return PyErr_Format(PyExc_ValueError,
                            "a row takes %llu bytes, and must take from 1 to 2**24 - 1", bytes);
    }
    return new_span(spaced((gpucoll_span){.type = GPUCOLL_RECORD(bytes),
                                          .count = product(block->shape, 0, first),
                                          .data = block->elements.span.data},
                           block->stride));
}

static PyObject *span_bytes(PyObject *self, PyObject *unused) {
    (void)unused;
    return PyBytes_FromStringAndSize((const char *)&((span_object *)self)->span,
                                     sizeof(gpucoll_span));
}

static PyMethodDef span_methods[] = {{"__bytes__", span_bytes, METH_NOARGS, NULL}, {0}};

static PyMemberDef span_members[] = {
    {"type", T_UINT, offsetof(span_object, span.type), READONLY, 0},
    {"kind", T_UINT, offsetof(span_object, span.kind), READONLY, 0},
    {"live", T_ULONG, offsetof(span_object, span.live_count), READONLY, 0},
    {"size", T_ULONGLONG, offsetof(span_object, span.count), READONLY, 0},
    {"address", T_ULONG, offsetof(span_object, span.data), READONLY, 0},
    {0}};

static PyMemberDef block_members[] = {
    {"framework", T_OBJECT_EX, offsetof(block_object, framework), READONLY, 0},
    {"holder", T_OBJECT_EX, offsetof(block_object, holder), READONLY, 0},
    {"dtype", T_OBJECT_EX, offsetof(block_object, dtype), READONLY, 0},
    {"shape", T_OBJECT_EX, offsetof(block_object, shape), READONLY, 0},
    {"stride", T_ULONG, offsetof(block_object, stride), READONLY, 0},
    {"device", T_INT, offsetof(block_object, device), READONLY, 0},
    {0}};

static PyMethodDef block_methods[] = {
    {"numbers", block_numbers, METH_O, NULL}, {"rows", block_rows, METH_O, NULL}, {0}};

PyType_Spec span_spec = {"gpucoll._native.Span", sizeof(span_object), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                         (PyType_Slot[]){{Py_tp_new, span_new},
                                         {Py_tp_dealloc, free_object},
                                         {Py_tp_members, span_members},
                                         {Py_tp_methods, span_methods},
                                         {0}}};

PyType_Spec block_spec = {"gpucoll._native.Block", sizeof(block_object), 0, Py_TPFLAGS_DEFAULT,
                          (PyType_Slot[]){{Py_tp_new, block_new},
                                          {Py_tp_dealloc, block_dealloc},
                                          {Py_tp_members, block_members},
                                          {Py_tp_methods, block_methods},
                                          {0}}};
