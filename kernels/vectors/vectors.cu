// The work on vecarrays and fixedvecs.
//
//   allocate.cu  places a batch of requests back to back in an arena
//   ends.cu      reads what a pop took, and resizes short vectors
//   locate.cu    finds the vectors that an expand reads
//   ragged.cu    moves or erases the elements of many vectors of any lengths
//
// The bookkeeping around them is item operations. Grouping, and pushing to many vectors, are sorts;
// pushing to one vector is a select.
#include "items.cuh"
#include "vectors.cuh"

extern "C" const gc_vectors_ops gc_cuda_vectors_ops = {GC_VECTORS_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                           GC_VECTORS_ITEMS(GC_ITEM_ENTRY)};
