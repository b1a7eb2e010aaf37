/* Runs the snippets of docs/kernels.md. */
#include "kernel.cuh"
#include "kernels_page.cuh"

#include <algorithm>

START_TEST(file_all_loses_nothing) {
    enum { COUNT = 1000, BINS = 7 };
    std::vector<uint32_t> keys;
    std::vector<float> values;
    for (uint32_t i = 0; i < COUNT; i++) {
        keys.push_back(i * BINS / COUNT);
        values.push_back((float)i);
    }
    gpucoll_fixedvec *bins = nullptr;
    gpucoll_bitset *filed = nullptr;
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_F32, BINS, 4, &bins));
    OK(gpucoll_bitset_create(ctx, COUNT, &filed));
    OK(file_all(ctx, bins, filed, buffer<uint32_t>(keys).data(), buffer<float>(values).data()));
    EXPECT_USAGE(gpucoll_fixedvec_usage, bins, COUNT, COUNT / BINS + 1, 0);
    std::vector<float> got(COUNT);
    std::vector<uint32_t> owners(COUNT);
    OK(gpucoll_fixedvec_expand(bins, GPUCOLL_NONE, gpucoll_array(GPUCOLL_F32, got.data(), COUNT),
                               gpucoll_array(GPUCOLL_U32, owners.data(), COUNT), GPUCOLL_NONE,
                               nullptr));
    std::sort(got.begin(), got.end());
    EXPECT(got == values && owners == keys);
    gpucoll_bitset_destroy(filed);
    gpucoll_fixedvec_destroy(bins);
}
END_TEST

START_TEST(repeat_writes_each_number) {
    const buffer<uint32_t> numbers(std::vector<uint32_t>{2, 0, 3, 1});
    const buffer<uint64_t> used(1);
    const buffer<uint32_t> out(7);
    repeat<<<2, 256>>>(numbers.data(), 4, used.data(), out.data());
    EXPECT_EQ(used.to_host()[0], 6);
    EXPECT(out.to_host() == std::vector<uint32_t>({2, 2, 3, 3, 3, 1, 0}));
}
END_TEST

SUITE(1 << ON_DEVICE, file_all_loses_nothing, repeat_writes_each_number)
