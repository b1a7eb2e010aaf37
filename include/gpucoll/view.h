/* Views: the containers inside your own kernels and threads.
 *
 * A view is a small struct, passed by value, that owns nothing. It lasts until its container is
 * resized, copied into or destroyed. Use a CUDA context's views in kernels, ordered against the
 * context's stream, and a CPU context's in host threads. Batch calls and view calls may take turns
 * on a container, but not run at once.
 *
 * Calls are atomic against one another unless marked serial, and order no other memory unless they
 * say so. None reads or writes outside its container, whatever index, id or size it is given. A
 * refusal shows in the return value and in the container's `usage`, and is no fault. A size counts
 * elements that are reserved, and perhaps not yet written; `usage` is exact once the view calls
 * have finished.
 *
 * This header compiles as C11, C++17 and CUDA, and under NVRTC, where it needs no system header and
 * leaves out the exported functions. Each container's calls are described in the header that is
 * included for it below. */
#ifndef GPUCOLL_VIEW_H
#define GPUCOLL_VIEW_H

#include <gpucoll/detail/bitset_view.h>
#include <gpucoll/detail/fixedvec_view.h>
#include <gpucoll/detail/hashset_view.h>
#include <gpucoll/detail/texture_view.h>
#include <gpucoll/detail/vecarray_view.h>

#ifndef __CUDACC_RTC__

#include <gpucoll/bitset.h>
#include <gpucoll/fixedvec.h>
#include <gpucoll/hashset.h>
#include <gpucoll/texture.h>
#include <gpucoll/vecarray.h>

#ifdef __cplusplus
extern "C" {
#endif

/* None of these waits. NULL gives the view of all zero bytes, which acts as an empty container. */

/* A view that tests, sets, resets and claims bits. */
gpucoll_bitset_view gpucoll_bitset_get_view(gpucoll_bitset *set);

/* A view that only tests bits. */
gpucoll_bitset_const_view gpucoll_bitset_get_const_view(const gpucoll_bitset *set);

/* A view that allocates vectors and finds their elements. */
gpucoll_vecarray_view gpucoll_vecarray_get_view(gpucoll_vecarray *array);

/* A view that pushes, pops and finds elements. */
gpucoll_fixedvec_view gpucoll_fixedvec_get_view(gpucoll_fixedvec *vec);

/* A view that inserts and finds keys. */
gpucoll_hashset_view gpucoll_hashset_get_view(gpucoll_hashset *set);

/* A view that reads elements through the texture unit. */
gpucoll_texture_view gpucoll_texture_get_view(const gpucoll_texture *texture);

#ifdef __cplusplus
}
#endif
#endif
#endif
