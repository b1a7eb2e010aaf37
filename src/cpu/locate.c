/* Only a process that has loaded NVIDIA's driver can hold GPU memory. This asks that driver, but
 * never loads or starts it, and needs no toolkit: a build without CUDA meets such pointers too. */
#include "locate.h"

#include "core/process.h"
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <time.h>

/* cuPointerGetAttributes, and the constants of cuda.h that go with it. */
typedef int describe_fn(unsigned count, const int *attributes, void **values, uintptr_t address);
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, TYPE_DEVICE = 2 };

static _Atomic(describe_fn *) describe;
static _Atomic uint64_t last_look;

/* Stops at the first library if none has been loaded since the last look, and else at the driver.
 */
static int is_driver(struct dl_phdr_info *library, size_t size, void *loads) {
    (void)size;
    *(uint64_t *)loads = library->dlpi_adds;
    return library->dlpi_adds == last_look ? -1 : strstr(library->dlpi_name, "libcuda.so") != NULL;
}

/* dlopen would search the disk for a library that is not loaded, so it is the list of libraries
 * that tells. Reading that takes a lock which a fork can leave held, so the child of a threaded
 * process tries dlopen once a second instead. */
static describe_fn *find_driver(void) {
    if (describe) {
        return describe;
    }
    uint64_t look = gc_lost_threads() ? (uint64_t)time(NULL) : 0;
    if (look ? look != last_look : dl_iterate_phdr(is_driver, &look) > 0) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOLOAD | RTLD_LAZY);
        describe = driver ? (describe_fn *)dlsym(driver, "cuPointerGetAttributes") : NULL;
    }
    if (look != last_look) {
        last_look = look;
    }
    return describe;
}

gc_place gc_cpu_locate(gc_task *task, const void *address) {
    (void)task;
    describe_fn *ask = find_driver();
    unsigned type = 0;
    unsigned managed = 0;
    if (ask) {
        ask(2, (const int[]){MEMORY_TYPE, IS_MANAGED}, (void *[]){&type, &managed},
            (uintptr_t)address);
    }
    return type == TYPE_DEVICE && !managed ? GC_PLACE_OTHER_GPU : GC_PLACE_OURS;
}
