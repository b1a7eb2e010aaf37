#include "cub.cuh"

template void gc::sort_with_cub<uint64_t>(gc_task *, const gc_sort_job &);
