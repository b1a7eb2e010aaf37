/* The texture's view call. Include <gpucoll/view.h>, which gives the rules for all of them. */
#ifndef GPUCOLL_DETAIL_TEXTURE_VIEW_H
#define GPUCOLL_DETAIL_TEXTURE_VIEW_H

#include <gpucoll/detail/element.h>
#include <gpucoll/detail/layout.h>
#include <gpucoll/detail/texel.h>

#ifdef __CUDA_ARCH__

template <class Texel, uint32_t Size>
static __device__ __forceinline__ void gpucoll_detail_fetch_as(gpucoll_texture_view view,
                                                               uint32_t i, void *out) {
    uint32_t texels = (Size != 0 ? Size : view.element_size) / (uint32_t)sizeof(Texel);
#pragma unroll
    for (uint32_t k = 0; k < texels; k++) {
        Texel texel = gpucoll_detail_texel<Texel>(view.object, view.lead + i * texels + k);
        char *to = (char *)out + k * sizeof(Texel);
        if (Size != 0) {
            memcpy(to, &texel, sizeof(Texel));
        } else {
            gpucoll_detail_copy_element(to, &texel, sizeof(Texel));
        }
    }
}

/* Element i, which is below the view's reach. `Size` is its size where `out` is a variable that
 * should stay in registers, and otherwise 0. */
template <uint32_t Size>
static __device__ __forceinline__ void gpucoll_detail_fetch(gpucoll_texture_view view, uint32_t i,
                                                            void *out) {
    if (view.texel_size == 4) {
        gpucoll_detail_fetch_as<uint32_t, Size>(view, i, out);
    } else if (view.texel_size == 8) {
        gpucoll_detail_fetch_as<uint2, Size>(view, i, out);
    } else if (view.texel_size == 16) {
        gpucoll_detail_fetch_as<uint4, Size>(view, i, out);
    } else if (view.texel_size == 2) {
        gpucoll_detail_fetch_as<uint16_t, Size>(view, i, out);
    } else {
        gpucoll_detail_fetch_as<uint8_t, Size>(view, i, out);
    }
}

#endif

/* Writes element i to `out`, which needs no alignment. False, with nothing written, out of range or
 * if `out` is NULL. */
GPUCOLL_INLINE bool gpucoll_texture_view_read(gpucoll_texture_view view, uint64_t i, void *out) {
    if (i >= view.count || !out) {
        return false;
    }
#ifdef __CUDA_ARCH__
    if (i < view.reach) {
        gpucoll_detail_fetch<0>(view, (uint32_t)i, out);
        return true;
    }
#endif
    gpucoll_detail_copy_element(out, (const unsigned char *)view.data + i * view.element_size,
                                view.element_size);
    return true;
}

#endif
