/* A container's memory is freed after the work on it, and waits for no other unless it was lent. */
#include "trials/trials.h"

#include <gpucoll/view.h>

enum { BITS = 1 << 23, BUSY_MS = 60 };

START_TEST(containers_that_lent_nothing_wait_for_no_other_stream) {
    use_new_stream();
    gpucoll_bitset *bits = NULL;
    gpucoll_vecarray *arrays[2] = {NULL};
    gpucoll_fixedvec *vecs[2] = {NULL};
    gpucoll_hashset *sets[2] = {NULL};
    const gpucoll_span numbers = SPAN(U32, 1, 0, 1), none = GPUCOLL_NONE;
    const gpucoll_span found = ROOM(U32, 3), grouped = ROOM(U32, 3), popped = ROOM(U32, 3);
    /* Sanitizers run some kernels one after another, so there only the values count. */
    device_start_waiter(1, false, small_sizes ? 1 : 20000);
    OK(gpucoll_bitset_create(ctx, 2, &bits));
    for (int k = 0; k < 2; k++) {
        OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 2, 3, &arrays[k]));
        OK(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 1, 3, &vecs[k]));
        OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 1, &sets[k]));
    }
    OK(gpucoll_bitset_set_batch(bits, numbers, none));
    OK(gpucoll_vecarray_group(arrays[0], numbers, numbers));
    OK(gpucoll_fixedvec_push_batch(vecs[0], none, numbers, none, none));
    OK(gpucoll_hashset_insert_growing(sets[0], numbers, none, none));
    OK(gpucoll_bitset_resize(bits, BITS));
    OK(gpucoll_vecarray_resize(arrays[0], 2, BITS));
    OK(gpucoll_fixedvec_resize(vecs[0], 1, BITS));
    OK(gpucoll_hashset_resize(sets[0], 9));
    OK(gpucoll_vecarray_copy(arrays[1], arrays[0]));
    OK(gpucoll_fixedvec_copy(vecs[1], vecs[0]));
    OK(gpucoll_hashset_copy(sets[1], sets[0]));
    OK(gpucoll_vecarray_expand(arrays[1], none, grouped, none, none, NULL));
    OK(gpucoll_fixedvec_pop_batch(vecs[1], 0, popped, NULL));
    OK(gpucoll_hashset_find_batch(sets[1], numbers, found));
    gpucoll_bitset_destroy(bits);
    for (int k = 0; k < 2; k++) {
        gpucoll_vecarray_destroy(arrays[k]);
        gpucoll_fixedvec_destroy(vecs[k]);
        gpucoll_hashset_destroy(sets[k]);
    }
    OK(gpucoll_context_sync(ctx));
    EXPECT(device_release_waiter() || small_sizes);
    EXPECT_HOLDS(grouped, 0, 1, 1);
    EXPECT_HOLDS(popped, 1, 0, 1);
    EXPECT_HOLDS(found, 0, 1, 0);
}
END_TEST

static gpucoll_bitset *full_set(void) {
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, BITS, &set));
    OK(gpucoll_bitset_fill(set, 0, BITS, GPUCOLL_FILL_SET));
    OK(gpucoll_context_sync(ctx));
    return set;
}

/* These sets would take memory that was freed too early, and clear it. */
static void reuse_memory(void) {
    gpucoll_bitset *sets[8] = {NULL};
    for (size_t k = 0; k < COUNT_OF(sets); k++) {
        OK(gpucoll_bitset_create(ctx, BITS, &sets[k]));
    }
    for (size_t k = 0; k < COUNT_OF(sets); k++) {
        gpucoll_bitset_destroy(sets[k]);
    }
}

START_TEST(work_on_earlier_streams_outlives_its_container) {
    const gpucoll_span counts = ROOM(U64, 3);
    gpucoll_bitset *set = full_set();
    device_occupy(1, 3 * BUSY_MS, NULL);
    OK(gpucoll_bitset_count(set, (uint64_t *)counts.data + 2));
    for (int k = 0; k < 2; k++) {
        cudaStream_t stream = NULL;
        CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        OK(gpucoll_context_set_stream(ctx, stream));
        device_occupy(1, BUSY_MS * (2 - k), stream);
        OK(gpucoll_bitset_count(set, (uint64_t *)counts.data + k));
        CUDA(cudaStreamDestroy(stream));
    }
    gpucoll_bitset_destroy(set);
    use_new_stream();
    reuse_memory();
    CUDA(cudaDeviceSynchronize());
    EXPECT_HOLDS(counts, BITS, BITS, BITS);
}
END_TEST

