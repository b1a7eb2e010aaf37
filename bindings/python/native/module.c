/* The module and its members. */
#include "native.h"

/* Returns a reference of its own, or NULL. */
static PyObject *add(PyObject *module, const char *name, PyObject *value) {
    return PyModule_AddObjectRef(module, name, value) == 0 ? value : NULL;
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base, PyTypeObject **out) {
    *out = (PyTypeObject *)PyType_FromSpecWithBases(spec, (PyObject *)base);
    return *out && PyModule_AddType(module, *out) == 0;
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {
        NATIVE_METHOD("load", load_library),
        NATIVE_METHOD("describe", describe_tensor),
        NATIVE_METHOD("stream", current_stream),
        NATIVE_METHOD("relabel", relabel_capsule),
        NATIVE_METHOD("address_of", address_of_array),
        NATIVE_METHOD("pack_bindings", pack_bindings),
        NATIVE_METHOD("adopt_torch", adopt_torch),
        NATIVE_METHOD("read_tensor", read_tensor),
        NATIVE_METHOD("empty_tensor", empty_tensor),
        NATIVE_METHOD("xla_handlers", xla_handlers),
        NATIVE_METHOD("on_xla_context", on_xla_context),
        {0},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gpucoll._native",
                                     .m_size = -1, .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && add_type(module, &span_spec, NULL, &span_type) &&
        add_type(module, &block_spec, span_type, &block_type) &&
        add_type(module, &cell_spec, NULL, &cell_type) &&
        add_type(module, &call_spec, NULL, &(PyTypeObject *){0}) && prepare_calls(module) &&
        add_constants(module) && (numbers = add(module, "NUMBERS", PyDict_New())) &&
        (dlpack_dtypes = add(module, "DLPACK_DTYPES", PyDict_New())) &&
        PyModule_AddIntConstant(module, "HOST", HOST) == 0) {
        return module;
    }
    Py_XDECREF(module);
    return NULL;
}
