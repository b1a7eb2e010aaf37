/* Arrays that are read through the texture unit. */
#ifndef GPUCOLL_TEXTURE_H
#define GPUCOLL_TEXTURE_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpucoll_texture gpucoll_texture;

/* Binds an array in GPU memory to the texture unit: at any offset, for every type, and any
 * number of arrays at once.
 *
 * What lies past the hardware's limits is read by ordinary loads, as is everything on the CPU.
 * The array outlives the texture, and no kernel that reads it writes it. On a CUDA context, an
 * array in host memory is a bad argument. */
gpucoll_status gpucoll_texture_create(gpucoll_context *ctx, gpucoll_span array,
                                      gpucoll_texture **out);

/* Unbinds the array, which stays as it is. Waits. */
void gpucoll_texture_destroy(gpucoll_texture *texture);

/* The array as an input or a table that is read through the texture unit. It is for reading. */
gpucoll_span gpucoll_texture_span(const gpucoll_texture *texture);

#ifdef __cplusplus
}
#endif
#endif
