/* The texture iterator, alone and in CUB's and Thrust's algorithms. */
#include "kernel.cuh"

#include <cub/device/device_reduce.cuh>
#include <thrust/device_ptr.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>

using gpucoll::texture_iterator;

struct point {
    float x, y, z;

    __host__ __device__ bool operator==(point p) const { return x == p.x && y == p.y && z == p.z; }
};

template <class T> __host__ __device__ T element(int64_t i) {
    if constexpr (std::is_same_v<T, point>)
        return {(float)i, -0.5F * (float)i, 7};
    else
        return (T)(3 * i + 1);
}

/* A texture of element(0) and on, which starts one element off its allocation's alignment. */
template <class T> class table {
  public:
    explicit table(int64_t count) : memory_(elements(count)) {
        OK(gpucoll_texture_create(ctx, gpucoll_slice(memory_.span, 1, count), &texture_));
    }
    ~table() { gpucoll_texture_destroy(texture_); }
    gpucoll_texture_view view() const { return gpucoll_texture_get_view(texture_); }

  private:
    static std::vector<T> elements(int64_t count) {
        std::vector<T> all;
        for (int64_t i = -1; i < count; i++)
            all.push_back(element<T>(i));
        return all;
    }

    buffer<T> memory_;
    gpucoll_texture *texture_ = nullptr;
};

enum { COUNT = 70 };

template <class T> __host__ __device__ int move_about(gpucoll_texture_view view, int64_t i) {
    const texture_iterator<T> begin(view);
    const texture_iterator<T> end = begin + COUNT;
    REQUIRE(begin.valid() && begin[i] == element<T>(i) && *(begin + i) == element<T>(i));
    REQUIRE(*(i + begin) == element<T>(i) && *(end - (COUNT - i)) == element<T>(i));
    texture_iterator<T> it;
    it = begin + i;
    REQUIRE(*it++ == element<T>(i) && *it == element<T>(i + 1));
    REQUIRE(*++it == element<T>(i + 2) && it - begin == i + 2);
    REQUIRE(*it-- == element<T>(i + 2) && *--it == element<T>(i));
    REQUIRE(*(it += 2) == element<T>(i + 2) && it[-1] == element<T>(i + 1));
    REQUIRE(*(it -= 2) == element<T>(i) && it == begin + i && it != end);
    REQUIRE(it < end && end > it && it <= it && it >= begin && !(it < it) && !(it >= end));
    REQUIRE(*end == T{} && begin[-1] == T{} && begin[(int64_t)1 << 32] == T{});
    if constexpr (std::is_same_v<T, point>) {
        REQUIRE(it->y == element<T>(i).y);
    }
    const texture_iterator<uint16_t> mistyped(view);
    REQUIRE(!mistyped.valid() && *mistyped == 0);
    return 0;
}

template <class T> void expect_moves() {
    const table<T> texture(COUNT);
    gpucoll_texture_view view = texture.view();
    /* The second round reads half by loads, as if it were past the hardware's limit. */
    for (int round = 0; round < 2; round++, view.reach /= 2) {
        clear_notes();
        note("elements of %zu bytes, reach %u", sizeof(T), view.reach);
        expect_holds(COUNT - 2, [=] __host__ __device__(uint64_t i) -> int {
            return move_about<T>(view, (int64_t)i);
        });
    }
}

START_TEST(an_iterator_keeps_its_texture_as_it_moves) {
    expect_moves<uint8_t>();
    expect_moves<int32_t>();
    expect_moves<double>();
    expect_moves<point>();
}
END_TEST

struct height {
    __host__ __device__ double operator()(point p) const { return p.z - p.y; }
};

static_assert(
    std::is_same_v<
        thrust::iterator_system<thrust::transform_iterator<height, texture_iterator<point>>>::type,
        thrust::device_system_tag>);

START_TEST(cub_and_thrust_read_through_it) {
    if (place == ON_CPU)
        return;
    const int n = 10007;
    const table<double> numbers(n);
    const table<point> points(n);
    const texture_iterator<double> first(numbers.view());
    const buffer<double> out(n);

    /* With no policy, Thrust picks the GPU from the iterators. */
    thrust::transform(first + 5, first + n, thrust::make_constant_iterator(0.5),
                      thrust::device_pointer_cast(out.data()), cuda::std::multiplies<double>());
    const std::vector<double> halves = out.to_host();
    for (int i = 0; i < n; i++)
        if (!EXPECT(halves[i] == (i < n - 5 ? element<double>(i + 5) / 2 : 0)))
            break;

    const auto heights =
        thrust::make_transform_iterator(texture_iterator<point>(points.view()), height());
    size_t bytes = 0;
    EXPECT_EQ(cub::DeviceReduce::Sum(nullptr, bytes, heights, out.data(), n), cudaSuccess);
    const buffer<char> scratch(bytes);
    EXPECT_EQ(cub::DeviceReduce::Sum(scratch.data(), bytes, heights, out.data(), n), cudaSuccess);
    EXPECT(out.to_host()[0] == 7.0 * n + 0.25 * n * (n - 1));
}
END_TEST

SUITE(EACH_BACKEND, an_iterator_keeps_its_texture_as_it_moves, cub_and_thrust_read_through_it)
