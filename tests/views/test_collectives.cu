/* Scans, votes and allocation, in blocks of many shapes from which some threads have exited. */
#include "kernel.cuh"

#include <algorithm>

/* Each block of a grid loses its threads in one of these ways. */
enum { NONE_LEAVE, TAIL_LEAVES, HALF_LEAVE, MOST_LEAVE, WARPS_LEAVE, LAST_LANES_STAY, WAYS };

static bool stays_in(uint64_t way, uint64_t rank, uint64_t threads, uint64_t luck) {
    switch (way) {
    case TAIL_LEAVES: return rank < threads * 3 / 5;
    case HALF_LEAVE: return luck % 2 == 0;
    case MOST_LEAVE: return luck % 8 == 0;
    case WARPS_LEAVE: return rank / 32 % 3 == 1;
    case LAST_LANES_STAY: return rank % 32 == 31;
    default: return true;
    }
}

struct grid {
    dim3 block;
    uint64_t blocks;
    std::vector<uint8_t> stays;

    grid(dim3 block, uint64_t blocks) : block(block), blocks(blocks) {
        const uint64_t threads = threads_in(block);
        for (uint64_t i = 0; i < blocks * threads; i++)
            stays.push_back(stays_in(i / threads % WAYS, i % threads, threads, mix(i)));
    }

    template <class Result, class F> std::vector<Result> run(F f) const {
        return ::run<Result>(blocks, block, f, buffer<uint8_t>(stays).data());
    }

    /* Calls `check` with the threads that stay in each group, up to the first failure. */
    template <class Check> void each_group(uint64_t width, Check check) const {
        const uint64_t threads = threads_in(block);
        const unsigned before = failures();
        for (uint64_t b = 0; b < blocks; b++) {
            for (uint64_t first = 0; first < threads && failures() == before; first += width) {
                std::vector<uint64_t> group;
                for (uint64_t rank = first; rank < std::min(first + width, threads); rank++)
                    if (stays[b * threads + rank])
                        group.push_back(b * threads + rank);
                clear_notes();
                note("block %" PRIu64 " of %ux%ux%u, width %" PRIu64 ", from thread %" PRIu64, b,
                     block.x, block.y, block.z, width, first);
                check(group);
            }
        }
    }
};

static std::vector<grid> grids() {
    std::vector<grid> all;
    for (dim3 block : {dim3(1), dim3(35), dim3(9, 7), dim3(8, 8, 4), dim3(5, 11, 13), dim3(1024)})
        all.emplace_back(block, small_sizes ? WAYS : 4 * WAYS);
    return all;
}

/* Matrices of determinant 1: they do not commute, and no product of them decays to zero. */
template <class T> struct matrix {
    T a, b, c, d;

    __host__ __device__ static matrix number(uint64_t i) {
        const T x = (T)(i * 2654435761U >> 7);
        const T y = (T)(i * 40503 + 1);
        return {(T)(1 + x * y), x, y, 1};
    }
    __host__ __device__ matrix operator*(matrix m) const {
        return {(T)(a * m.a + b * m.c), (T)(a * m.b + b * m.d), (T)(c * m.a + d * m.c),
                (T)(c * m.b + d * m.d)};
    }
    bool operator==(matrix m) const { return a == m.a && b == m.b && c == m.c && d == m.d; }
};

/* Three bytes, so not a whole word: the latest values of a run. */
struct latest {
    uint8_t bytes[3];

    __host__ __device__ static latest number(uint64_t i) { return {{(uint8_t)(i % 255 + 1)}}; }
    __host__ __device__ latest operator*(latest next) const {
        if (next.bytes[1] == 0)
            return {{next.bytes[0], bytes[0], bytes[1]}};
        return {{next.bytes[0], next.bytes[1], next.bytes[2] ? next.bytes[2] : bytes[0]}};
    }
    bool operator==(latest other) const { return memcmp(bytes, other.bytes, 3) == 0; }
};

template <class T> struct scans {
    T plain, inclusive, inclusive_total, exclusive, exclusive_total;
};

template <int Width, class T> void expect_scans() {
    const T init = T::number(77);
    for (const grid &g : grids()) {
        const auto got = g.run<scans<T>>([=] __device__(uint64_t i) {
            const auto times = [](T x, T y) { return x * y; };
            const T value = T::number(i);
            scans<T> r;
            r.plain = gpucoll::warp_scan<Width>(value, times);
            r.inclusive = gpucoll::warp_scan<Width>(value, times, init, &r.inclusive_total);
            r.exclusive =
                gpucoll::warp_scan_exclusive<Width>(value, times, init, &r.exclusive_total);
            return r;
        });
        g.each_group(Width, [&](const std::vector<uint64_t> &group) {
            T plain = init;
            T running = init;
            for (uint64_t i : group) {
                EXPECT(got[i].exclusive == running);
                running = running * T::number(i);
                plain = i == group[0] ? T::number(i) : plain * T::number(i);
                EXPECT(got[i].plain == plain);
                EXPECT(got[i].inclusive == running);
            }
            for (uint64_t i : group) {
                EXPECT(got[i].inclusive_total == running);
                EXPECT(got[i].exclusive_total == running);
            }
        });
    }
}

