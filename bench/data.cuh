// Making and checking the benchmark's data, on the GPU.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cuda_runtime.h>
#include <gpucoll/gpucoll.h>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

using u8 = uint8_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using ull = unsigned long long;

// A failure ends the row, and the run goes on.
inline void must(cudaError_t error) {
    if (error != cudaSuccess) {
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
    }
}

inline void must(gpucoll_status status) {
    if (status != GPUCOLL_OK) {
        throw std::runtime_error(gpucoll_last_error());
    }
}

// Creates a handle that lasts as long as the result: own(gpucoll_bitset_destroy,
// gpucoll_bitset_create, ctx, bits).
template <class T, class Create, class... Arguments>
std::unique_ptr<T, void (*)(T *)> own(void (*destroy)(T *), Create create, Arguments... arguments) {
    T *handle = nullptr;
    must(create(arguments..., &handle));
    return {handle, destroy};
}

// A random number for each i: the splitmix64 generator.
__host__ __device__ inline u64 random_at(u64 i) {
    u64 z = (i + 1) * 0x9E3779B97F4A7C15ULL;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
    return z ^ z >> 31;
}

// A number from 1 to 2^bits - 1, as likely as its reciprocal.
__device__ inline u32 zipf_at(u64 i, int bits) {
    return min(u32(exp2f(float(random_at(i) >> 40) * 0x1p-24f * float(bits))), (1U << bits) - 1);
}

// Whether item i is among a random share `density` of all items.
__device__ inline bool chosen_at(u64 i, double density) {
    return u32(random_at(i)) < density * 0x1p32;
}

// A permutation of the numbers below 2^bits.
__device__ inline u32 shuffled(u64 i, int bits) {
    const u64 mask = (1ULL << bits) - 1;
    const u64 spread = i * 0x9E3779B1 & mask;
    return u32((spread ^ spread >> (bits + 1) / 2) * 0x85EBCA6B & mask);
}

// The length of run i, where 2^bits runs share `total` items and the kth longest has a share of
// 1/k.
__device__ inline u32 zipf_length(u64 i, int bits, u64 total) {
    const double rank = shuffled(i, bits) + 1;
    const double end = double(1ULL << bits) + 1;
    const double scale = double(total) / log(end);
    return u32((rank + 1 == end ? total : u64(log(rank + 1) * scale)) - u64(log(rank) * scale));
}

inline int floor_log2(u64 n) {
    return 63 - __builtin_clzll(n);
}

template <class F> __global__ void per_thread_kernel(u64 n, F f) {
    const u64 i = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        f(i);
    }
}

// The kernel that users write by hand: one thread for each item.
template <class F> void per_thread(u64 n, F f) {
    if (n) {
        per_thread_kernel<<<(n + 255) / 256, 256>>>(n, f);
    }
}

template <class T> constexpr gpucoll_type type_of = GPUCOLL_RECORD(sizeof(T));
template <> inline constexpr gpucoll_type type_of<u8> = GPUCOLL_U8;
template <> inline constexpr gpucoll_type type_of<u32> = GPUCOLL_U32;
template <> inline constexpr gpucoll_type type_of<u64> = GPUCOLL_U64;
template <> inline constexpr gpucoll_type type_of<i16> = GPUCOLL_I16;
template <> inline constexpr gpucoll_type type_of<i32> = GPUCOLL_I32;
template <> inline constexpr gpucoll_type type_of<i64> = GPUCOLL_I64;
template <> inline constexpr gpucoll_type type_of<float> = GPUCOLL_F32;
template <> inline constexpr gpucoll_type type_of<double> = GPUCOLL_F64;

