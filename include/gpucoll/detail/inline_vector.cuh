/* A fixed vector held by value. Include <gpucoll/device.cuh>. */
#ifndef GPUCOLL_DETAIL_INLINE_VECTOR_CUH
#define GPUCOLL_DETAIL_INLINE_VECTOR_CUH

#include <gpucoll/detail/refs.cuh>

namespace gpucoll {

/* Up to N elements, with the operations of fixedvec_ref: for a member of your own struct, shared
 * memory or a thread's own variable, on the GPU or the host. It is trivially constructible, so it
 * starts undefined: clear it first. Zero bytes, and `{}`, are an empty vector. */
template <class T, uint32_t N> class inline_vector {
    static_assert(cuda::std::is_trivially_copyable<T>::value, "elements are moved as bytes");
    static_assert(N >= 1 && N <= 1U << 31, "the size needs room for refused pushes in flight");

  public:
    using value_type = T;

    __host__ __device__ static constexpr uint32_t capacity() { return N; }
    /* Never above the capacity, even while pushes race. */
    __host__ __device__ uint32_t size() const {
        uint32_t size = gpucoll_detail_load32(&size_);
        return size < N ? size : N;
    }
    __host__ __device__ bool empty() const { return size() == 0; }
    __host__ __device__ bool full() const { return size() == N; }

    __host__ __device__ T *data() { return reinterpret_cast<T *>(bytes_); }
    __host__ __device__ const T *data() const { return reinterpret_cast<const T *>(bytes_); }
    __host__ __device__ T *begin() { return data(); }
    __host__ __device__ const T *begin() const { return data(); }
    __host__ __device__ T *end() { return data() + size(); }
    __host__ __device__ const T *end() const { return data() + size(); }
    __host__ __device__ T &operator[](uint32_t i) { return data()[i]; }
    __host__ __device__ const T &operator[](uint32_t i) const { return data()[i]; }

    /* Atomic. The position, or -1 if the vector is full. */
    __host__ __device__ int64_t push_back(const T &value) {
        T *added = emplace_back(value);
        return added ? added - data() : -1;
    }

    /* Atomic. The new element, or NULL if the vector is full. */
    template <class... Args> __host__ __device__ T *emplace_back(Args &&...args) {
        uint32_t position = grow(1);
        if (position >= N) {
            grow(~0U);
            return nullptr;
        }
        return detail::construct<T>(data() + position, cuda::std::forward<Args>(args)...);
    }

    /* The rest are serial. On an empty or a full vector they return false or NULL. */

    __host__ __device__ bool push_back_serial(const T &value) {
        if (size_ >= N) {
            return false;
        }
        detail::construct<T>(data() + size_++, value);
        return true;
    }

    __host__ __device__ bool pop_back(T *out = nullptr) {
        if (size_ == 0) {
            return false;
        }
        size_--;
        if (out) {
            *out = data()[size_];
        }
        return true;
    }

    __host__ __device__ T *back() { return size_ != 0 ? data() + size_ - 1 : nullptr; }
    __host__ __device__ const T *back() const { return size_ != 0 ? data() + size_ - 1 : nullptr; }

    /* New elements are zero bytes. False, with no change, past the capacity. */
    __host__ __device__ bool resize(uint64_t size) {
        if (size > N) {
            return false;
        }
        if (size > size_) {
            memset(bytes_ + size_ * sizeof(T), 0, (size - size_) * sizeof(T));
        }
        size_ = (uint32_t)size;
        return true;
    }

    __host__ __device__ void clear() { size_ = 0; }

  private:
    __host__ __device__ uint32_t grow(uint32_t by) {
#ifdef __CUDA_ARCH__
        /* The GPU has no atomics on a thread's own memory, and nvcc warns of an atomicAdd on it
         * even behind this test. */
        if (__isLocal(&size_)) {
            size_ += by;
            return size_ - by;
        }
        uint32_t before;
        asm volatile("atom.add.u32 %0, [%1], %2;" : "=r"(before) : "l"(&size_), "r"(by) : "memory");
        return before;
#else
        return __atomic_fetch_add(&size_, by, __ATOMIC_RELAXED);
#endif
    }

    alignas(T) unsigned char bytes_[N * sizeof(T)];
    uint32_t size_;
};

} // namespace gpucoll

#endif
