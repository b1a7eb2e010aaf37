// Rows for records of odd sizes, each beside the same call on records of 16 bytes. A row's size
// counts bytes.
#include "flagged.cuh"
#include "rows.cuh"

namespace {

enum call { GATHER, SCATTER, SELECT };

// Lists the elements that the call moves, and returns how many they are. Indices lie near their own
// place: at random, a small record would cost a whole sector of memory.
u64 list_moved(call kind, const buffer<u8> &flags, const buffer<u32> &indices) {
    const u64 n = indices.size();
    if (kind != SELECT) {
        fill(indices.data(), n,
             [] __device__(u64 i) { return u32(i / 64 * 64 + shuffled(i + i / 64, 6)); });
        return n;
    }
    const buffer<u32> places(n), kept(1);
    fill(places.data(), n, [] __device__(u64 i) { return u32(i); });
    fill_flags(flags, 0.5);
    cub_select(places.data(), flags.data(), indices.data(), kept.data(), n);
    return kept.at(0);
}

class record_job {
  public:
    record_job(call kind, u64 bytes, u32 size)
        : kind_(kind), size_(size), n_(bytes / size / 64 * 64), in_(n_ * size), out_(n_ * size),
          flags_(n_), indices_(n_), count_(1), kept_(list_moved(kind, flags_, indices_)) {
        fill_bytes(in_.data(), in_.size());
    }

    double bytes() const {
        return kind_ == SELECT ? n_ + 2.0 * size_ * kept_ : (4 + 2.0 * size_) * n_;
    }

    void run(gpucoll_context *ctx) const {
        const gpucoll_span in = gpucoll_array(GPUCOLL_RECORD(size_), in_.data(), n_);
        const gpucoll_span out = gpucoll_array(GPUCOLL_RECORD(size_), out_.data(), n_);
        must(kind_ == GATHER ? gpucoll_gather(ctx, in, indices_.span(), GPUCOLL_BOUNDS_REPORT, out)
             : kind_ == SCATTER ? gpucoll_scatter(ctx, in, indices_.span(), out)
                                : gpucoll_select(ctx, in, flags_.span(), out, count_.data()));
    }

    bool is_correct() const {
        const u8 *direct = (kind_ == SCATTER ? in_ : out_).data();
        const u8 *indexed = (kind_ == SCATTER ? out_ : in_).data();
        const u32 *indices = indices_.data();
        const u64 size = size_;
        return (kind_ != SELECT || equal("the count", count_.at(0), kept_)) &&
               for_all(kept_ * size, [=] __device__(u64 i) {
                   return direct[i] == indexed[indices[i / size] * size + i % size];
               });
    }

  private:
    call kind_;
    u32 size_;
    u64 n_;
    buffer<u8> in_, out_, flags_;
    buffer<u32> indices_;
    buffer<u64> count_;
    u64 kept_;
};

bench_row records(harness &bench, const layout &at, call kind, u32 size) {
    const record_job odd(kind, at.count, size), even(kind, at.count, 16);
    bench_row result = bench.measure({odd.bytes(),
                                      "16 bytes",
                                      {[&] { odd.run(bench.ctx); }},
                                      {[&] { even.run(bench.ctx); }},
                                      [&] { return odd.is_correct() && even.is_correct(); }});
    result.peer_us *= odd.bytes() / even.bytes();
    return result;
}

} // namespace

void record_rows(harness &bench) {
    const char *names[] = {"gather", "scatter", "select"};
    for (const call kind : {GATHER, SCATTER, SELECT}) {
        for (const u32 size : {3, 7, 33, 513}) {
            bench.row(names[kind] + (" records of " + std::to_string(size)) + " bytes, by the byte",
                      28, 0.4, with(records, kind, size), SWEPT);
        }
    }
}