START_TEST(scans_keep_their_operands_in_order) {
    expect_scans<2, matrix<uint32_t>>();
    expect_scans<4, matrix<uint64_t>>();
    expect_scans<8, latest>();
    expect_scans<16, matrix<uint8_t>>();
    expect_scans<32, matrix<uint32_t>>();
}
END_TEST

START_TEST(a_partly_filled_warp_scans) {
    const auto got = run<double>(1, 35, [] __device__(uint64_t) {
        return gpucoll::warp_scan(1.0, [](double a, double b) { return a + b; });
    });
    for (uint64_t i = 0; i < 35; i++)
        EXPECT(got[i] == (double)(i % 32 + 1));
}
END_TEST

/* Each half of a warp scans in a branch of its own. */
START_TEST(groups_of_a_warp_are_independent) {
    const auto got = run<uint64_t>(2, 64, [] __device__(uint64_t i) -> uint64_t {
        if (i / 16 % 2 == 0)
            return gpucoll::warp_scan<16>(i, [](uint64_t a, uint64_t b) { return a + b; });
        return gpucoll::bit_scan<8>(true) + (gpucoll::any<4>(i % 8 == 0) ? 100 : 0);
    });
    for (uint64_t i = 0; i < got.size(); i++) {
        const uint64_t sum = (i % 16 + 1) * (2 * i - i % 16) / 2;
        EXPECT_EQ(got[i], i / 16 % 2 == 0 ? sum : i % 8 + 1 + (i % 8 < 4 ? 100 : 0));
    }
}
END_TEST

template <int Width> void expect_bit_scans() {
    for (const grid &g : grids()) {
        const auto got = g.run<uint2>([] __device__(uint64_t i) {
            const uint32_t some = gpucoll::bit_scan<Width>(i * i % 7 < 2);
            return uint2{some, gpucoll::bit_scan<Width>(true)};
        });
        g.each_group(Width, [&](const std::vector<uint64_t> &group) {
            uint32_t some = 0;
            uint32_t every = 0;
            for (uint64_t i : group) {
                EXPECT_EQ(got[i].x, some += i * i % 7 < 2);
                EXPECT_EQ(got[i].y, ++every);
            }
        });
    }
}

START_TEST(bit_scans_count_up_to_the_last_lane) {
    expect_bit_scans<2>();
    expect_bit_scans<8>();
    expect_bit_scans<32>();
}
END_TEST

/* Every second group holds one flag, so a vote that reads a neighbouring group is wrong. The two
 * rounds swap the groups, so a vote that reads an old one is wrong too. */
template <int Width> void expect_votes() {
    for (const grid &g : grids()) {
        std::vector<uint8_t> rounds(g.stays.size());
        uint64_t groups = 0;
        g.each_group(Width, [&](const std::vector<uint64_t> &group) {
            if (!group.empty())
                rounds[group[mix(groups) % group.size()]] = 1 << groups % 2;
            groups++;
        });
        const buffer<uint8_t> flags(rounds);
        const uint8_t *flag = flags.data();
        const auto got = g.run<uchar2>([=] __device__(uint64_t i) {
            uchar2 votes = {0, 0};
            for (int round = 1; round <= 2; round++) {
                votes.x += gpucoll::any<Width>(flag[i] == round) ? round : 0;
                votes.y += gpucoll::all<Width>(flag[i] != round) ? round : 0;
            }
            return votes;
        });
        g.each_group(Width, [&](const std::vector<uint64_t> &group) {
            unsigned want = 0;
            for (uint64_t i : group)
                want |= rounds[i];
            for (uint64_t i : group) {
                EXPECT_EQ(got[i].x, want);
                EXPECT_EQ(got[i].y, 3 - want);
            }
        });
    }
}

template <int... Widths> void expect_votes_of() {
    (expect_votes<Widths>(), ...);
}

START_TEST(votes_stay_within_their_group) {
    expect_votes_of<2, 4, 8, 16, 32, 64, 128, 256, 512, 1024>();
}
END_TEST

/* Thread i asks one of up to two counters for `size` places, and is told `start`. */
struct share {
    uint64_t counter, start, size;
};

