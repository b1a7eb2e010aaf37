#include "harness.cuh"
#include <algorithm>
#include <chrono>
#include <unistd.h>
#include <utility>

namespace {

const char usage[] =
    "usage: %s [--csv] [--plain | --sweep] [FILTER...]\n"
    "Runs the rows whose names hold a FILTER, or all of them.\n"
    "  --csv    print CSV\n"
    "  --plain  leave out the derived rows, whose names end in [brackets]\n"
    "  --sweep  run only the sweep over types, sizes and keys, and print the worst first\n";

// How a restarted run learns where it was.
const char resume_variable[] = "GPUCOLL_BENCH_RESUME";

// The least ratio to its peer of any call from 2^20 elements up. A shorter one may be so many
// microseconds behind.
constexpr double RULE_RATIO = 0.7, SHORT_RULE_US = 5;
// At most 15% more time per byte than the plain row.
constexpr double GENERAL_TARGET = 1 / 1.15;
constexpr double PATTERN_TARGET = 1.0 / 3;

// Runs that add up to this give a steady median.
constexpr float STEADY_MS = 2;

std::string sized(const std::string &name, int log_count) {
    return name + ", 2^" + std::to_string(log_count);
}

double rule_for(int log_count, const bench_row &row) {
    return log_count < 20 ? row.peer_us / (row.peer_us + SHORT_RULE_US) : RULE_RATIO;
}

void run_once(const side &once) {
    if (once.prepare) {
        once.prepare();
    }
    if (once.run) {
        once.run();
    }
    must(cudaGetLastError());
}

} // namespace

void widen(u64 *to, const u32 *from, u64 n) {
    fill(to, n, [=] __device__(u64 i) { return from[i]; });
}

double median_us(const side &timed, int runs) {
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    std::vector<float> ms;
    for (int done = -2; done < runs; done++) {
        float &time = ms.emplace_back();
        if (timed.prepare) {
            timed.prepare();
        }
        must(cudaEventRecord(start));
        timed.run();
        must(cudaEventRecord(stop));
        must(cudaEventSynchronize(stop));
        must(cudaGetLastError());
        must(cudaEventElapsedTime(&time, start, stop));
        runs = done == -1 ? std::clamp(int(STEADY_MS / time), runs, 10 * runs) | 1 : runs;
    }
    must(cudaEventDestroy(start));
    must(cudaEventDestroy(stop));
    std::sort(ms.begin() + 2, ms.end());
    return ms[2 + runs / 2] * 1e3;
}

