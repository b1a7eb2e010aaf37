/* The handlers that XLA calls. They replay the library calls that _recording.py has written down,
 * on XLA's buffers and stream, and without Python. That module describes a program, and holds it to
 * MOST_WORDS. */
#include "native.h"

#include "xla.h"
#include <gpucoll/gpucoll.h>
#include <pthread.h>

enum { MOST_GPUS = 256, MOST_WORDS = 2048, SLOT_SHIFT = 48 };

#define LIBRARY(name) ((__typeof__(&gpucoll_##name))find_function("gpucoll_" #name))

/* The CPU's comes first. The lock makes one step of choosing a stream and of a program's calls. */
static struct {
    pthread_mutex_t lock;
    gpucoll_context *context;
} devices[1 + MOST_GPUS] = {[0 ... MOST_GPUS] = {PTHREAD_MUTEX_INITIALIZER, NULL}};

typedef struct step {
    const char *name;
    argument arguments[MOST_ARGUMENTS]; /* the first is left for the context */
} step;

static xla_error *fail(const xla_frame *frame, int code, const char *message) {
    return frame->api->create_error(&(xla_failure){{sizeof(xla_failure), NULL}, message, code});
}

static char *address_of_slot(const xla_frame *frame, int64_t slot) {
    const int64_t inputs = frame->arguments.count;
    return (slot <= inputs ? frame->arguments.at[slot - 1] : frame->results.at[slot - 1 - inputs])
        ->data;
}

static gpucoll_status run_program(const xla_frame *frame, gpucoll_context *context) {
    const xla_array *program = frame->attributes.at[0];
    uint64_t words[MOST_WORDS];
    memcpy(words, program->data, program->count * sizeof *words);
    for (size_t i = words[2]; i < program->count; i++) {
        uint64_t *address = &words[words[i]];
        const int64_t slot = (int64_t)(*address >> SLOT_SHIFT);
        const char *base = slot ? address_of_slot(frame, slot) : (char *)words;
        *address = (uintptr_t)base + *address % (1ULL << SLOT_SHIFT);
    }
    gpucoll_status status = GPUCOLL_OK;
    for (step *next = (step *)(words + words[1]); !status && next < (step *)(words + words[2]);
         next++) {
        next->arguments[0].pointer = context;
        status = run_function(next->name, next->arguments);
    }
    return status;
}

static xla_error *replay(const xla_frame *frame, int device, void *stream) {
    gpucoll_context **context = &devices[1 + device].context;
    const gpucoll_backend backend = device == HOST ? GPUCOLL_BACKEND_CPU : GPUCOLL_BACKEND_CUDA;
    pthread_mutex_lock(&devices[1 + device].lock);
    gpucoll_status status = *context ? 0 : LIBRARY(context_create)(backend, device, context);
    status = status ? status : LIBRARY(context_set_stream)(*context, stream);
    status = status ? status : run_program(frame, *context);
    pthread_mutex_unlock(&devices[1 + device].lock);
    const int code = status == GPUCOLL_ERROR_INVALID_ARGUMENT ? XLA_INVALID_ARGUMENT
                     : status == GPUCOLL_ERROR_OUT_OF_MEMORY  ? XLA_EXHAUSTED
                     : status == GPUCOLL_ERROR_OUT_OF_RANGE   ? XLA_OUT_OF_RANGE
                                                              : XLA_INTERNAL;
    return status ? fail(frame, code, LIBRARY(last_error)()) : NULL;
}

/* XLA first asks which version a handler speaks. Minor ones only add to what these use. */
static bool is_execution(const xla_frame *frame) {
    const xla_extension *question = frame->header.extension;
    if (question && question->type == XLA_METADATA) {
        question->metadata->version = (xla_version){
            {sizeof(xla_version), NULL}, 0, frame->api ? frame->api->version.minor : 1};
        question->metadata->traits = 0;
        return false;
    }
    return frame->stage == XLA_EXECUTE;
}

static xla_error *replay_on_cpu(const xla_frame *frame) {
    return is_execution(frame) ? replay(frame, HOST, NULL) : NULL;
}

static xla_error *replay_on_gpu(const xla_frame *frame) {
    if (!is_execution(frame)) {
        return NULL;
    }
    xla_stream_query stream = {{sizeof stream, NULL}, frame->context, NULL};
    xla_device_query gpu = {{sizeof gpu, NULL}, frame->context, 0};
    xla_error *error = frame->api->get_stream(&stream);
    error = error ? error : frame->api->get_device(&gpu);
    return error                    ? error
           : gpu.device < MOST_GPUS ? replay(frame, gpu.device, stream.stream)
                                    : fail(frame, XLA_INTERNAL, "gpucoll serves up to 256 GPUs");
}

NATIVE_FUNCTION(xla_handlers) {
    (void)args, (void)count;
    return Py_BuildValue("{sNsN}", "cpu", PyCapsule_New((void *)replay_on_cpu, NULL, NULL), "CUDA",
                         PyCapsule_New((void *)replay_on_gpu, NULL, NULL));
}

NATIVE_FUNCTION(on_xla_context) {
    const char *name = require_arguments(count, 2) ? PyBytes_AsString(args[0]) : NULL;
    const size_t gpu = name ? PyLong_AsSize_t(args[1]) : 0;
    if (PyErr_Occurred()) {
        return NULL;
    }
    gpucoll_status status = GPUCOLL_OK;
    if (gpu < MOST_GPUS) {
        PyThreadState *thread = PyEval_SaveThread();
        pthread_mutex_lock(&devices[1 + gpu].lock);
        const argument context = {.pointer = devices[1 + gpu].context};
        status = context.pointer ? run_function(name, &context) : status;
        pthread_mutex_unlock(&devices[1 + gpu].lock);
        PyEval_RestoreThread(thread);
    }
    return PyLong_FromLong(status);
}