START_TEST(a_resize_follows_the_work_on_earlier_streams) {
    for (int by_default = 1; by_default >= 0; by_default--) {
        uint64_t count = 0;
        gpucoll_bitset *set = full_set();
        device_occupy(1, BUSY_MS, by_default ? NULL : use_new_stream());
        OK(gpucoll_bitset_fill(set, 5, BITS, GPUCOLL_FILL_RESET));
        use_new_stream();
        OK(gpucoll_bitset_resize(set, 100));
        OK(gpucoll_bitset_count(set, &count));
        EXPECT_EQ(count, 5);
        gpucoll_bitset_destroy(set);
    }
}
END_TEST

static void *allocate(void *user, size_t bytes, void *stream) {
    (void)user;
    return device_allocate_dirty(bytes, stream);
}

static void release(void *user, void *memory, size_t bytes, void *stream) {
    (void)user;
    CUDA(cudaMemsetAsync(memory, 0, bytes, stream));
    device_free_in_order(memory, stream);
}

START_TEST(an_allocator_frees_after_the_work_on_earlier_streams) {
    const gpucoll_span count = ROOM(U64, 1);
    OK(gpucoll_context_set_allocator(ctx, allocate, release, NULL));
    gpucoll_bitset *set = full_set();
    device_occupy(1, BUSY_MS, use_new_stream());
    OK(gpucoll_bitset_count(set, count.data));
    use_new_stream();
    gpucoll_bitset_destroy(set);
    CUDA(cudaDeviceSynchronize());
    EXPECT_HOLDS(count, BITS);
}
END_TEST

enum loan { SPAN_LENT, VIEW_LENT, CAPTURED, LOANS };

START_TEST(a_container_that_lent_its_memory_waits_for_the_device) {
    for (enum loan loan = 0; loan < LOANS; loan++) {
        const gpucoll_span out = ROOM(U64, 1);
        void *other = use_new_stream(), *stream = use_new_stream();
        gpucoll_bitset *set = full_set();
        cudaGraphExec_t graph = NULL;
        if (loan == CAPTURED) {
            cudaGraph_t captured = NULL;
            CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
            OK(gpucoll_bitset_count(set, out.data));
            CUDA(cudaStreamEndCapture(stream, &captured));
            CUDA(cudaGraphInstantiateWithFlags(&graph, captured, 0));
            CUDA(cudaGraphDestroy(captured));
        }
        device_occupy(1, BUSY_MS, other);
        if (graph) {
            CUDA(cudaGraphLaunch(graph, other));
        } else {
            CUDA(cudaMemsetAsync(out.data, 0, sizeof(uint64_t), other));
            device_copy(out.data,
                        loan == SPAN_LENT ? gpucoll_bitset_bytes(set).data
                                          : gpucoll_bitset_get_view(set).words,
                        1, other);
        }
        gpucoll_bitset_destroy(set);
        CUDA(cudaStreamQuery(other));
        EXPECT_HOLDS(out, graph ? BITS : UINT8_MAX);
        CUDA(graph ? cudaGraphExecDestroy(graph) : cudaSuccess);
    }
}
END_TEST

START_TEST(destroying_leaves_a_capture_intact) {
    const gpucoll_span in = SPAN(U32, 4, 5), out = ROOM(U32, 2);
    void *stream = use_new_stream();
    gpucoll_bitset *own = full_set(), *lent = full_set();
    gpucoll_bitset_get_view(lent);
    device_occupy(1, BUSY_MS, stream);
    OK(gpucoll_bitset_fill(own, 0, BITS, GPUCOLL_FILL_FLIP));
    cudaGraph_t captured = NULL;
    cudaGraphExec_t graph = NULL;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    gpucoll_bitset_destroy(own);
    gpucoll_bitset_destroy(lent);
    OK(gpucoll_copy(ctx, in, out));
    CUDA(cudaStreamEndCapture(stream, &captured));
    CUDA(cudaGraphInstantiateWithFlags(&graph, captured, 0));
    CUDA(cudaGraphLaunch(graph, stream));
    EXPECT_HOLDS(out, 4, 5);
    CUDA(cudaGraphExecDestroy(graph));
    CUDA(cudaGraphDestroy(captured));
}
END_TEST

SUITE(1 << ON_DEVICE, containers_that_lent_nothing_wait_for_no_other_stream,
      work_on_earlier_streams_outlives_its_container, a_resize_follows_the_work_on_earlier_streams,
      an_allocator_frees_after_the_work_on_earlier_streams,
      a_container_that_lent_its_memory_waits_for_the_device, destroying_leaves_a_capture_intact)
