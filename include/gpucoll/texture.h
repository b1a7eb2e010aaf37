/* Arrays that are read through the texture unit. */
#ifndef GPUCOLL_TEXTURE_H
#define GPUCOLL_TEXTURE_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads an array in GPU memory through the texture unit: at any offset, for every type, and any
 * number at once. What lies past the hardware's limits is read by ordinary loads, as is everything
 * on the CPU. The array outlives the texture, and no kernel that reads it writes it. Destroy waits.
 * On a CUDA context, an array in host memory is a bad argument. */
typedef struct gpucoll_texture gpucoll_texture;

gpucoll_status gpucoll_texture_create(gpucoll_context *ctx, gpucoll_span array,
                                      gpucoll_texture **out);
void gpucoll_texture_destroy(gpucoll_texture *texture);
/* The array as an input or a table, for reading. */
gpucoll_span gpucoll_texture_span(const gpucoll_texture *texture);

#ifdef __cplusplus
}
#endif
#endif
