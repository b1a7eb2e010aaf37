#include "sort_cub.cuh"

template void gc::radix_sort<uint32_t>(gc_run *, const gc_sort_job &);
