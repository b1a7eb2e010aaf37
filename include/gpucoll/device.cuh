/* CUDA C++ for your own kernels, in namespace gpucoll: scans, votes and allocation across warps and
 * blocks, typed forms of the views, and a vector held by value.
 *
 * It needs C++17, and compiles under NVRTC given the include folder of the toolkit's libcu++. It
 * does not assume that a warp runs in lockstep, or that it is full. Threads are numbered as CUDA
 * forms warps, x first, so blocks may have two or three dimensions. Each function says, in the
 * header that is included for it below, which threads must call it. */
#ifndef GPUCOLL_DEVICE_CUH
#define GPUCOLL_DEVICE_CUH

#include <gpucoll/view.h>

#include <gpucoll/detail/collectives.cuh>
#include <gpucoll/detail/hashset_ref.cuh>
#include <gpucoll/detail/inline_vector.cuh>
#include <gpucoll/detail/refs.cuh>
#include <gpucoll/detail/texture_iterator.cuh>

#endif
