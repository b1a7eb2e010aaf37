// The peers from cuCollections. The build gives this file its headers if the `cuco` option names
// them.
#include "peers.cuh"

#ifdef BENCH_HAS_CUCO
#include <cuco/static_map.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace {

// Its inserts are quickest with a value as wide as the key.
template <class Key> struct placed_key {
    const Key *keys;
    __device__ cuco::pair<Key, Key> operator()(u32 i) const { return {keys[i], i}; }
};

template <int Group, class Key> peer_map map_of(const Key *keys, u64 n, u64 distinct, u32 *out) {
    auto *made =
        new cuco::static_map{cuco::extent<size_t>{2 * distinct},
                             cuco::empty_key<Key>{~Key(0)},
                             cuco::empty_value<Key>{~Key(0)},
                             cuco::erased_key<Key>{~Key(1)},
                             cuda::std::equal_to<Key>{},
                             cuco::linear_probing<Group, cuco::default_hash_function<Key>>{}};
    const std::shared_ptr<std::remove_pointer_t<decltype(made)>> map(made);
    const auto pairs =
        thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), placed_key<Key>{keys});
    return {[=] { map->clear_async(); }, [=] { map->insert_async(pairs, pairs + n); },
            [=] { map->find_async(keys, keys + n, out); },
            [=](const void *gone, u64 count) {
                const auto *first = static_cast<const Key *>(gone);
                map->erase_async(first, first + count);
            }};
}

} // namespace

template <class Key>
std::array<peer_map, 2> cuco_maps(const Key *keys, u64 n, u64 distinct, u32 *out) {
    return {map_of<1>(keys, n, distinct, out), map_of<4>(keys, n, distinct, out)};
}

bool has_cuco() {
    return true;
}
#else
template <class Key> std::array<peer_map, 2> cuco_maps(const Key *, u64, u64, u32 *) {
    return {};
}

bool has_cuco() {
    return false;
}
#endif

template std::array<peer_map, 2> cuco_maps(const u32 *, u64, u64, u32 *);
template std::array<peer_map, 2> cuco_maps(const u64 *, u64, u64, u32 *);
