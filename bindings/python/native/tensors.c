/* The usual way through reading and allocating PyTorch's tensors, which is a tenth of a short call
 * in Python. Whatever is unusual goes to the framework's own `read` or `empty`, which decide. */
#include "native.h"

#define PARTS(X)                                                                                   \
    X(_MAY_BE_LAZY)                                                                                \
    X(_OFFSETS_END)                                                                                \
    X(_empty) X(_exchange) X(_is_grad_enabled) X(_options) X(_unpack_dual) X(empty) X(read)
#define DECLARE_PART(name) PyObject *name;
#define FETCH_PART(name) &&(torch.name = PyObject_GetAttrString(args[0], #name))

/* The framework, and some of its attributes. */
static struct {
    PyObject *framework;
    PARTS(DECLARE_PART)
} torch;
static PyObject *requires_grad, *is_neg, *size, *no_arguments;
static uintptr_t offsets_end;

/* It takes the reference. A failure counts as true. */
static bool is_other_than(PyObject *value, const PyObject *expected) {
    Py_XDECREF(value);
    return value != expected;
}

/* NULL, perhaps with an error, unless the tensor is contiguous or strided memory of its own. */
static block_object *describe_plain(PyObject *tensor) {
    PyObject *block =
        describe_tensor(NULL, (PyObject *[]){torch.framework, tensor, torch._exchange}, 3);
    if (block == Py_None || (block && (uintptr_t)((span_object *)block)->span.data < offsets_end)) {
        Py_CLEAR(block);
    }
    return (block_object *)block;
}

static bool may_be_lazy(const block_object *block, PyObject *tensor) {
    if (PySet_Contains(torch._MAY_BE_LAZY, block->dtype) == 0) {
        return false;
    }
    if (!block->elements.span.type ||
        is_other_than(PyObject_CallMethodObjArgs(tensor, is_neg, NULL), Py_False) ||
        (is_other_than(PyObject_GetAttr(tensor, requires_grad), Py_False) &&
         (PyErr_Occurred() ||
          is_other_than(PyObject_CallNoArgs(torch._is_grad_enabled), Py_False)))) {
        return true;
    }
    PyObject *dual = PyObject_CallFunctionObjArgs(torch._unpack_dual, tensor, NULL);
    const bool has_tangent = !dual || PyTuple_GetItem(dual, 1) != Py_None;
    Py_XDECREF(dual);
    return has_tangent;
}

/* The general way meets an ordinary error again, and explains it. A Ctrl-C must not be lost. */
static bool may_start_again(void) {
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear();
    }
    return !PyErr_Occurred();
}

NATIVE_FUNCTION(read_tensor) {
    if (!require_arguments(count, 2)) {
        return NULL;
    }
    block_object *block = describe_plain(args[1]);
    if (block && !may_be_lazy(block, args[1])) {
        return (PyObject *)block;
    }
    Py_XDECREF((PyObject *)block);
    return may_start_again() ? PyObject_CallFunctionObjArgs(torch.read, args[0], args[1], NULL)
                             : NULL;
}

NATIVE_FUNCTION(empty_tensor) {
    PyObject *key = require_arguments(count, 3) ? PyTuple_Pack(2, args[1], args[2]) : NULL;
    PyObject *options = key ? PyDict_GetItem(torch._options, key) : NULL;
    PyObject *keywords = options ? PyDict_Copy(options) : NULL;
    PyObject *tensor = keywords && PyDict_SetItem(keywords, size, args[0]) == 0
                           ? PyObject_Call(torch._empty, no_arguments, keywords)
                           : NULL;
    const bool has_failed = !tensor && PyErr_Occurred();
    block_object *block = tensor ? describe_plain(tensor) : NULL;
    Py_XDECREF(key);
    Py_XDECREF(keywords);
    Py_XDECREF(tensor);
    return block || has_failed || !may_start_again()
               ? (PyObject *)block
               : PyObject_CallFunctionObjArgs(torch.empty, args[0], args[1], args[2], NULL);
}

NATIVE_FUNCTION(adopt_torch) {
    if (!(require_arguments(count, 1) PARTS(FETCH_PART) &&
          (requires_grad = PyUnicode_InternFromString("requires_grad")) &&
          (is_neg = PyUnicode_InternFromString("is_neg")) &&
          (size = PyUnicode_InternFromString("size")) && (no_arguments = PyTuple_New(0)))) {
        return NULL;
    }
    torch.framework = Py_NewRef(args[0]);
    offsets_end = PyLong_AsSize_t(torch._OFFSETS_END);
    return Py_NewRef(Py_None);
}
