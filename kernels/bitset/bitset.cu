// The work on a bitset's words.
//
//   bit_batch.cu  sets, resets or tests the bits at a batch of indices, in one of three ways:
//                 - in private copies in shared memory, if the set fits there and the batch is long
//                 - in a pass for each slice that fits L2, for scattered indices in a larger set
//                 - otherwise, and to report which bits changed, by atomics on the set itself
//   combine.cu    combines two sets, counts bits, or both in one pass
//   pack.cu       turns flags into bits, and votes on groups of them
//
// Fills, imports and queries are item operations. Listing the bits is a select.
#include "bitset.cuh"
#include "items.cuh"

extern "C" const gc_bitset_ops gc_cuda_bitset_ops = {GC_BITSET_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                         GC_BITSET_ITEMS(GC_ITEM_ENTRY)};
