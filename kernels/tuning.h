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
    // Values of 32 bits that a thread evaluates together, or half as many of 64. They share the
    // branches of an iterator's steps, and take a register for each 32 bits.
    static constexpr int evaluated_at_once = 16;
    // Values that a lane has in flight when it writes those at a list of places.
    static constexpr int listed_at_once = 8;
    // From here on, one warp would take too long over its listed records.
    uint32_t large_record_bytes = 512;
    // Elements of one byte are fetched into L2 this far ahead: more than the memory has in
    // flight, and little of the cache.
    unsigned bytes_ahead = 4 << 20;
    // Each bit costs a vote when a warp ranks its keys, and doubles the counters of a tile.
    static constexpr unsigned digit_bits = 8;

    // ---- The machine of loop bodies

    // Rounds that a thread runs together. With 8 the jumps of a long program cost too much, and 32
    // take too many registers.
    static constexpr int machine_rounds = 16;
    static constexpr unsigned machine_warps = 4;
    // An instruction's jump has a long latency, which only other warps can cover.
    static constexpr unsigned machine_blocks = 5;
    // With fewer rounds than this for each multiprocessor, few for each thread end sooner.
    unsigned machine_short_rounds = 1024;
    static constexpr int machine_few_rounds = 4;
    // The words of parameters for long loops and for short ones. Most bodies take under 100.
    static constexpr int machine_words = 480;
    static constexpr int machine_few_words = 104;
    // With fewer warps on a multiprocessor, a smaller tile does better.
    unsigned machine_least_warps = 4;
    // Without totals, how many times over the grid fills the device.
    unsigned machine_waves = 8;
    // The structs that warps hold at once take at most this part of L2. Their members are written
    // back into sectors that must still be there: with all warps at work, that is 20% slower.
    unsigned machine_l2_part = 3;
    // Shared memory for the tables of totals, for each warp.
    static constexpr uint32_t machine_table_bytes = 8 << 10;
    // A column is loaded late if less than one round in this many needs it.
    static constexpr unsigned machine_rarity = 8;
    // Lanes that must meet at one element of a total before they fold their terms first.
    static constexpr int machine_crowded_lanes = 6;

    // ---- Segments

    // In flight for each thread.
    static constexpr int offsets_at_once = 4;
    // So many warps' terms of 64 bits fit static shared memory.
    static constexpr unsigned share_warps = 4;
    // Shares grow once there are about enough to fill a card, whose counters still fit the zeros
    // that a stream keeps. From so many times their least size, which repays the search for their
    // ends, they get more numerous instead, until several rounds of blocks even out the last.
    static constexpr unsigned few_shares = 4096;
    static constexpr uint32_t rows_share_growth = 4;
    static constexpr uint32_t totals_share_growth = 16;
    static constexpr unsigned most_shares = 16384;
    // A shorter share of places would not repay the search for its start.
    static constexpr uint64_t least_place_steps = 512;
    // Shares of short segments take longer, which several rounds of blocks even out.
    unsigned place_blocks = 24;
    // With more, the totals of segments spill registers, and are 15% slower.
    unsigned totals_blocks = 6;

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
    // A scan is short with this many tiles for each block.
    unsigned segment_searched_tiles = 2;
    // Offsets for each tile of a short scan, which checks them itself: a few trips to memory.
    unsigned segment_checked_offsets = 2048;
    // A block may draw a tile with this many windows of totals left to fold: it has to be more than
    // the blocks hold unpublished, and each costs a read of L2 while the others wait.
    static constexpr unsigned scan_catch_up_windows = 4;
    // A plain sum of groups fits in 64 registers; other operators and iterators need 80.
    unsigned group_sum_blocks = 4;
    unsigned group_blocks = 3;
    // Four loads of 16 bytes in flight for each of 1024 threads reach the speed of a copy.
    static constexpr unsigned reduce_quads = 4;
    unsigned reduce_blocks = 4;
    // A float product's total needs 80 registers.
    unsigned product_blocks = 3;
    // The blocks' totals that a thread of the last block folds, which limits the grid.
    static constexpr int reduce_totals = 4;

    // ---- Select

    // The largest warp tile. Its masks take 2 KiB, and its places fit in 16 bits.
    static constexpr unsigned select_pages = 4;
    // The smallest gives each lane eight flags.
    unsigned select_least_flags = 256;
    // Up to this many flags for each warp, one block is quicker than a look-back.
    unsigned select_one_block_flags = 1024;
    // Warp tiles double until there are no more tiles than this: the first figure while they are
    // below a page, and so waste part of each read.
    unsigned select_small_tile_blocks = 3;
    unsigned select_tile_blocks = 8;
    // Places that a warp lists before it writes: all that 32 words of masks can hold.
    static constexpr unsigned select_list = 1024;
    // Writing is bound by latency, so it takes as many blocks as the registers allow. An iterator's
    // steps need more than a plain array.
    unsigned select_blocks = 5;
    unsigned select_iterator_blocks = 3;
    // Where flags come from the values, a block holds two tiles. Two blocks with large ones beat
    // three with smaller ones by 3%.
    unsigned select_own_tile_bytes = 48 << 10;
    unsigned select_own_blocks = 2;
    // For each multiprocessor. Fetching tiles into L2 this far ahead gains 15%.
    double select_own_tiles_ahead = 1.25;
    // Counting bits needs fewer registers than writing.
    unsigned select_count_blocks = 6;
    // Places that the count keeps for the write. With them, scratch stays below 2% of the flags.
    static constexpr unsigned select_kept_places = 16;

    // ---- Sort

    // Keys that share a warp's reads of all the others.
    static constexpr int sort_counted_per_warp = 4;
    // Merging tiles takes time in the square of their number, so it has a limit in keys: in all,
    // and for each multiprocessor.
    static constexpr unsigned sort_tile_keys = 1024;
    static constexpr unsigned sort_tiles_most = 40 << 10;
    static constexpr unsigned sort_tiles_each = 320;
    // Searches that a thread has in flight.
    static constexpr int sort_tiles_at_once = 2;
    // Long runs of a digit write whole lines, so the large tile is the largest of which two fit a
    // multiprocessor: this many bytes of keys and values for each thread, as far as its registers
    // hold the keys of 32 bits and of 64.
    static constexpr unsigned sort_threads = 512;
    static constexpr size_t sort_pair_bytes = 168;
    static constexpr size_t sort_narrow_keys = 24;
    static constexpr size_t sort_wide_keys = 16;
    // On a multiprocessor, with either tile.
    unsigned sort_threads_each = 1024;
    // The small tile fits every card's shared memory, and fills a card sooner: it serves below this
    // many keys for each multiprocessor.
    static constexpr int sort_small_keys = 8;
    unsigned sort_large_keys_each = 4096;
    // About as many tiles as start during one trip to L2.
    static constexpr int sort_look_back_tiles = 8;
    // Of keys, that a thread of the first kernel has in flight.
    static constexpr unsigned sort_survey_bytes = 64;
    unsigned sort_survey_blocks = 4;
    // Short segments are sorted in windows of this many keys for each thread, and are at most as
    // long. Twice as many keys of 64 bits fit every card's shared memory, for a block of THREADS.
    static constexpr unsigned sort_window_keys = 8;
    static constexpr unsigned sort_large_window_threads = 1024;
    unsigned sort_window_blocks = 5;
    // Keys of 32 bits that a thread sorts by a network, which takes two registers for each.
    static constexpr unsigned sort_held_keys = 16;
    // A window's keys, and the end of its last segment, in one trip to memory.
    static constexpr int sort_shared_at_once = 10;
    // A team of lanes holds a short segment, with this many keys in each. It takes a round for each
    // result, and more rounds than this would lose to a block.
    static constexpr int top_held_keys = 8;
    static constexpr unsigned top_rounds = 32;
    static constexpr unsigned top_reducing_team = 16;
    // Up to this many segments for each multiprocessor get a block each, however short.
    unsigned top_few_segments = 4;
    // Segments are taken in batches once there is a warp for this many on each multiprocessor.
    unsigned top_warps = 64;
    // In flight for each thread: nodes of a query, and quads of the tree's lowest level.
    static constexpr int top_nodes_at_once = 8;
    static constexpr int top_quads = 8;
    unsigned top_blocks = 4;
    // Past this, a block's sort of the results takes longer than sorting all keys would.
    static constexpr uint64_t top_most = 4096;
    // Where a segment has few more nodes than k, about 3 k of their keys reach the threshold.
    static constexpr uint64_t top_room_per_result = 4;
    static constexpr uint64_t top_least_room = 512;
    // The most results that a thread sorts.
    static constexpr uint64_t top_sorted_each = 4;
    // A lone block reads this many sooner than another launch would start.
    static constexpr uint64_t top_treeless_keys = 8192;
    // The most for a query that has a multiprocessor to itself.
    static constexpr unsigned top_threads = 1024;
    // A search waits on one load after another, so it takes all the threads there are, in two
    // blocks that each hold the top of the tree.
    static constexpr unsigned search_threads = 1024;
    unsigned search_blocks = 2;
    unsigned search_top_bytes = 64 << 10;
    // A tree repays its launch with this many queries for each multiprocessor, and its pass over
    // the keys with a query for this many of them.
    unsigned search_tree_queries_each = 1024;
    unsigned search_keys_per_query = 64;

    // ---- Hash

    // Keys that a thread loads before it probes for the first.
    static constexpr int hash_find_keys = 4;
    // A batch that fills no more blocks than this gets a thread for each key.
    unsigned hash_short_find_blocks = 16;
    // The most stripes that a warp inserts in one tile.
    static constexpr unsigned hash_stripes = 3;
    unsigned hash_blocks = 6;
    // Long keys need more registers.
    static constexpr unsigned hash_long_key_blocks = 4;
    // Of those, the blocks that go on through a batch of new keys that outgrows L2.
    unsigned hash_staying_blocks = 2;
    // One tile in this many looks back though it need not, which keeps the others' look-backs
    // short.
    static constexpr unsigned hash_resolved_tiles = 64;
    // A tile counts as one of new keys if they are more than so many quarters of it.
    static constexpr unsigned hash_new_quarters = 3;
    // Keys that an erase takes at a time. Stretches whose slots would stay in L2 take 1.5 times as
    // long.
    static constexpr unsigned hash_erased_keys = 1 << 24;
    // Words of 32 ids or positions that a thread counts.
    static constexpr int hash_ranked_words = 4;
    // An insert may go by slices if its table would fill L2 so many times, and L2 holds so many.
    static constexpr unsigned hash_sliced_l2_fills = 2;
    static constexpr unsigned hash_slices_in_l2 = 6;
    // One key in this many goes in by one pass first, as a sample.
    static constexpr unsigned hash_sampled_share = 64;
    // What slices save on a new key pays for reading so many slots, or for dealing so many repeats.
    static constexpr unsigned hash_sliced_slots = 6;
    static constexpr unsigned hash_sliced_repeats = 4;
    // Keys that a thread deals at a time, whose tile fits static shared memory; and that it claims.
    static constexpr int hash_dealt_keys = 16;
    static constexpr int hash_claimed_keys = 2;

    // ---- Runs

    // Writing is bound by latency, as a select's is. An iterator's steps need more registers.
    unsigned runs_blocks = 5;
    unsigned runs_iterator_blocks = 3;
    // The most ranges of sizes, which one warp each sums, and whose totals one block then scans.
    static constexpr unsigned repeat_ranges = 2048;
    unsigned repeat_sum_blocks = 2;

    // ---- Rows

    unsigned rows_blocks = 5;
    unsigned rows_of_one_blocks = 8;
    // A place beside each sum takes more registers.
    unsigned arg_rows_blocks = 4;
    // Four batches of loads, where a warp holds one row.
    static constexpr unsigned rows_least_share = 32;
    // A scatter needs no sort up to so many terms, and so many blocks that each read all targets.
    static constexpr unsigned rows_few_terms = 1024;
    static constexpr unsigned rows_few_blocks = 2048;
    // The more cells a load brings, the more registers they take.
    template <int Cells> static constexpr unsigned dot_blocks = Cells == 1 ? 4 : Cells <= 4 ? 3 : 2;
    // A team takes on more dot products while that leaves so many threads, up to so many loads.
    static constexpr uint64_t dot_threads = 1 << 19;
    static constexpr uint64_t dot_loads = 1024;
    // A thread of a recurrence of rows has this much of each input in flight, and asks L2 for what
    // lies so many such batches ahead.
    static constexpr unsigned chain_batch_bytes = 128;
    static constexpr unsigned chain_batches_ahead = 2;
    // Columns are cut into about so many chains in all, of at least so many rows.
    static constexpr uint64_t chains = 1 << 18;
    static constexpr uint64_t least_chain_rows = 64;
    // With this many whole columns of segments, one pass over them beats two over more chains.
    static constexpr uint64_t enough_whole_chains = 6144;

    // ---- Move

    // A batch takes 16 registers, and a zip has two.
    unsigned copy_blocks = 5;
    unsigned zip_blocks = 4;
    // Bits that become 64 bytes for each thread.
    static constexpr int unpack_quads = 4;
    // For each of 1024 threads. Pieces of 1 or 2 bytes go 16 at a time.
    static constexpr unsigned record_bytes_in_flight = 64;
    unsigned record_blocks = 4;
    // Rows that a lane finds at a time.
    static constexpr int record_rows = 8;
    // The most that a warp moves for one batch of rows.
    unsigned record_span_bytes = 8192;
    // Two 16-byte loads of indices, and eight reads of the table in flight.
    static constexpr int gather_elements = 8;
    // A tile of 8192 leaves 32 indices for each of the most slices, and its places fit in 16 bits.
    static constexpr unsigned slice_threads = 512;
    static constexpr int slice_indices = 16;
    unsigned slice_blocks = 2;
    // Small grids, because their blocks mostly start only to learn that the gather is not sliced.
    unsigned slice_order_blocks = 8;
    unsigned slice_run_blocks = 6;
    // A scatter's tile of 4096 values of 8 bytes fits static shared memory.
    static constexpr int slice_updates = 16;
    unsigned slice_update_blocks = 4;
    // A thread has 4 to 8 elements of an even run, and takes this many at a time.
    static constexpr int slice_at_once = 6;
    // One block samples four indices a thread, in a table that fits static shared memory.
    static constexpr unsigned slice_sample_threads = 1024;
    static constexpr unsigned slice_samples = 4096;
    // Neighbouring indices this close share lines in L1, and need no slices.
    static constexpr unsigned slice_near_rows = 256;
    // Slices pay once the lines that a batch reads would fill L2 this many times.
    double slice_l2_fills = 1.5;
    // Stores wait for nothing, so a few loads in flight are enough.
    static constexpr int scatter_elements = 4;
    // One block fills a multiprocessor, so that there are few tables to add to the output.
    static constexpr unsigned accumulate_threads = 1024;
    // A short batch is spread over blocks of at least this many warps. Where the output is updated
    // by compare-and-swap, each block's turn at a place takes a trip to L2, so they are fewer.
    unsigned accumulate_least_warps = 2;
    unsigned accumulate_swapping_warps = 32;
    // Lanes that meet by chance soon get their turn alone.
    static constexpr unsigned lone_swaps = 3;
    // A slot is cleared and read once, which this many updates repay.
    unsigned accumulate_updates_per_slot = 8;
    // Only a row for each place is worth more, since the rest is L1.
    unsigned accumulate_table_bytes = 128 << 10;
    // Copies of a table of common places. Two leave room for 8192 places. Lanes that meet in a
    // compare-and-swap wait far longer, so there it has eight.
    unsigned accumulate_copy_bits = 1;
    unsigned accumulate_waiting_copy_bits = 3;

    // ---- Bitset

    // A sector of 32-bit indices, and one 8-byte store of flags.
    static constexpr int bit_indices = 8;
    // Enough for a common index to be there still when it comes again.
    static constexpr unsigned bit_recent_indices = 1024;
    // One block fills a multiprocessor, so that there are few private copies to merge.
    static constexpr unsigned bit_private_threads = 1024;
    // Merging this many neighbouring words from shared memory costs as much as a scattered atomic.
    unsigned bit_merged_per_index = 4;
    // A pass costs one more read of the indices, and about this many cost as much as missing L2.
    unsigned bit_passes = 24;
    // Passes pay from this many indices for each sector of the set, if this many of 32 sampled
    // pairs of neighbours lie in different slices.
    static constexpr unsigned bit_indices_per_sector = 2;
    static constexpr int bit_scattered_pairs = 8;
    // A warp tries a bit in one lane of so many. If this many are set already, it reads first.
    static constexpr unsigned bit_trying_lanes = 8;
    static constexpr int bit_done_tries = 3;
    // With two sets, 128 bytes in flight for each thread.
    static constexpr int combine_quads = 4;
    // Flags may be an iterator, whose steps need 80 registers.
    unsigned pack_blocks = 3;
    // One load for each lane.
    unsigned pack_least_flags = 512;

    // ---- Vectors

    // A tile of 8192 requests hides its look-back, and their sizes still fit in 64 registers.
    static constexpr int allocate_requests = 32;
    static constexpr int allocate_few_requests = 4;
    unsigned allocate_blocks = 4;
    // In flight for each thread.
    static constexpr int popped_pieces = 8;
    // Lanes that zero what a short vector gains, a sector of words at a time.
    static constexpr unsigned resize_team = 8;
    // Each takes six registers, for its size and its slot, until the look-back.
    static constexpr int locate_ids = 8;
    // A thread holds eight elements and their 64-bit sources in 64 registers.
    unsigned ragged_blocks = 4;
};

constexpr tuning tuning_for(int generation) {
    tuning figures;
    // Turing, by its data sheet and not by measurement: a multiprocessor holds 1024 threads.
    if (generation == 75) {
        figures.select_blocks = 4;
        figures.select_count_blocks = 4;
        figures.search_blocks = 1;
        figures.copy_blocks = 4;
        figures.hash_blocks = 4;
        figures.runs_blocks = 4;
        figures.sort_window_blocks = 4;
    }
    // Likewise for the generations whose multiprocessors hold 1536.
    if ((generation > 80 && generation < 90) || generation >= 110) {
        figures.search_blocks = 1;
    }
    return figures;
}

#ifdef __CUDA_ARCH__
constexpr tuning COMPILED = tuning_for(__CUDA_ARCH__ / 10);
#else
constexpr tuning COMPILED;
#endif

} // namespace gc
