// Every tile size and threshold of the kernels, with its reason.
//
// The figures in the struct were chosen on an H100 80GB HBM3 (generation 90). tuning_for lists what
// differs on other generations, and on which card that was found. A generation with no entry there
// has not been measured, and takes the H100's figures.
//
// A static figure shapes a tile. A launcher and its kernel must agree on it even where the driver
// compiles the kernel from another generation's PTX, so it is the same everywhere. Kernels read the
// other figures from COMPILED, and launchers from tuned(task). Those named `_blocks` count blocks
// for each multiprocessor; in a launch bound they cap a thread's registers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gc {

struct tuning {
    // ---- All families

    // Few enough that a multiprocessor holds several blocks, and one for each digit of a sort.
    static constexpr unsigned threads = 256;
    // For a grid that strides: enough to keep the device busy, and few enough to cost little when a
    // live length turns out to be short.
    unsigned striding_blocks = 48;
    // Values that a thread evaluates together. They share the branches of an iterator's steps, and
    // take two registers each.
    static constexpr int evaluated_at_once = 8;
    // Each bit costs a vote when a warp ranks its keys, and doubles the counters of a tile.
    static constexpr unsigned digit_bits = 8;

    // ---- Scan

    // 64 bytes for each lane, which it scans in registers.
    static constexpr unsigned scan_warp_quads = 128;
    // Tiles whose loads are in flight, to cover the memory's latency.
    static constexpr unsigned scan_ahead = 2;
    // Tiles that wait between their sum and their scan, to cover the exchange between blocks.
    // Blocks that draw tickets drift apart, so with 3 they wait for one another 9% of the time.
    static constexpr unsigned scan_lag = 4;
    // 16 warps stream 4% faster than 15. But with the trading warp they leave each thread 96
    // registers rather than 128, which is too few for segments.
    static constexpr unsigned scan_workers = 16;
    static constexpr unsigned segment_workers = 15;
    // A block may draw a tile with this many windows of totals left to fold: it has to be more than
    // the blocks hold unpublished, and each costs a read of L2 while the others wait.
    static constexpr unsigned scan_catch_up_windows = 4;
    // A plain sum of groups fits in 64 registers; other operators and iterators need 80.
    unsigned group_sum_blocks = 4;
    unsigned group_blocks = 3;
    // Four loads of 16 bytes in flight for each of 1024 threads reach the speed of a copy.
    static constexpr unsigned reduce_quads = 4;
    unsigned reduce_blocks = 4;

    // ---- Select

    // Up to here a call takes as long as its launch, and the shortest kernel wins.
    unsigned select_short_flags = 4096;
    // Eight flags each at that size.
    static constexpr unsigned select_short_threads = 512;
    // The largest warp tile. Its masks take 2 KiB, and its places fit in 16 bits.
    static constexpr unsigned select_pages = 4;
    // The smallest gives each lane eight flags.
    unsigned select_least_flags = 256;
    // Up to this many flags for each warp, one block is quicker than a look-back.
    unsigned select_one_block_flags = 2048;
    // Warp tiles double until there are no more tiles than this: the first figure while they are
    // below a page, and so waste part of each read.
    unsigned select_small_tile_blocks = 3;
    unsigned select_tile_blocks = 8;
    // Places that a warp lists before it writes: all that 32 words of masks can hold.
    static constexpr unsigned select_list = 1024;
    // Writing is bound by latency, so it takes as many blocks as the registers allow. An iterator's
    // steps need more than twice the registers of a plain array.
    unsigned select_blocks = 5;
    unsigned select_iterator_blocks = 2;
    // Counting bits needs fewer registers than writing.
    unsigned select_count_blocks = 6;
    // Places that the count keeps for the write. With them, scratch stays below 2% of the flags.
    static constexpr unsigned select_kept_places = 16;
    // From here on, one warp would take too long over its records.
    uint32_t select_large_record_bytes = 512;

    // ---- Sort

    // Long runs of a digit write whole lines, so the large tile is the largest of which two fit a
    // multiprocessor: 16 keys a thread for pairs of 8 bytes, and 10 for pairs of 16.
    static constexpr unsigned sort_threads = 512;
    static constexpr int sort_narrow_keys = 16;
    static constexpr int sort_wide_keys = 10;
    unsigned sort_blocks = 2;
    // The small tile fits every card's shared memory, and fills a card sooner.
    static constexpr int sort_small_keys = 8;
    // Counting keeps only the keys in registers.
    unsigned sort_count_blocks = 6;

    // ---- Move

    // One evaluation holds 16 registers of values, and a zip twice that.
    unsigned copy_blocks = 3;
    unsigned zip_blocks = 2;
    // Pieces of up to 16 bytes, so 64 bytes in flight for each of 1024 threads.
    static constexpr int record_pieces = 4;
    unsigned record_blocks = 4;
    // Two 16-byte loads of indices, and eight reads of the table in flight.
    static constexpr int gather_elements = 8;
    // A tile of 8192 leaves 32 indices for each of the most slices, and its places fit in 16 bits.
    static constexpr unsigned slice_threads = 512;
    static constexpr int slice_indices = 16;
    unsigned slice_blocks = 2;
    // Small grids, because their blocks mostly start only to learn that the gather is not sliced.
    unsigned slice_order_blocks = 8;
    unsigned slice_look_up_blocks = 6;
    // A thread has 4 to 8 elements of an even run, and takes this many at a time.
    static constexpr int slice_at_once = 6;
    // One block samples four indices a thread, in a table that fits static shared memory.
    static constexpr unsigned slice_sample_threads = 1024;
    static constexpr unsigned slice_samples = 4096;
    // Neighbouring indices this close share lines in L1, and need no slices.
    static constexpr unsigned slice_near_rows = 256;
    // Slices pay once the lines that a batch reads would fill L2 this many times.
    double slice_l2_fills = 1.5;

    // ---- Bitset

    // A sector of 32-bit indices, and one 8-byte store of flags.
    static constexpr int bit_indices = 8;
    // One block fills a multiprocessor, so that there are few private copies to merge.
    static constexpr unsigned bit_private_threads = 1024;
    // Merging this many neighbouring words from shared memory costs as much as a scattered atomic.
    unsigned bit_merged_per_index = 4;
    // A pass costs one more read of the indices, and about this many cost as much as missing L2.
    unsigned bit_passes = 24;
    // With two sets, 128 bytes in flight for each thread.
    static constexpr int combine_quads = 4;
    // Flags may be an iterator, whose steps need 80 registers.
    unsigned pack_blocks = 3;

    // ---- Vectors

    // A tile of 8192 requests hides its look-back, and their sizes still fit in 64 registers.
    static constexpr int allocate_requests = 32;
    unsigned allocate_blocks = 4;
    // A thread holds eight elements and their 64-bit sources in 64 registers.
    unsigned ragged_blocks = 4;
    // Shares of short segments take longer, which several rounds of blocks even out.
    unsigned ragged_rounds = 6;
    // A shorter share would not repay the search for its start.
    static constexpr uint64_t ragged_least_steps = 512;
};

constexpr tuning tuning_for(int generation) {
    tuning figures;
    // Turing, by its data sheet and not by measurement: a multiprocessor holds 1024 threads.
    if (generation == 75) {
        figures.select_blocks = 4;
        figures.select_count_blocks = 4;
        figures.sort_count_blocks = 4;
    }
    return figures;
}

#ifdef __CUDA_ARCH__
constexpr tuning COMPILED = tuning_for(__CUDA_ARCH__ / 10);
#else
constexpr tuning COMPILED;
#endif

} // namespace gc
