/* Loads libgpucoll from a path, and makes a Python function of each entry of functions.h. */
#include "native.h"

#include "functions.h"
#include <dlfcn.h>
#include <gpucoll/gpucoll.h>
#include <gpucoll/view.h>

typedef struct entry {
    PyMethodDef method;
    /* Given `bare`, a function that returns a status stores it there, and touches no Python. */
    PyObject *(*call)(void *function, const argument *arguments, gpucoll_status *bare);
    char kinds[MOST_ARGUMENTS + 1]; /* a letter for each argument */
    int count;
    void *function;
} entry;

#define N(i) arguments[i].number
#define P(i) arguments[i].pointer
#define W(i) arguments[i].pointer
#define S(i) *arguments[i].span

static PyObject *hand_over(gpucoll_status status, gpucoll_status *bare, PyThreadState *thread) {
    if (bare) {
        *bare = status;
        return NULL;
    }
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(status);
}

#define RETURN_STATUS(call)                                                                        \
    PyThreadState *thread = bare ? NULL : PyEval_SaveThread();                                     \
    return hand_over(call, bare, thread)
#define RETURN_NOTHING(call)                                                                       \
    PyThreadState *thread = PyEval_SaveThread();                                                   \
    call;                                                                                          \
    PyEval_RestoreThread(thread);                                                                  \
    return Py_NewRef(Py_None)
#define RETURN_NUMBER(call) return PyLong_FromLongLong((long long)call)
#define RETURN_TEXT(call) return PyBytes_FromString(call)
#define RETURN_SPAN(call) return new_span(call)
#define RETURN_VIEW(call)                                                                          \
    const __auto_type view = call;                                                                 \
    return PyBytes_FromStringAndSize((const char *)&view, sizeof view)

#define DEFINE_CALL(result, name, ...)                                                             \
    static PyObject *call_##name(void *function, const argument *arguments,                        \
                                 gpucoll_status *bare) {                                           \
        (void)arguments, (void)bare;                                                               \
        RETURN_##result(((__typeof__(&gpucoll_##name))function)(__VA_ARGS__));                     \
    }
FUNCTIONS(DEFINE_CALL)

static PyObject *dispatch(PyObject *self, PyObject *const *args, Py_ssize_t count);

#undef N
#undef P
#undef W
#undef S
#define N(i) 'N'
#define P(i) 'P'
#define W(i) 'W'
#define S(i) 'S'
#define LIST_ENTRY(result, name, ...)                                                              \
    {NATIVE_METHOD("gpucoll_" #name, dispatch), .call = call_##name, .kinds = {__VA_ARGS__}},
static entry entries[] = {FUNCTIONS(LIST_ENTRY)};

static bool convert(char kind, PyObject *value, argument *out) {
    const bool points = kind == 'P' || kind == 'W';
    if (kind == 'S' && PyObject_TypeCheck(value, span_type)) {
        out->span = &((span_object *)value)->span;
    } else if (points && value == Py_None) {
        out->pointer = NULL;
    } else if (points && Py_IS_TYPE(value, cell_type)) {
        uint64_t *word = &((cell_object *)value)->value;
        out->pointer = kind == 'W' ? word : (void *)*word;
    } else if (kind == 'P' && PyBytes_CheckExact(value)) {
        out->pointer = PyBytes_AsString(value);
    } else if (kind != 'S') {
        out->number = PyLong_AsUnsignedLongLong(value);
        return out->number != UINT64_MAX || !PyErr_Occurred();
    } else {
        PyErr_Format(PyExc_TypeError, "%R is no Span", value);
        return false;
    }
    return true;
}

/* `self` is the number of the entry. */
static PyObject *dispatch(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    const entry *called = &entries[PyLong_AsLong(self)];
    argument arguments[MOST_ARGUMENTS];
    if (!require_arguments(count, called->count)) {
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        if (!convert(called->kinds[i], args[i], &arguments[i])) {
            return NULL;
        }
    }
    return called->call(called->function, arguments, NULL);
}

static const entry *entry_named(const char *name) {
    const entry *found = entries;
    while (strcmp(found->method.ml_name, name) != 0) {
        found++;
    }
    return found;
}

void *find_function(const char *name) {
    return entry_named(name)->function;
}

gpucoll_status run_function(const char *name, const argument *arguments) {
    const entry *called = entry_named(name);
    gpucoll_status status = GPUCOLL_OK;
    called->call(called->function, arguments, &status);
    return status;
}

static bool add_function(PyObject *functions, void *library, size_t number) {
    entry *self = &entries[number];
    self->function = dlsym(library, self->method.ml_name);
    if (!self->function) {
        PyErr_Format(PyExc_OSError, "%s, so the library is older than the package", dlerror());
        return false;
    }
    self->count = (int)strlen(self->kinds);
    PyObject *place = PyLong_FromSize_t(number);
    PyObject *function = place ? PyCFunction_NewEx(&self->method, place, NULL) : NULL;
    const bool added = function && !PyDict_SetItemString(functions, self->method.ml_name, function);
    Py_XDECREF(place);
    Py_XDECREF(function);
    return added;
}

NATIVE_FUNCTION(load_library) {
    const char *path = require_arguments(count, 1) ? PyBytes_AsString(args[0]) : NULL;
    if (!path) {
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return PyErr_Format(PyExc_OSError, "%s", dlerror());
    }
    PyObject *functions = PyDict_New();
    for (size_t i = 0; functions && i < sizeof entries / sizeof *entries; i++) {
        if (!add_function(functions, library, i)) {
            Py_CLEAR(functions);
        }
    }
    if (functions) {
        make_strided = (__typeof__(make_strided))find_function("gpucoll_strided");
    }
    return functions;
}

NATIVE_FUNCTION(pack_bindings) {
    PyObject *packed =
        PyBytes_FromStringAndSize(NULL, count / 2 * (Py_ssize_t)sizeof(gpucoll_binding));
    for (Py_ssize_t k = 0; packed && k < count / 2; k++) {
        argument name;
        argument span;
        if (convert('P', args[2 * k], &name) && convert('S', args[2 * k + 1], &span)) {
            ((gpucoll_binding *)PyBytes_AsString(packed))[k] =
                (gpucoll_binding){name.pointer, *span.span};
        } else {
            Py_CLEAR(packed);
        }
    }
    return packed;
}