double wall_us(const action &run) {
    must(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    run();
    const auto end = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::micro>(end - start).count();
}

harness::harness(int argc, char **argv) : command_(argv, argv + argc + 1), arguments_{argv[0]} {
    for (int i = 1; i < argc; i++) {
        const std::string argument = argv[i];
        if (argument == "--plain") {
            plain_only_ = true;
        } else if (argument == "--sweep") {
            sweep_only_ = true;
        } else if (argument == "--csv") {
            arguments_.insert(arguments_.begin() + 1, argv[i]);
        } else if (argument[0] == '-') {
            fprintf(argument == "--help" ? stdout : stderr, usage, argv[0]);
            exit(argument == "--help" ? 0 : 2);
        } else {
            arguments_.push_back(argv[i]);
        }
    }
    must(cudaFree(nullptr));
    context_us = wall_us([&] { must(gpucoll_context_create(GPUCOLL_BACKEND_CUDA, 0, &ctx)); });

    const char *resume = getenv(resume_variable);
    report_ = bench_open(int(arguments_.size()), arguments_.data(),
                         resume ? nullptr : gpucoll_context_name(ctx));
    if (resume) {
        sscanf(resume, "%d %d %d %d", &resume_after_, &report_.rows, &report_.short_rows,
               &report_.wrong_rows);
    }
}

// After a kernel has crashed, CUDA serves this process no more.
void harness::restart() {
    print_held();
    char state[64];
    snprintf(state, sizeof state, "%d %d %d %d", attempts_, report_.rows, report_.short_rows,
             report_.wrong_rows);
    setenv(resume_variable, state, 1);
    fflush(stdout);
    execv("/proc/self/exe", command_.data());
    perror("could not restart");
    exit(1);
}

bench_row harness::attempt(const std::string &name, const work &run, layout at, bool time_peer) {
    time_peer_ = time_peer;
    beside_a_warp_ = at.beside_a_warp;
    try {
        const buffer<u64> live(1);
        if (at.room != at.count) {
            copy(live.data(), &at.count, 1);
            at.live = live.data();
        }
        return run(*this, at);
    } catch (const std::exception &error) {
        fprintf(stderr, "%s: FAILED: %s\n", name.c_str(), error.what());
        report_.wrong_rows++;
    }
    if (cudaDeviceSynchronize() != cudaSuccess) {
        restart();
    }
    cudaGetLastError();
    gpucoll_context_sync(ctx);
    return {};
}

bench_row harness::row(const std::string &name, int log_count, double target, const work &run,
                       unsigned variants) {
    if (++attempts_ <= resume_after_) {
        return {};
    }
    const std::string full_name = sized(name, log_count);
    const u64 count = 1ULL << log_count;
    bench_row plain = {};
    const bool runs = wants(full_name) && (!sweep_only_ || variants & SWEPT);
    if (runs) {
        plain = attempt(full_name, run, {count, count}, true);
        plain.floor = target == RULE ? rule_for(log_count, plain) : target;
        print(full_name, plain);
    }
    if (plain_only_ || (runs && !plain.us)) {
        return plain;
    }
    derive(full_name, count, run, sweep_only_ ? variants & (PATTERNS | ZIPF) : variants | ANY,
           plain);
    if (variants & SIZES) {
        sweep_sizes(name, log_count, run);
    }
    return plain;
}

void harness::sweep(const std::string &name, int log_count, const work &run, unsigned variants) {
    if (++attempts_ > resume_after_ && !plain_only_) {
        derive(sized(name, log_count), 1ULL << log_count, run, variants,
               sweep_sizes(name, log_count, run));
    }
}

// Returns the last.
bench_row harness::sweep_sizes(const std::string &name, int log_count, const work &run) {
    bench_row result = {};
    for (int log = log_count % 2 + 12; log <= log_count; log += 2) {
        const std::string step = sized(name, log) + " [sweep]";
        result = wants(step) ? attempt(step, run, {1ULL << log, 1ULL << log}, true) : bench_row{};
        result.floor = rule_for(log, result);
        print(step, result);
    }
    return result;
}

void harness::derive(const std::string &name, u64 count, const work &run, unsigned variants,
                     bench_row plain) {
    const auto with_keys = [=](pattern keys) {
        return layout{count, count, nullptr, 0, 0, false, false, keys};
    };
    const u64 odd = count - count / 16 + 1;
    const struct {
        unsigned variant;
        const char *label;
        layout at;
        double target;
    } derived[] = {
        {ODD_SIZE, "odd size", {odd, odd}, GENERAL_TARGET},
        {SLICED_INPUT, "sliced input", {count, count, nullptr, 1, 0}, GENERAL_TARGET},
        {ALL_SLICED, "all sliced", {count, count, nullptr, 1, 1}, GENERAL_TARGET},
        {WIDE, "64-bit indices", {count, count, nullptr, 0, 0, true}, GENERAL_TARGET},
        {LIVE, "live", {odd, count}, GENERAL_TARGET},
        {LIVE, "a tenth live", {count / 10, count}, 0},
        {GROWTH, "a tenth", {count / 10, count / 10}, 0},
        {GROWTH, "a third", {count / 3, count / 3}, 0},
        {ANY, "beside a warp", {count, count, nullptr, 0, 0, false, true}, 1},
        {PATTERNS, "equal keys", with_keys(pattern::equal), PATTERN_TARGET},
        {PATTERNS, "two keys", with_keys(pattern::two_values), PATTERN_TARGET},
        {PATTERNS, "sorted keys", with_keys(pattern::sorted), PATTERN_TARGET},
        {PATTERNS, "strided keys", with_keys(pattern::strided), PATTERN_TARGET},
        {PATTERNS | ZIPF, "Zipf keys", with_keys(pattern::zipf), PATTERN_TARGET},
    };
    for (const auto &each : derived) {
        const std::string full_name = name + " [" + each.label + "]";
        if (!(variants & each.variant) || !wants(full_name)) {
            continue;
        }
        if (!plain.us && !(plain = attempt(name, run, {count, count}, false)).us) {
            return;
        }
        bench_row result = attempt(full_name, run, each.at, false);
        result.peer = "plain row";
        result.peer_us = plain.us * result.bytes / plain.bytes;
        if (each.at.beside_a_warp) {
            if (!plain.copy_us) {
                continue; // It was not timed by `measure`.
            }
            result.peer = "2x + 50 us";
            result.peer_us = 2 * plain.us + 50;
        }
        result.floor = each.target;
        print(full_name, result);
    }
}

bench_row harness::measure(const contest &sides) {
    run_once(sides.second_peer);
    run_once(sides.peer);
    gpucoll_context_scratch_peak(ctx);
    run_once(sides.ours);
    bench_row result = {};
    result.peer = sides.peer_name;
    result.bytes = sides.bytes;
    result.scratch = double(gpucoll_context_scratch_peak(ctx));
    result.scratch_limit = sides.scratch_limit;
    const gpucoll_status fault = gpucoll_context_sync(ctx);
    if (fault != sides.fault) {
        must(fault);
        throw std::runtime_error(std::string("no ") + gpucoll_status_name(sides.fault));
    }
    if (!sides.correct()) {
        throw std::runtime_error("wrong result");
    }
    // The driver clears freed memory in the background, which would slow what is timed.
    if (std::max(sides.bytes, std::exchange(last_bytes_, sides.bytes)) > 32 << 20) {
        usleep(20000);
    }
    const auto time = [&](const side &timed) {
        const other_work others(beside_a_warp_ && !sides.beside.streams
                                    ? other_work::plan{1, 1, 1, 32, 1000}
                                    : sides.beside);
        const double us = median_us(timed, sides.runs);
        if (!others.is_running()) {
            throw std::runtime_error("the other work ended first");
        }
        return us;
    };
    if (time_peer_ && sides.peer.run) {
        result.peer_us = time(sides.peer);
    }
    if (time_peer_ && sides.second_peer.run) {
        result.peer_us = std::min(result.peer_us, time(sides.second_peer));
    }
    result.us = time(sides.ours);
    result.copy_us = copy_us(sides.bytes);
    result.peer_us = result.peer_us ? result.peer_us : result.copy_us;
    if (const gpucoll_status later = gpucoll_context_sync(ctx); later != fault) {
        must(later);
    }
    return result;
}

double harness::copy_us(double moved) {
    const u64 bytes = u64(moved / 2);
    if (!copies_.count(bytes)) {
        const buffer<u8> from(bytes), to(bytes);
        copies_[bytes] = median_us({[&] {
            must(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice));
        }});
    }
    return copies_[bytes];
}

void harness::print_now(const std::string &name, bench_row row) {
    row.name = name.c_str();
    bench_print(&report_, gpucoll_context_name(ctx), &row);
}

void harness::print(const std::string &name, bench_row row) {
    if (row.us && sweep_only_) {
        held_.emplace_back(name, row);
    } else if (row.us) {
        print_now(name, row);
    }
}

void harness::print_held() {
    const auto margin = [](const bench_row &row) { return row.peer_us / row.us / row.floor; };
    std::stable_sort(held_.begin(), held_.end(), [&](const auto &a, const auto &b) {
        return margin(a.second) < margin(b.second);
    });
    for (const auto &[name, row] : std::exchange(held_, {})) {
        print_now(name, row);
    }
}

int harness::close() {
    print_held();
    gpucoll_context_destroy(ctx);
    return bench_close(&report_);
}
