/* Typed forms of one vector of a view. Include <gpucoll/device.cuh>.
 *
 * They work where the view does, under its rules, and are read-only for a const T. With a bad id,
 * or a T whose size is not the container's element size, a ref is not `valid`: it is empty, and
 * refuses everything. `operator[]` does not check its index. */
#ifndef GPUCOLL_DETAIL_REFS_CUH
#define GPUCOLL_DETAIL_REFS_CUH

#include <cuda/std/type_traits>
#include <cuda/std/utility>
#ifndef __CUDACC_RTC__
#include <new>
#endif

#include <gpucoll/detail/fixedvec_view.h>
#include <gpucoll/detail/vecarray_view.h>

namespace gpucoll {
namespace detail {

/* Builds a T at `room`, by a constructor or else as an aggregate. NULL gives NULL. */
template <class T, class... Args> __host__ __device__ T *construct(void *room, Args &&...args) {
    if (!room) {
        return nullptr;
    }
    if constexpr (cuda::std::is_constructible<T, Args...>::value) {
        return ::new (room) T(cuda::std::forward<Args>(args)...);
    } else {
        return ::new (room) T{cuda::std::forward<Args>(args)...};
    }
}

/* A view and an id in it. */
template <class T, class View> class vector_of {
    static_assert(cuda::std::is_trivially_copyable<T>::value, "elements are moved as bytes");

  public:
    using value_type = cuda::std::remove_const_t<T>;

    __host__ __device__ bool valid() const { return id_ < view_.vectors; }

  protected:
    __host__ __device__ vector_of(View view, uint64_t id) : view_(view), id_(id) {
        view_.vectors = view.element_size == sizeof(T) ? view.vectors : 0;
    }

    /* The constant size lets the compiler drop the copies for other sizes. */
    __host__ __device__ View view() const {
        View typed = view_;
        typed.element_size = sizeof(T);
        return typed;
    }

    __host__ __device__ View writable() const {
        static_assert(!cuda::std::is_const<T>::value, "a ref of const elements is read-only");
        return view();
    }

    View view_;
    uint64_t id_;
};

} // namespace detail

/* Vector `id` of a vecarray. It reads the vector's place once, so that loops over it are plain
 * loads; make a new ref to see another thread's allocation. */
template <class T> class vecarray_ref : public detail::vector_of<T, gpucoll_vecarray_view> {
  public:
    __host__ __device__ vecarray_ref(gpucoll_vecarray_view array, uint64_t id)
        : detail::vector_of<T, gpucoll_vecarray_view>(array, id),
          data_(static_cast<T *>(gpucoll_vecarray_view_data(this->view(), id))),
          size_(gpucoll_vecarray_view_size(this->view(), id)) {}

    /* Makes this a new vector of undefined values; false, and empty, if it is refused. */
    __host__ __device__ bool alloc(uint64_t size) {
        data_ = static_cast<T *>(gpucoll_vecarray_view_alloc(this->writable(), this->id_, size));
        size_ = data_ ? size : 0;
        return data_ != nullptr;
    }

    __host__ __device__ uint64_t size() const { return size_; }
    __host__ __device__ bool empty() const { return size_ == 0; }
    __host__ __device__ T *data() const { return data_; }
    __host__ __device__ T *begin() const { return data_; }
    __host__ __device__ T *end() const { return data_ + size_; }
    __host__ __device__ T &operator[](uint64_t i) const { return data_[i]; }

  private:
    T *data_;
    uint64_t size_;
};

/* Vector `id` of a fixedvec. */
template <class T> class fixedvec_ref : public detail::vector_of<T, gpucoll_fixedvec_view> {
  public:
    using value_type = cuda::std::remove_const_t<T>;

    __host__ __device__ explicit fixedvec_ref(gpucoll_fixedvec_view vec, uint64_t id = 0)
        : detail::vector_of<T, gpucoll_fixedvec_view>(vec, id) {}

    __host__ __device__ uint64_t capacity() const { return this->view_.capacity; }
    __host__ __device__ uint64_t size() const {
        return gpucoll_fixedvec_view_size(this->view(), this->id_);
    }
    __host__ __device__ bool empty() const { return size() == 0; }
    __host__ __device__ bool full() const {
        return gpucoll_fixedvec_view_full(this->view(), this->id_);
    }
    __host__ __device__ T *data() const {
        return static_cast<T *>(gpucoll_fixedvec_view_data(this->view(), this->id_));
    }
    __host__ __device__ T *begin() const { return data(); }
    __host__ __device__ T *end() const { return data() + size(); }
    __host__ __device__ T &operator[](uint64_t i) const { return data()[i]; }

    /* Appends atomically. Returns the position, or -1 if the vector is full. */
    __host__ __device__ int64_t push_back(const value_type &value) const {
        T *added = emplace_back(value);
        return added ? added - data() : -1;
    }

    /* Appends atomically an element built from `args`. Returns it, or NULL if the vector is full.
     */
    template <class... Args> __host__ __device__ T *emplace_back(Args &&...args) const {
        return detail::construct<T>(gpucoll_fixedvec_view_emplace(this->writable(), this->id_),
                                    cuda::std::forward<Args>(args)...);
    }

    /* The rest are serial, and act as the view's calls do. */

    __host__ __device__ bool push_back_serial(const value_type &value) const {
        return gpucoll_fixedvec_view_push_serial(this->writable(), this->id_, &value);
    }
    __host__ __device__ bool pop_back(value_type *out = nullptr) const {
        return gpucoll_fixedvec_view_pop(this->writable(), this->id_, out);
    }
    __host__ __device__ T *back() const {
        return static_cast<T *>(gpucoll_fixedvec_view_back(this->view(), this->id_));
    }
    __host__ __device__ bool resize(uint64_t size) const {
        return gpucoll_fixedvec_view_resize(this->writable(), this->id_, size);
    }
    __host__ __device__ void clear() const { resize(0); }
};

} // namespace gpucoll

#endif
