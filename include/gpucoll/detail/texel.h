/* Fetches from a one-dimensional texture object whose texels are unsigned integers. */
#ifndef GPUCOLL_DETAIL_TEXEL_H
#define GPUCOLL_DETAIL_TEXEL_H

#include <gpucoll/detail/base.h>

#ifdef __CUDACC__

/* Texel `t`. `Texel` has the texture's texel size: uint8_t, uint16_t, uint32_t, uint64_t or uint2,
 * or uint4. */
template <class Texel>
__device__ __forceinline__ Texel gpucoll_detail_texel(uint64_t object, uint32_t t) {
    return tex1Dfetch<Texel>((cudaTextureObject_t)object, (int)t);
}

template <>
__device__ __forceinline__ uint64_t gpucoll_detail_texel<uint64_t>(uint64_t object, uint32_t t) {
    uint2 halves = gpucoll_detail_texel<uint2>(object, t);
    return (uint64_t)halves.y << 32 | halves.x;
}

#endif
#endif