// GPU memory, filled with a pattern that no row produces. It starts `skew` elements off alignment.
template <class T> class buffer {
  public:
    explicit buffer(u64 count, u64 skew = 0) : count_(count), skew_(skew) {
        must(cudaMalloc(&base_, (count + skew + 1) * sizeof(T)));
        must(cudaMemset(base_, 0xAB, (count + skew + 1) * sizeof(T)));
    }
    buffer(const buffer &) = delete;
    ~buffer() { cudaFree(base_); }
    T *data() const { return base_ + skew_; }
    u64 size() const { return count_; }
    gpucoll_span span() const { return gpucoll_array(type_of<T>, data(), count_); }
    void zero() const { must(cudaMemsetAsync(data(), 0, count_ * sizeof(T))); }
    T at(u64 i) const {
        T value;
        must(cudaMemcpy(&value, data() + i, sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }

  private:
    T *base_;
    u64 count_, skew_;
};

template <class T, class F> void fill(T *out, u64 n, F f) {
    per_thread(n, [=] __device__(u64 i) { out[i] = f(i); });
}

// Floats are sevenths, so that their sums round. Returns the buffer's data.
template <class T> const T *fill_random(const buffer<T> &out) {
    fill(out.data(), out.size(), [] __device__(u64 i) {
        const u64 random = random_at(~i);
        return std::is_integral<T>::value ? T(random) : T(random % 1000) / 7;
    });
    return out.data();
}

inline void fill_bytes(void *out, u64 bytes) {
    fill(static_cast<u8 *>(out), bytes, [] __device__(u64 i) { return u8(random_at(~i)); });
}

// How many of the sorted values are less than `key`.
__device__ inline u32 count_below(const u32 *sorted, u64 n, u32 key) {
    u32 below = 0;
    for (auto left = u32(n); left > 1; left -= left / 2) {
        below += sorted[below + left / 2 - 1] < key ? left / 2 : 0;
    }
    return below + (n && sorted[below] < key);
}

template <class T> void copy(T *to, const T *from, u64 n) {
    must(cudaMemcpyAsync(to, from, n * sizeof(T), cudaMemcpyDefault));
}

// The sum of f(i) for every i below n.
template <class F> u64 sum_of(u64 n, F f) {
    const u64 threads = 1 << 18;
    const buffer<ull> total(1);
    ull *cell = total.data();
    total.zero();
    per_thread(threads, [=] __device__(u64 first) {
        ull sum = 0;
        for (u64 i = first; i < n; i += threads) {
            sum += f(i);
        }
        if (sum) {
            atomicAdd(cell, sum);
        }
    });
    must(cudaGetLastError());
    return total.at(0);
}

// Whether holds(i) for every i below n. If not, it says where.
template <class F> bool for_all(u64 n, F holds) {
    const buffer<ull> failures(2);
    ull *cells = failures.data();
    failures.zero();
    per_thread(n, [=] __device__(u64 i) {
        if (!holds(i)) {
            atomicAdd(cells, 1);
            atomicMax(cells + 1, n - i);
        }
    });
    must(cudaGetLastError());
    const ull wrong = failures.at(0);
    if (wrong) {
        fprintf(stderr, "%llu of %llu items are wrong, first item %llu\n", wrong, ull(n),
                n - failures.at(1));
    }
    return !wrong;
}

template <class A, class B> bool same(const A *a, const B *b, u64 n) {
    return for_all(n, [=] __device__(u64 i) { return a[i] == b[i]; });
}

inline bool same_bytes(const void *a, const void *b, u64 bytes) {
    return same(static_cast<const u8 *>(a), static_cast<const u8 *>(b), bytes);
}

// Floats may differ by what another order of adding them does.
template <class T> bool near(const T *found, const T *expected, u64 n) {
    const double tolerance = std::is_integral_v<T> ? 0 : sizeof(T) == 4 ? 1e-3 : 1e-10;
    return for_all(n, [=] __device__(u64 i) {
        return fabs(double(found[i] - expected[i])) <= tolerance * fabs(double(expected[i]));
    });
}

inline bool equal(const char *what, u64 found, u64 expected) {
    if (found != expected) {
        fprintf(stderr, "%s is %llu, not %llu\n", what, ull(found), ull(expected));
    }
    return found == expected;
}

template <class T> const T *elements(const gpucoll_span &span) {
    return static_cast<const T *>(span.data);
}
