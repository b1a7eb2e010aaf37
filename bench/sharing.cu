// Rows for a GPU that is doing other work too, and that work.
#include "peers.cuh"
#include "rows.cuh"
#include <algorithm>

namespace {

// A lone block ends early on the host's signal. Reads of host memory from many blocks would slow
// the whole GPU.
__global__ void spin(const volatile int *stop, long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
        if (gridDim.x == 1 && *stop) {
            return;
        }
    }
}

template <class T>
action sums_of(harness &bench, const buffer<T> &in, const buffer<T> &out, int times) {
    return [&bench, &in, &out, times] {
        for (int i = 0; i < times; i++) {
            must(gpucoll_scan(bench.ctx, in.span(), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                              out.span(), GPUCOLL_NONE));
        }
    };
}

// Floats that are 0 or 1, and few enough of them 1 that the sums are exact.
bench_row scans_beside(harness &bench, const layout &at, int times, other_work::plan others) {
    const buffer<float> in(at.count), out(at.count), expected(at.count);
    fill(in.data(), at.count, [] __device__(u64 i) { return i * 0x9E3779B97F4A7C15 >> 58 == 0; });
    const action peer = [&] {
        for (int i = 0; i < times; i++) {
            cub_inclusive_sum(in.data(), expected.data(), at.count);
        }
    };
    contest sides = {8.0 * at.count * times,
                     "CUB",
                     {sums_of(bench, in, out, times)},
                     {peer},
                     [&] { return same(out.data(), expected.data(), at.count); },
                     small_scratch(4.0 * at.count)};
    sides.beside = others;
    // Either side's time moves by half with where the other kernels' blocks land, so the runs have
    // to see many of those come and go.
    sides.runs = std::max(sides.runs, others.kernels / 2 | 1);
    return bench.measure(sides);
}

} // namespace

other_work::other_work(plan work) : streams_(work.streams) {
    if (streams_.empty()) {
        return;
    }
    must(cudaMallocHost(&stop_, sizeof *stop_));
    *stop_ = 0;
    int kilohertz = 0;
    must(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
    for (cudaStream_t &stream : streams_) {
        must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    }
    for (int i = 0; i < work.kernels; i++) {
        for (const cudaStream_t stream : streams_) {
            spin<<<work.blocks, work.threads, 0, stream>>>(stop_,
                                                           1LL * work.milliseconds * kilohertz);
        }
    }
}

bool other_work::is_running() const {
    return std::all_of(streams_.begin(), streams_.end(), [](cudaStream_t stream) {
        return cudaStreamQuery(stream) == cudaErrorNotReady;
    });
}

other_work::~other_work() {
    if (stop_) {
        *static_cast<volatile int *>(stop_) = 1;
        for (const cudaStream_t stream : streams_) {
            cudaStreamSynchronize(stream);
            cudaStreamDestroy(stream);
        }
        cudaFreeHost(stop_);
    }
}

void sharing_rows(harness &bench) {
    bench.row("20 scans beside two streams of 1 ms kernels of 40 blocks", 22, 0.8,
              with(scans_beside, 20, other_work::plan{2, 400, 40, 512, 1}));
    bench.row("scan F32 beside a kernel of 16 blocks", 28, 1.1,
              with(scans_beside, 1, other_work::plan{1, 1, 16, 512, 150}));
}
