/* The C protocols by which arrays tell where they lie: DLPack 1, and NumPy's array interface. The
 * distributions' dlpack.h is older than the exchange table, so the structs are declared here. */
#include "native.h"

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };

typedef struct dl_tensor {
    char *data;
    int32_t device_type;
    int32_t device;
    int32_t axes;
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL if the tensor is dense */
    uint64_t offset;
} dl_tensor;

typedef struct dl_versioned {
    uint32_t version[2];
    void *management[2];
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

/* The table behind a type's `__dlpack_c_exchange_api__`. Its functions set a Python error. */
typedef struct dl_exchange {
    uint32_t version[2];
    const struct dl_exchange *earlier;
    void *owning_functions[3];
    int (*describe)(void *array, dl_tensor *out);
    int (*current_stream)(int32_t device_type, int32_t device, void **out);
} dl_exchange;

static const char exchange_name[] = "dlpack_exchange_api";

static const dl_exchange *exchange_in(PyObject *capsule) {
    const dl_exchange *table = PyCapsule_GetPointer(capsule, exchange_name);
    while (table && table->version[0] != 1) {
        table = table->earlier;
    }
    if (!table || !table->describe) {
        PyErr_SetString(PyExc_BufferError, "the framework offers no C exchange of DLPack 1");
        return NULL;
    }
    return table;
}

static bool is_dense(const dl_tensor *tensor) {
    bool dense = true;
    int64_t elements = 1;
    for (int axis = tensor->axes - 1; tensor->strides && axis >= 0; axis--) {
        dense &= tensor->shape[axis] == 1 || tensor->strides[axis] == elements;
        elements *= tensor->shape[axis];
    }
    return dense || !elements;
}

static PyObject *dtype_of(const dl_tensor *tensor) {
    PyObject *key = PyLong_FromLong(tensor->code << 8 | tensor->bits);
    PyObject *dtype = key && tensor->lanes == 1 ? PyDict_GetItem(dlpack_dtypes, key) : NULL;
    Py_XDECREF(key);
    return dtype ? dtype
                 : PyErr_Format(PyExc_TypeError,
                                "unsupported dtype: DLPack type code %d, %d x %d bits",
                                tensor->code, tensor->lanes, tensor->bits);
}

static PyObject *block_of(PyObject *framework, PyObject *holder, const dl_tensor *tensor) {
    const int32_t place = tensor->device_type;
    const bool on_host = place == DL_CPU || place == DL_CUDA_HOST;
    if (!on_host && place != DL_CUDA && place != DL_CUDA_MANAGED) {
        return PyErr_Format(PyExc_BufferError,
                            "the array is on DLPack device type %d, neither CPU nor CUDA", place);
    }
    const bool has_gaps = !is_dense(tensor);
    if (has_gaps && (tensor->axes != 1 || tensor->strides[0] < 1)) {
        return Py_NewRef(Py_None);
    }
    PyObject *dtype = dtype_of(tensor);
    PyObject *shape = dtype ? PyTuple_New(tensor->axes) : NULL;
    for (int axis = 0; shape && axis < tensor->axes; axis++) {
        PyObject *length = PyLong_FromLongLong(tensor->shape[axis]);
        if (!length || PyTuple_SetItem(shape, axis, length)) {
            Py_CLEAR(shape);
        }
    }
    if (!shape) {
        return NULL;
    }
    PyObject *block =
        new_block(framework, holder, (void *)((uintptr_t)tensor->data + tensor->offset),
                  on_host ? HOST : tensor->device, dtype, shape,
                  has_gaps ? (uint64_t)tensor->strides[0] * (tensor->bits / 8) : 0);
    Py_DECREF(shape);
    return block;
}

NATIVE_FUNCTION(describe_tensor) {
    if (!require_arguments(count, 3)) {
        return NULL;
    }
    if (!PyCapsule_IsValid(args[2], exchange_name)) {
        const dl_tensor *tensor = PyCapsule_GetPointer(args[2], "dltensor");
        return tensor ? block_of(args[0], args[1], tensor) : NULL;
    }
    const dl_exchange *table = exchange_in(args[2]);
    dl_tensor tensor;
    return table && table->describe(args[1], &tensor) == 0 ? block_of(args[0], args[1], &tensor)
                                                           : NULL;
}

NATIVE_FUNCTION(current_stream) {
    const dl_exchange *table = require_arguments(count, 2) ? exchange_in(args[0]) : NULL;
    const long device = table ? PyLong_AsLong(args[1]) : 0;
    void *stream = NULL;
    if (!table || PyErr_Occurred() || table->current_stream(DL_CUDA, (int32_t)device, &stream)) {
        return NULL;
    }
    return Py_BuildValue("(NO)", PyLong_FromVoidPtr(stream), Py_None);
}

NATIVE_FUNCTION(relabel_capsule) {
    static const char versioned[] = "dltensor_versioned";
    if (!require_arguments(count, 4)) {
        return NULL;
    }
    dl_tensor *tensor = PyCapsule_IsValid(args[0], versioned)
                            ? &((dl_versioned *)PyCapsule_GetPointer(args[0], versioned))->tensor
                            : PyCapsule_GetPointer(args[0], "dltensor");
    if (tensor && args[1] != Py_None) {
        tensor->data = PyLong_AsVoidPtr(args[1]);
        tensor->device_type = DL_CUDA;
        tensor->device = (int32_t)PyLong_AsLong(args[2]);
    }
    if (tensor && args[3] != Py_None) {
        tensor->code = (uint8_t)PyLong_AsLong(args[3]);
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

NATIVE_FUNCTION(address_of_array) {
    typedef struct array_interface {
        int two, axes;
        char kind;
        int itemsize, flags;
        Py_intptr_t *shape, *strides;
        void *data;
    } array_interface;
    static PyObject *name;
    if (!require_arguments(count, 1) ||
        (!name && !(name = PyUnicode_InternFromString("__array_struct__")))) {
        return NULL;
    }
    PyObject *capsule = PyObject_GetAttr(args[0], name);
    const array_interface *array = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    PyObject *address = array ? PyLong_FromVoidPtr(array->data) : NULL;
    Py_XDECREF(capsule);
    return address;
}
