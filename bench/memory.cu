// Rows for the memory that containers take. Their scratch column holds the bytes beyond the bits or
// elements, which may be 4 KiB, and 16 a vector or 41 a key.
#include "rows.cuh"

namespace {

void *counted_alloc(void *total, size_t bytes, void *) {
    void *memory = nullptr;
    *static_cast<u64 *>(total) += bytes;
    return cudaMalloc(&memory, bytes) == cudaSuccess ? memory : nullptr;
}

void counted_free(void *, void *memory, size_t, void *) {
    cudaFree(memory);
}

bench_row overhead(u64 payload, u64 allowed, const std::function<void(gpucoll_context *)> &create) {
    u64 allocated = 0;
    const auto ctx = own(gpucoll_context_destroy, gpucoll_context_create, GPUCOLL_BACKEND_CUDA, 0);
    must(gpucoll_context_set_allocator(ctx.get(), counted_alloc, counted_free, &allocated));
    bench_row result = {};
    result.us = wall_us([&] { create(ctx.get()); });
    result.peer = "cudaMalloc";
    result.peer_us = wall_us([&] { const buffer<u8> filled(payload); });
    result.bytes = double(payload);
    result.scratch = double(allocated - payload);
    result.scratch_limit = double(allowed) + 4096;
    return result;
}

bench_row bitset(harness &, const layout &at) {
    return overhead(at.count / 8, 0, [&](gpucoll_context *ctx) {
        own(gpucoll_bitset_destroy, gpucoll_bitset_create, ctx, at.count);
    });
}

bench_row vecarray(harness &, const layout &at) {
    return overhead(4 * at.count, at.count / 16 * 16, [&](gpucoll_context *ctx) {
        own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, ctx, GPUCOLL_U32, at.count / 16,
            at.count);
    });
}

bench_row fixedvec(harness &, const layout &at) {
    return overhead(4 * at.count, at.count / 16 * 16, [&](gpucoll_context *ctx) {
        own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, ctx, GPUCOLL_U32, at.count / 16, 16);
    });
}

bench_row hashset(harness &, const layout &at) {
    return overhead(8 * at.count, 41 * at.count, [&](gpucoll_context *ctx) {
        own(gpucoll_hashset_destroy, gpucoll_hashset_create, ctx, GPUCOLL_U64, at.count);
    });
}

} // namespace

void memory_rows(harness &bench) {
    bench.row("memory overhead of a bitset", 30, 0, bitset);
    bench.row("memory overhead of a vecarray", 26, 0, vecarray);
    bench.row("memory overhead of a fixedvec", 26, 0, fixedvec);
    bench.row("memory overhead of a hash set", 26, 0, hashset);
}
