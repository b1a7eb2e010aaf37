// CUB's radix sort. It is slow to compile, so each width of key has a file of its own.
#pragma once

#include "move/copy.cuh"
#include "sort.cuh"
#include <cub/device/device_radix_sort.cuh>

namespace gc {

template <class Key> void sort_with_cub(gc_task *task, const gc_sort_job &job) {
    const auto stream = static_cast<cudaStream_t>(task->stream);
    const auto *keys = static_cast<const Key *>(job.keys.data);
    auto *sorted = static_cast<Key *>(job.sorted.data);
    auto *order = static_cast<uint32_t *>(job.moved.data);
    const auto n = (uint32_t)job.length.bound;
    uint32_t *places = nullptr;
    size_t bytes = 0;
    const auto sort = [&](void *space) {
        constexpr int BITS = 8 * sizeof(Key);
        // CUB would report an earlier error of this thread as its own.
        (void)cudaGetLastError();
        gc_cuda_check(task, job.moved.type
                                ? cub::DeviceRadixSort::SortPairs(space, bytes, keys, sorted,
                                                                  places, order, n, 0, BITS, stream)
                                : cub::DeviceRadixSort::SortKeys(space, bytes, keys, sorted, n, 0,
                                                                 BITS, stream));
    };
    sort(nullptr);
    void *space = scratch<char>(task, bytes);
    if (job.moved.type) {
        places = scratch<uint32_t>(task, n);
        copy_numbers(task, gc_counting_input(GPUCOLL_U32), job.length, places);
    }
    if (!task->status) {
        sort(space);
    }
}

} // namespace gc
