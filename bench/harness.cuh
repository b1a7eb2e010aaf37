// One row of the GPU benchmark, from its check to its report, and the rows derived from it.
#pragma once

#include "keys.cuh"
#include "report.h"
#include <functional>
#include <map>
#include <vector>

using action = std::function<void()>;

// One side of a row. `prepare` is optional, and runs untimed before each run.
struct side {
    action run;
    action prepare = nullptr;
};

// The median of some runs after 2 to warm up, from an idle GPU, so that launch costs count. Quick
// work gets up to ten times as many.
double median_us(const side &timed, int runs = 11);
// One run of something that waits, by the host's clock.
double wall_us(const action &run);

// Kernels that spin on streams of their own while this lives.
class other_work {
  public:
    struct plan {
        size_t streams;
        int kernels; // one after another on each stream
        int blocks, threads, milliseconds;
    };

    explicit other_work(plan work);
    other_work(const other_work &) = delete;
    ~other_work();
    bool is_running() const;

  private:
    std::vector<cudaStream_t> streams_;
    int *stop_ = nullptr;
};

struct contest {
    double bytes; // that the work must move
    const char *peer_name;
    side ours;
    side peer;                     // left empty, the peer is a copy that moves as many bytes
    std::function<bool()> correct; // asked after one run of each side
    double scratch_limit = 0;
    gpucoll_status fault = GPUCOLL_OK; // what our side is meant to report
    side second_peer = {};             // the faster of the two counts
    other_work::plan beside = {};      // runs while each side is timed
    int runs = 11;
};

// The scratch allowed to the calls that stream through their input.
inline double small_scratch(double input_bytes) {
    return 0.02 * input_bytes + (1 << 20);
}

// The size of a row's arrays, and how they are handed over.
struct layout {
    u64 count;
    u64 room;                  // the length of each array, which a live count cuts to `count`
    const u64 *live = nullptr; // on the GPU
    u64 input_skew = 0;
    u64 output_skew = 0;
    bool wide = false;          // whether indices have 64 bits
    bool beside_a_warp = false; // which spins on another stream
    pattern keys = pattern::uniform;

    gpucoll_span input(gpucoll_span span) const { return live ? gpucoll_live(span, live) : span; }
    double index_bytes() const { return wide ? 8 : 4; }
};

void widen(u64 *to, const u32 *from, u64 n);

// Indices f(0), f(1) and so on: of 32 bits for the peer, and as the layout says for us.
class index_array {
  public:
    template <class F>
    index_array(const layout &at, u64 n, F f)
        : narrow_(n, at.input_skew), wide_(at.wide ? n : 0, at.input_skew) {
        fill(narrow_.data(), n, f);
        widen(wide_.data(), narrow_.data(), wide_.size());
    }
    const u32 *data() const { return narrow_.data(); }
    gpucoll_span span() const { return wide_.size() ? wide_.span() : narrow_.span(); }

  private:
    buffer<u32> narrow_;
    buffer<u64> wide_;
};

// Keys below `places`, in the layout's pattern, or else in Zipf's.
inline index_array keys_below(const layout &at, u64 places, bool zipf = false) {
    const pattern keys = zipf ? pattern::zipf : at.keys;
    const u64 n = at.room;
    return index_array(at, n, [=] __device__(u64 i) { return key_at(keys, i, n, places); });
}

// The target of a row that has none of its own, and is held to the rule for every call.
constexpr double RULE = -1;

// The rows that can be derived from a plain one. Each but SIZES is compared with the plain row, per
// byte moved.
enum variants : unsigned {
    NO_VARIANTS = 0,
    GROWTH = 1,       // a tenth and a third of the size
    ODD_SIZE = 2,     // no power of two
    SLICED_INPUT = 4, // inputs that start off a 16-byte boundary
    ALL_SLICED = 8,   // outputs too
    LIVE = 16,        // a length that is read on the GPU
    WIDE = 32,        // 64-bit indices
    ANY = 64,         // every row has these: beside a kernel of one warp
    GENERAL_INPUT = GROWTH | ODD_SIZE | SLICED_INPUT | LIVE,
    GENERAL = GENERAL_INPUT | ALL_SLICED,
    // These make up the sweep.
    SIZES = 128,    // from 2^12 up, each beside the peer
    PATTERNS = 256, // of keys, which may take 3 times as long as uniform ones
    ZIPF = 512,     // that pattern alone
    SWEPT = 1024,   // no other row, but the plain one belongs to the sweep
};

class harness;

// Makes a row's data, and returns what harness::measure makes of it.
using work = std::function<bench_row(harness &, const layout &)>;

// The work of a function that takes more arguments.
template <class F, class... Arguments> work with(F run, Arguments... arguments) {
    return [=](harness &bench, const layout &at) { return run(bench, at, arguments...); };
}

class harness {
  public:
    gpucoll_context *ctx = nullptr;
    double context_us = 0; // that creating `ctx` took

    harness(int argc, char **argv);

    // Runs and prints the row "NAME, 2^LOG_COUNT" and its variants, if the filters want them.
    // `target` is the least ratio that is good enough. The result's `us` is 0 if it did not run.
    bench_row row(const std::string &name, int log_count, double target, const work &run,
                  unsigned variants = NO_VARIANTS);
    // The rows of SIZES and of `variants`, for work that has no plain row.
    void sweep(const std::string &name, int log_count, const work &run,
               unsigned variants = NO_VARIANTS);
    // Checks both sides, then times them.
    bench_row measure(const contest &sides);
    void print(const std::string &name, bench_row row);
    int close();

  private:
    std::vector<char *> command_, arguments_;
    bench_report report_ = {};
    bool plain_only_ = false;
    bool sweep_only_ = false;
    std::vector<std::pair<std::string, bench_row>> held_; // the sweep's rows, until they are sorted
    double last_bytes_ = 0;
    bool time_peer_ = true;
    bool beside_a_warp_ = false;
    int attempts_ = 0, resume_after_ = 0;
    std::map<u64, double> copies_;

    bool wants(const std::string &name) const { return bench_wants(&report_, name.c_str()); }
    bench_row attempt(const std::string &name, const work &run, layout at, bool time_peer);
    bench_row sweep_sizes(const std::string &name, int log_count, const work &run);
    void derive(const std::string &name, u64 count, const work &run, unsigned variants,
                bench_row plain);
    void print_now(const std::string &name, bench_row row);
    void print_held();
    double copy_us(double moved);
    void restart();
};
