/* Arrays in a context's own memory. */
#include "core/handle.h"

/* The span that gpucoll_array_create returns points to one of these. A span that is derived from it
 * has its recipe written anew, and so loses the mark. */
enum { MARK_WORD, HANDLE_WORD };
static const uint64_t owner_mark = 0x6F776E6564206763;

gpucoll_status gpucoll_array_create(gpucoll_context *ctx, gpucoll_type type, uint64_t count,
                                    gpucoll_span *out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    const uint64_t size = gpucoll_type_size(type);
    (void)GC_REQUIRE(&call, size, "`type` is %" PRIu32 ", which is no gpucoll_type", type);
    const gc_store *store = gc_handle_create(
        &call, out, sizeof *store, gc_max(gc_saturating(count, size, 0), 1), GC_FOR_ANYONE);
    if (store) {
        *out = gpucoll_array(type, store->memory, count);
        out->recipe[MARK_WORD] = owner_mark ^ (uintptr_t)out->data;
        memcpy(&out->recipe[HANDLE_WORD], &store, sizeof(void *));
    }
    return gc_finish(&call);
}

void gpucoll_array_destroy(gpucoll_span array) {
    if (!array.kind && array.recipe[MARK_WORD] == (owner_mark ^ (uintptr_t)array.data)) {
        void *store = NULL;
        memcpy(&store, &array.recipe[HANDLE_WORD], sizeof store);
        gc_handle_destroy(__func__, store);
    }
}
