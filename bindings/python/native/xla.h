/* What a handler needs of the C interface to XLA's FFI, whose major version is 0. Only jaxlib ships
 * its header, so the structs are declared here, as far as they are used. A test holds them to it.
 */
#ifndef GPUCOLL_NATIVE_XLA_H
#define GPUCOLL_NATIVE_XLA_H

#include <stddef.h>
#include <stdint.h>

enum { XLA_METADATA = 1, XLA_EXECUTE = 3 };
enum { XLA_INVALID_ARGUMENT = 3, XLA_EXHAUSTED = 8, XLA_OUT_OF_RANGE = 11, XLA_INTERNAL = 13 };

typedef struct xla_error xla_error;

/* How most of them start. */
typedef struct xla_header {
    size_t size;
    struct xla_extension *extension;
} xla_header;

typedef struct xla_version {
    xla_header header;
    int major;
    int minor;
} xla_version;

typedef struct xla_metadata {
    size_t size;
    xla_version version;
    uint32_t traits;
} xla_metadata;

typedef struct xla_extension {
    size_t size;
    int type;
    struct xla_extension *next;
    xla_metadata *metadata; /* if that is its type */
} xla_extension;

typedef struct xla_failure {
    xla_header header;
    const char *message;
    int code;
} xla_failure;

typedef struct xla_stream_query {
    xla_header header;
    void *context;
    void *stream;
} xla_stream_query;

typedef struct xla_device_query {
    xla_header header;
    void *context;
    int32_t device;
} xla_device_query;

typedef struct xla_api {
    xla_header header;
    xla_version version;
    const void *internal;
    xla_error *(*create_error)(xla_failure *failure);
    void *before_streams[3];
    xla_error *(*get_stream)(xla_stream_query *query);
    void *before_devices[12];
    xla_error *(*get_device)(xla_device_query *query);
} xla_api;

typedef struct xla_buffer {
    xla_header header;
    int type;
    char *data;
} xla_buffer;

typedef struct xla_buffers {
    xla_header header;
    int64_t count;
    int *kinds;
    xla_buffer **at;
} xla_buffers;

typedef struct xla_array {
    int type;
    size_t count;
    const void *data;
} xla_array;

typedef struct xla_attributes {
    xla_header header;
    int64_t count;
    int *kinds;
    void *names;
    xla_array **at;
} xla_attributes;

typedef struct xla_frame {
    xla_header header;
    const xla_api *api;
    void *context;
    int stage;
    xla_buffers arguments;
    xla_buffers results;
    xla_attributes attributes;
} xla_frame;

#endif
