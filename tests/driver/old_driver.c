/* Stands in for libcuda.so.1: a driver for CUDA 11.8, with one allocation in GPU memory. */
#include <stdint.h>

enum { MEMORY_TYPE = 2, TYPE_DEVICE = 2 };

uint32_t old_driver_memory[4];

int cuDriverGetVersion(int *version) {
    *version = 11080;
    return 0;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **values,
                           uintptr_t address) {
    for (unsigned i = 0; i < count; i++) {
        const int ours = address - (uintptr_t)old_driver_memory < sizeof old_driver_memory;
        *(unsigned *)values[i] = ours && attributes[i] == MEMORY_TYPE ? TYPE_DEVICE : 0;
    }
    return 0;
}
