"""A CuPy kernel finds the distinct squares modulo 1000, and files them by their last digit."""

import cupy
import gpucoll

SOURCE = """
#include <gpucoll/view.h>

extern "C" __global__ void find_squares(gpucoll_bitset_view seen, gpucoll_fixedvec_view by_digit) {
    uint64_t i = blockIdx.x * blockDim.x + threadIdx.x;
    int square = i * i % gpucoll_bitset_view_size(seen);
    if (gpucoll_bitset_view_set(seen, square)) {
        gpucoll_fixedvec_view_push(by_digit, square % 10, &square);
    }
}
"""
find_squares = cupy.RawKernel(SOURCE, "find_squares", options=(f"-I{gpucoll.get_include()}",))

seen = gpucoll.Bitset(1000, device="cuda")
by_digit = gpucoll.FixedVec("int32", vectors=10, capacity=100, device="cuda")
find_squares((4096,), (256,), (seen.view(), by_digit.view()))

print("squares:", seen.count())
print("ending in 5:", gpucoll.sort(by_digit[5]).tolist())
