/* The typed form of a hash set's view. Include <gpucoll/device.cuh>. */
#ifndef GPUCOLL_DETAIL_HASHSET_REF_CUH
#define GPUCOLL_DETAIL_HASHSET_REF_CUH

#include <cuda/std/type_traits>

#include <gpucoll/detail/hashset_view.h>

namespace gpucoll {

/* It works where the view does, under its rules, and only finds keys if Key is const. With a Key
 * whose size is not that of the set's keys it is not `valid`: it is empty, and refuses everything.
 */
template <class Key> class hashset_ref {
    static_assert(cuda::std::is_trivially_copyable<Key>::value, "keys are compared as bytes");
    static_assert(!cuda::std::is_floating_point<Key>::value, "a float is no key");
    static_assert(sizeof(Key) <= GPUCOLL_DETAIL_LONGEST_KEY, "a key has at most 64 bytes");

  public:
    using key_type = cuda::std::remove_const_t<Key>;

    __host__ __device__ explicit hashset_ref(gpucoll_hashset_view set)
        : view_(set.key_size == sizeof(Key) ? set : gpucoll_hashset_view{}) {}

    __host__ __device__ bool valid() const { return view_.slot_count != 0; }
    __host__ __device__ uint64_t capacity() const { return view_.capacity; }
    __host__ __device__ uint64_t size() const { return gpucoll_hashset_view_size(view_); }
    __host__ __device__ bool empty() const { return size() == 0; }

    /* The key's id, or -1 if it is new and the set is full. */
    __host__ __device__ int64_t insert(const key_type &key, bool *fresh = nullptr) const {
        static_assert(!cuda::std::is_const<Key>::value, "a ref of const keys is read-only");
        return gpucoll_hashset_view_insert(view(), &key, fresh);
    }

    /* The key's id, or -1. */
    __host__ __device__ int64_t find(const key_type &key) const {
        return gpucoll_hashset_view_find(view(), &key);
    }
    __host__ __device__ bool contains(const key_type &key) const { return find(key) >= 0; }

  private:
    /* The constants let the compiler drop the code for other sizes. */
    __host__ __device__ gpucoll_hashset_view view() const {
        gpucoll_hashset_view typed = view_;
        typed.key_size = sizeof(Key);
        typed.form = sizeof(Key) > 8                                        ? GPUCOLL_DETAIL_HASHED
                     : sizeof(Key) <= 4 && gpucoll_detail_is_narrow(&view_) ? GPUCOLL_DETAIL_NARROW
                                                                            : GPUCOLL_DETAIL_WIDE;
        return typed;
    }

    gpucoll_hashset_view view_;
};

} // namespace gpucoll

#endif
