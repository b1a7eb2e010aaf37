/* An iterator over a texture view. Include <gpucoll/device.cuh>. */
#ifndef GPUCOLL_DETAIL_TEXTURE_ITERATOR_CUH
#define GPUCOLL_DETAIL_TEXTURE_ITERATOR_CUH

#include <cuda/std/iterator>
#include <cuda/std/type_traits>
#ifndef __CUDACC_RTC__
#include <new>
#include <thrust/iterator/iterator_facade.h>
#endif

#include <gpucoll/detail/texture_view.h>

namespace gpucoll {

/* A read-only random-access iterator for kernels, and for CUB's and Thrust's algorithms. Any thread
 * may move it; it is read where the view can be. Outside the texture it reads zero bytes, as it
 * does everywhere if it is not `valid`, which needs a T of the texture's element size. */
template <class T> class texture_iterator {
    static_assert(cuda::std::is_trivially_copyable<T>::value, "elements are fetched as bytes");

  public:
    using value_type = cuda::std::remove_const_t<T>;
    using reference = value_type;
    using difference_type = int64_t;
#ifdef __CUDACC_RTC__
    using iterator_category = cuda::std::random_access_iterator_tag;
#else
    /* The tag of Thrust's own device iterators. With any plainer one, even
     * random_access_device_iterator_tag, Thrust would run its algorithms on the host. */
    using iterator_category =
        typename thrust::iterator_facade<texture_iterator, char, thrust::device_system_tag,
                                         thrust::random_access_traversal_tag,
                                         char>::iterator_category;
#endif

    /* Holds the fetched element for `->`. */
    struct pointer {
        value_type value;
        __host__ __device__ const value_type *operator->() const { return &value; }
    };

    texture_iterator() = default;
    __host__ __device__ explicit texture_iterator(gpucoll_texture_view view, int64_t position = 0)
        : view_(view), position_(position) {}

    __host__ __device__ bool valid() const {
        return view_.element_size == sizeof(T);
    }

    __host__ __device__ value_type operator[](int64_t offset) const {
        alignas(T) unsigned char bytes[sizeof(T)] = {};
        read((uint64_t)position_ + (uint64_t)offset, bytes);
        const void *element = bytes;
        return *static_cast<const value_type *>(element);
    }
    __host__ __device__ value_type operator*() const {
        return (*this)[0];
    }
    __host__ __device__ pointer operator->() const {
        return {**this};
    }

    __host__ __device__ texture_iterator &operator+=(int64_t n) {
        position_ += n;
        return *this;
    }
    __host__ __device__ texture_iterator &operator-=(int64_t n) {
        return *this += -n;
    }
    __host__ __device__ texture_iterator &operator++() {
        return *this += 1;
    }
    __host__ __device__ texture_iterator &operator--() {
        return *this -= 1;
    }
    __host__ __device__ texture_iterator operator++(int) {
        return ++*this - 1;
    }
    __host__ __device__ texture_iterator operator--(int) {
        return --*this + 1;
    }

    __host__ __device__ texture_iterator operator+(int64_t n) const {
        return texture_iterator(view_, position_ + n);
    }
    __host__ __device__ texture_iterator operator-(int64_t n) const {
        return *this + -n;
    }
    __host__ __device__ friend texture_iterator operator+(int64_t n, const texture_iterator &it) {
        return it + n;
    }

    /* Distances and comparisons are between iterators over one texture. */

    __host__ __device__ int64_t operator-(const texture_iterator &it) const {
        return position_ - it.position_;
    }
    __host__ __device__ bool operator==(const texture_iterator &it) const {
        return *this - it == 0;
    }
    __host__ __device__ bool operator!=(const texture_iterator &it) const {
        return *this - it != 0;
    }
    __host__ __device__ bool operator<(const texture_iterator &it) const {
        return *this - it < 0;
    }
    __host__ __device__ bool operator>(const texture_iterator &it) const {
        return *this - it > 0;
    }
    __host__ __device__ bool operator<=(const texture_iterator &it) const {
        return *this - it <= 0;
    }
    __host__ __device__ bool operator>=(const texture_iterator &it) const {
        return *this - it >= 0;
    }

  private:
    /* gpucoll_texture_view_read, with the element's size as a constant. */
    __host__ __device__ __forceinline__ void read(uint64_t i, void *out) const {
        if (!valid() || i >= view_.count) {
            return;
        }
#ifdef __CUDA_ARCH__
        if (i < view_.reach) {
            gpucoll_detail_fetch<sizeof(T)>(view_, (uint32_t)i, out);
            return;
        }
#endif
        const char *from = static_cast<const char *>(view_.data) + i * sizeof(T);
        if ((uint64_t)view_.data % alignof(T) == 0) {
            ::new (out) value_type(*reinterpret_cast<const T *>(from));
        } else {
            memcpy(out, from, sizeof(T));
        }
    }

    gpucoll_texture_view view_ = {};
    int64_t position_ = 0;
};

} // namespace gpucoll

#endif
