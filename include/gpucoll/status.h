/* Status codes and error messages. */
#ifndef GPUCOLL_STATUS_H
#define GPUCOLL_STATUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpucoll_status {
    GPUCOLL_OK = 0,
    GPUCOLL_ERROR_INVALID_ARGUMENT = 1,
    GPUCOLL_ERROR_OUT_OF_MEMORY = 2,
    GPUCOLL_ERROR_NO_DEVICE = 3,    /* no driver, no such GPU, or built without CUDA */
    GPUCOLL_ERROR_DEVICE = 4,       /* CUDA reported an error; the message holds its text */
    GPUCOLL_ERROR_OUT_OF_RANGE = 5, /* data fault */
    GPUCOLL_ERROR_OVERFLOW = 6      /* data fault */
} gpucoll_status;

/* The version of the library that is loaded, such as "0.3.0". */
const char *gpucoll_version(void);

/* The name of a status as it is spelt in C, such as "GPUCOLL_OK". */
const char *gpucoll_status_name(gpucoll_status status);

/* Describes this thread's latest failure in one sentence: the call, the argument and the
 * figures. */
const char *gpucoll_last_error(void);

#ifdef __cplusplus
}
#endif
#endif