/* The shares of each counter must follow one another, from its first value to its last. */
template <class Counter, class F> std::vector<share> expect_shares(const grid &g, F f) {
    const Counter first = sizeof(Counter) == 8 ? UINT32_MAX - 9 : 5;
    const buffer<Counter> counters(std::vector<Counter>(2, first));
    Counter *at = counters.data();
    const auto got = g.run<share>([=] __device__(uint64_t i) { return f(at, i); });
    std::vector<share> sorted = got;
    std::sort(sorted.begin(), sorted.end(), [](share a, share b) { return a.start < b.start; });
    clear_notes();
    note("blocks of %ux%ux%u, %zu-byte counters", g.block.x, g.block.y, g.block.z, sizeof first);
    uint64_t next[2] = {(uint64_t)first, (uint64_t)first};
    for (share s : sorted) {
        if (s.size != 0 && !EXPECT_EQ(s.start, next[s.counter]))
            break;
        next[s.counter] += s.size;
    }
    const std::vector<Counter> last = counters.to_host();
    EXPECT_EQ(last[0], next[0]);
    EXPECT_EQ(last[1], next[1]);
    return got;
}

/* Wide counters get sizes whose sums pass 32 bits within a warp. */
template <class Counter> __host__ __device__ Counter size_for(uint64_t i) {
    return (Counter)(i * i % 5 * (sizeof(Counter) == 8 ? 0x7fffffff : 1));
}

static std::vector<grid> grids_and_a_crowd() {
    std::vector<grid> all = grids();
    if (!small_sizes)
        all.emplace_back(dim3(256), crowd() / 256);
    return all;
}

template <class Counter> void expect_warp_allocs() {
    for (const grid &g : grids_and_a_crowd()) {
        expect_shares<Counter>(g, [] __device__(Counter * at, uint64_t i) {
            const Counter n = size_for<Counter>(i);
            return share{0, (uint64_t)gpucoll::warp_alloc(at, n), (uint64_t)n};
        });
        /* From two branches, on two counters. */
        expect_shares<Counter>(g, [] __device__(Counter * at, uint64_t i) {
            const uint64_t which = i % 3 == 0;
            if (i % 7 < 3)
                return share{which, (uint64_t)gpucoll::warp_alloc(at + which, 2), 2};
            const bool wanted = i % 97 < 50 && i % 5 != 0;
            const Counter start = gpucoll::warp_alloc_if<3>(at + which, wanted);
            return share{which, (uint64_t)start, wanted ? 3U : 0U};
        });
    }
}

START_TEST(warps_share_out_a_counter) {
    expect_warp_allocs<int32_t>();
    expect_warp_allocs<uint64_t>();
}
END_TEST

template <class Counter> void expect_block_allocs() {
    for (const grid &g : grids_and_a_crowd()) {
        /* Twice in a row, since both calls use the same shared memory. */
        const auto got = expect_shares<Counter>(g, [] __device__(Counter * at, uint64_t i) {
            const uint64_t which = i % 2;
            const Counter n = size_for<Counter>(i);
            const Counter even = gpucoll::block_alloc(at, which ? 0 : n);
            const Counter odd = gpucoll::block_alloc(at + 1, which ? n : 0);
            return share{which, which ? odd : even, n};
        });
        g.each_group(1024, [&](const std::vector<uint64_t> &block) {
            const share *previous[2] = {};
            for (uint64_t i : block) {
                if (previous[i % 2])
                    EXPECT_EQ(got[i].start, previous[i % 2]->start + previous[i % 2]->size);
                previous[i % 2] = &got[i];
            }
        });
    }
}

START_TEST(blocks_share_out_a_counter_in_thread_order) {
    expect_block_allocs<uint32_t>();
    expect_block_allocs<unsigned long long>();
}
END_TEST

START_TEST(a_counter_may_be_in_shared_memory) {
    enum { THREADS = 77 };
    auto got = run<uint32_t>(1, THREADS, [] __device__(uint64_t i) {
        __shared__ uint32_t counter;
        if (i == 0)
            counter = 0;
        __syncthreads();
        return i % 2 ? gpucoll::warp_alloc(&counter, 1) : gpucoll::warp_alloc_if(&counter, true);
    });
    std::sort(got.begin(), got.end());
    for (uint64_t i = 0; i < THREADS; i++)
        EXPECT_EQ(got[i], i);
}
END_TEST

SUITE(1 << ON_DEVICE, scans_keep_their_operands_in_order, a_partly_filled_warp_scans,
      groups_of_a_warp_are_independent, bit_scans_count_up_to_the_last_lane,
      votes_stay_within_their_group, warps_share_out_a_counter,
      blocks_share_out_a_counter_in_thread_order, a_counter_may_be_in_shared_memory)
