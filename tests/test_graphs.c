/* Queued calls are captured into CUDA graphs, and replayed on new data. */
#include "trials/trials.h"

#include <unistd.h>

static cudaGraphExec_t graph;

static void begin_capture(void) {
    CUDA(cudaStreamBeginCapture(gpucoll_context_stream(ctx), cudaStreamCaptureModeGlobal));
}

static cudaGraph_t finish_capture(void) {
    cudaGraph_t captured = NULL;
    cudaGraphNode_t nodes[200];
    size_t count = COUNT_OF(nodes);
    CUDA(cudaStreamEndCapture(gpucoll_context_stream(ctx), &captured));
    CUDA(cudaGraphGetNodes(captured, nodes, &count));
    EXPECT(count < COUNT_OF(nodes));
    for (size_t i = 0; i < count; i++) {
        enum cudaGraphNodeType type = cudaGraphNodeTypeMemAlloc;
        CUDA(cudaGraphNodeGetType(nodes[i], &type));
        EXPECT(type != cudaGraphNodeTypeMemAlloc && type != cudaGraphNodeTypeMemFree);
    }
    return captured;
}

enum use { AS_IT_IS, CLONED, NESTED, SECOND_INSTANCE, LOOP_BODY, USES };
static enum use use;

/* compute-sanitizer fails any kernel with shared memory and a barrier in a loop's body. */
static enum use uses(void) {
    return small_sizes ? LOOP_BODY : USES;
}

/* Only the executable graph is left, so it alone has to keep the scratch alive. */
static void end_capture(void) {
    cudaGraph_t captured = finish_capture(), outer = NULL;
    cudaGraphExec_t first = NULL;
    cudaGraphNode_t child = NULL;
    if (use == CLONED) {
        CUDA(cudaGraphClone(&outer, captured));
    } else if (use == NESTED) {
        CUDA(cudaGraphCreate(&outer, 0));
        CUDA(cudaGraphAddChildGraphNode(&child, outer, NULL, 0, captured));
    } else if (use == SECOND_INSTANCE) {
        CUDA(cudaGraphInstantiateWithFlags(&first, captured, 0));
    } else if (use == LOOP_BODY) {
        outer = device_loop_once(captured);
    }
    CUDA(cudaGraphInstantiateWithFlags(&graph, outer ? outer : captured, 0));
    CUDA(cudaGraphDestroy(captured));
    CUDA(outer ? cudaGraphDestroy(outer) : cudaSuccess);
    CUDA(first ? cudaGraphExecDestroy(first) : cudaSuccess);
}

static void launch(void) {
    CUDA(cudaGraphLaunch(graph, gpucoll_context_stream(ctx)));
}

static void forget_graph(void) {
    CUDA(cudaGraphExecDestroy(graph));
    graph = NULL;
    use = AS_IT_IS;
}

static void scan_uncaptured(uint64_t n) {
    gpucoll_span sums = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U64, n, &sums));
    OK(gpucoll_scan(ctx, gpucoll_counting(GPUCOLL_U32, NULL, NULL, n), GPUCOLL_OP_ADD,
                    GPUCOLL_INCLUSIVE, GPUCOLL_NONE, sums, GPUCOLL_NONE));
    EXPECT_HOLDS(gpucoll_slice(sums, n - 1, 1), (double)n * (double)(n - 1) / 2);
    gpucoll_array_destroy(sums);
}

/* The first call is captured. Later ones are not made at all: the graph runs in their place. */
static bool through_the_graph(unsigned attempts, gpucoll_status *status) {
    (void)status;
    if (attempts > 0) {
        end_capture();
    } else if (!graph) {
        begin_capture();
        return true;
    }
    launch();
    return false;
}

static void check_replay(const struct trial *trial, uint64_t n) {
    trial->family->prepare(n);
    around_call = through_the_graph;
    remember_picks();
    check_trial(trial, n);
    uint64_t next_pick = pick(UINT64_MAX);
    for (int replay = 0; replay < 2; replay++) {
        repeat_picks();
        check_trial(trial, n);
        EXPECT_EQ(pick(UINT64_MAX), next_pick);
        if (replay == 0) {
            scan_uncaptured(8 * n + 100000);
        }
    }
    remember_picks();
    around_call = NULL;
    forget_graph();
    trial->family->release();
}

START_TEST(queued_calls_replay_on_new_data) {
    use_new_stream();
    style.repeatable = true;
    for (const struct trial *trial = trials; trial < trials + trial_count; trial++) {
        for (uint64_t n = 5; !(trial->traits & WAITS) && n < scaled(1000, 100000, 0); n *= 25) {
            use = (enum use)pick(uses());
            check_replay(trial, n);
        }
    }
}
END_TEST

START_TEST(a_select_serves_in_every_kind_of_graph) {
    use_new_stream();
    style.repeatable = true;
    for (enum use each = AS_IT_IS; each < uses(); each++) {
        use = each;
        check_replay(trial_named("select"), scaled(1 << 15, 1 << 20, 0));
    }
}
END_TEST

static void select_multiples(uint64_t n, int64_t of, gpucoll_span out) {
    const gpucoll_span numbers = gpucoll_counting(GPUCOLL_U32, NULL, NULL, n);
    OK(gpucoll_select(
        ctx, numbers,
        gpucoll_map_int(gpucoll_map_int(numbers, GPUCOLL_OP_MOD, of), GPUCOLL_OP_EQ, 0), out,
        NULL));
}

static void expect_multiples(uint64_t n, uint32_t of, gpucoll_span out) {
    EXPECT_SAME(gpucoll_slice(out, 0, n / of), gpucoll_counting(GPUCOLL_U32, NULL, &of, n / of));
}

START_TEST(a_graph_takes_an_update) {
    const uint64_t n = scaled(1 << 16, 1 << 20, 0);
    const gpucoll_span out = ROOM(U32, n);
    use_new_stream();
    begin_capture();
    select_multiples(n, 2, out);
    end_capture();
    for (uint32_t of = 3; of < 6; of++) {
        cudaGraphExecUpdateResultInfo result;
        begin_capture();
        select_multiples(n, of, out);
        cudaGraph_t next = finish_capture();
        CUDA(cudaGraphExecUpdate(graph, next, &result));
        CUDA(cudaGraphDestroy(next));
        scan_uncaptured(n);
        launch();
        expect_multiples(n, of, out);
    }
    forget_graph();
}
END_TEST

static uint64_t allocated;

static void *allocate(void *user, size_t bytes, void *stream) {
    (void)user;
    allocated += bytes;
    return device_allocate_dirty(bytes, stream);
}

static void release(void *user, void *memory, size_t bytes, void *stream) {
    (void)user;
    allocated -= bytes;
    device_free_in_order(memory, stream);
}

/* CUDA lets go of a destroyed graph on a thread of its own. */
static void expect_scratch_to_go(void) {
    for (int tries = 0; allocated && tries < 5000; tries++) {
        usleep(1000);
        OK(gpucoll_context_sync(ctx));
    }
    EXPECT_EQ(allocated, 0);
}

START_TEST(calls_in_a_row_share_scratch_that_lives_as_long_as_the_graph) {
    const uint64_t n = 1 << 16;
    const gpucoll_span out = ROOM(U32, n);
    OK(gpucoll_context_set_allocator(ctx, allocate, release, NULL));
    void *stream = use_new_stream();
    begin_capture();
    select_multiples(n, 2, out);
    const uint64_t one_call = allocated;
    for (int of = 3; of <= 9; of++) {
        CUDA(cudaMemsetAsync(out.data, 0, n, stream));
        select_multiples(n, of, out);
    }
    end_capture();
    OK(gpucoll_context_trim(ctx));
    EXPECT(one_call > 0);
    EXPECT_EQ(allocated, one_call);
    launch();
    expect_multiples(n, 9, out);
    forget_graph();
    expect_scratch_to_go();
}
END_TEST

START_TEST(branches_of_a_capture_have_scratch_of_their_own) {
    const uint64_t n = 1 << 16;
    const gpucoll_span left = ROOM(U32, n), right = ROOM(U32, n);
    OK(gpucoll_context_set_allocator(ctx, allocate, release, NULL));
    void *branch = use_new_stream(), *trunk = use_new_stream();
    cudaEvent_t event = NULL;
    CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    begin_capture();
    CUDA(cudaEventRecord(event, trunk));
    CUDA(cudaStreamWaitEvent(branch, event, 0));
    select_multiples(n, 2, left);
    const uint64_t one_call = allocated;
    OK(gpucoll_context_set_stream(ctx, branch));
    select_multiples(n, 3, right);
    OK(gpucoll_context_set_stream(ctx, trunk));
    CUDA(cudaEventRecord(event, branch));
    CUDA(cudaStreamWaitEvent(trunk, event, 0));
    select_multiples(n, 5, left);
    end_capture();
    EXPECT_EQ(allocated, 2 * one_call);
    launch();
    expect_multiples(n, 5, left);
    expect_multiples(n, 3, right);
    forget_graph();
    expect_scratch_to_go();
    CUDA(cudaEventDestroy(event));
}
END_TEST

/* The stream is a blocking one, whose capture any use of the legacy stream would break. */
START_TEST(handles_come_and_go_beside_a_capture) {
    gpucoll_span in = SPAN(U32, 1, 2, 3), out = ROOM(U32, 3), array = GPUCOLL_NONE;
    gpucoll_context *other = NULL;
    gpucoll_texture *texture = NULL, *later = NULL;
    gpucoll_bitset *set = NULL;
    cudaStream_t captured = NULL, elsewhere = use_new_stream();
    OK(gpucoll_texture_create(ctx, in, &texture));
    OK(gpucoll_context_sync(ctx));
    CUDA(cudaStreamCreate(&captured));
    OK(gpucoll_context_set_stream(ctx, captured));
    begin_capture();
    OK(gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, &other));
    EXPECT_EQ(gpucoll_context_backend(other), GPUCOLL_BACKEND_CUDA);
    EXPECT_STATUS(gpucoll_copy(other, in, out), GPUCOLL_ERROR_INVALID_ARGUMENT);
    OK(gpucoll_context_set_stream(other, elsewhere));
    OK(gpucoll_array_create(other, GPUCOLL_U32, 9, &array));
    OK(gpucoll_texture_create(other, array, &later));
    OK(gpucoll_bitset_create(other, 9, &set));
    OK(gpucoll_bitset_resize(set, 9000));
    OK(gpucoll_context_trim(other));
    gpucoll_texture_destroy(texture);
    gpucoll_texture_destroy(later);
    gpucoll_bitset_destroy(set);
    gpucoll_array_destroy(array);
    gpucoll_context_destroy(other);
    OK(gpucoll_copy(ctx, in, out));
    end_capture();
    launch();
    EXPECT_HOLDS(out, 1, 2, 3);
    forget_graph();
    OK(gpucoll_context_set_stream(ctx, elsewhere));
    CUDA(cudaStreamDestroy(captured));
}
END_TEST

START_TEST(sums_replay_at_any_size) {
    use_new_stream();
    for (uint64_t n = 4; n <= 300000; n *= 75000) {
        struct array *in = blank(GPUCOLL_U32, n), *out = blank(GPUCOLL_U32, n);
        around_call = through_the_graph;
        for (uint64_t replay = 1; replay <= 3; replay++) {
            for (uint64_t i = 0; i < n; i++) {
                put(in, i, replay);
            }
            CALL(gpucoll_scan(ctx, in->span, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                              out->span, GPUCOLL_NONE));
            for (uint64_t i = 0; i < n; i++) {
                put(out, i, (i + 1) * replay);
            }
            VERIFY();
            scan_uncaptured(replay * scaled(200000, 5000000, 0));
        }
        forget_graph();
    }
}
END_TEST

START_TEST(waiting_calls_leave_a_capture_intact) {
    use_new_stream();
    gpucoll_span in = SPAN(U32, 1, 2, 3), out = ROOM(U32, 3), made;
    gpucoll_bitset *set = NULL;
    gpucoll_vecarray *array = NULL, *other_array = NULL;
    gpucoll_fixedvec *vec = NULL, *other_vec = NULL;
    gpucoll_hashset *keys = NULL, *other_keys = NULL;
    gpucoll_texture *texture = NULL;
    uint64_t count = 0;
    OK(gpucoll_bitset_create(ctx, 9, &set));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 2, 2, &array));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 2, 2, &other_array));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 2, 2, &vec));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 2, 2, &other_vec));
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 2, &keys));
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 2, &other_keys));
    begin_capture();
    const gpucoll_status statuses[] = {
        gpucoll_context_sync(ctx),
        gpucoll_context_trim(ctx),
        gpucoll_array_create(ctx, GPUCOLL_U32, 1, &made),
        gpucoll_texture_create(ctx, in, &texture),
        gpucoll_bitset_create(ctx, 1, &set),
        gpucoll_bitset_resize(set, 5),
        gpucoll_bitset_count(set, &count),
        gpucoll_vecarray_create(ctx, GPUCOLL_U32, 1, 1, &array),
        gpucoll_vecarray_resize(array, 3, 3),
        gpucoll_vecarray_copy(array, other_array),
        gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 1, 1, &vec),
        gpucoll_fixedvec_resize(vec, 3, 3),
        gpucoll_fixedvec_copy(vec, other_vec),
        gpucoll_hashset_create(ctx, GPUCOLL_U32, 1, &keys),
        gpucoll_hashset_resize(keys, 3),
        gpucoll_hashset_copy(keys, other_keys),
        gpucoll_hashset_insert_growing(keys, in, GPUCOLL_NONE, GPUCOLL_NONE),
        gpucoll_copy(ctx, gpucoll_live(in, &count), out),
    };
    OK(gpucoll_copy(ctx, in, out));
    end_capture();
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (statuses[i] != GPUCOLL_ERROR_INVALID_ARGUMENT) {
            FAIL("call %zu gave %s under capture", i, gpucoll_status_name(statuses[i]));
        }
    }
    launch();
    EXPECT_HOLDS(out, 1, 2, 3);
    forget_graph();
    gpucoll_bitset_destroy(set);
    gpucoll_vecarray_destroy(array);
    gpucoll_vecarray_destroy(other_array);
    gpucoll_fixedvec_destroy(vec);
    gpucoll_fixedvec_destroy(other_vec);
    gpucoll_hashset_destroy(keys);
    gpucoll_hashset_destroy(other_keys);
}
END_TEST

/* The insert is captured before the set has a free id. */
START_TEST(a_captured_insert_takes_ids_that_are_freed_later) {
    use_new_stream();
    gpucoll_hashset *set = NULL;
    const gpucoll_span keys = SPAN(U32, 7, 8, 9), ids = ROOM(U32, 3);
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 3, &set));
    begin_capture();
    OK(gpucoll_hashset_insert_batch(set, keys, ids, GPUCOLL_NONE));
    end_capture();
    launch();
    OK(gpucoll_hashset_erase_batch(set, SPAN(U32, 9, 7), GPUCOLL_NONE));
    write_span(keys, (const uint32_t[]){5, 8, 6});
    launch();
    EXPECT_HOLDS(ids, 0, 1, 2);
    EXPECT_HOLDS(gpucoll_hashset_keys(set), 5, 8, 6);
    forget_graph();
    gpucoll_hashset_destroy(set);
}
END_TEST

/* Vertex v leads to 2v and 2v + 1, wrapping, so the levels from vertex 1 double until 0 is left. */
START_TEST(one_level_of_a_search_is_one_graph) {
    use_new_stream();
    const uint32_t vertices = (uint32_t)scaled(1 << 10, 1 << 18, 0), two = 2;
    const uint64_t edge_count = 2 * (uint64_t)vertices;
    gpucoll_span edges = gpucoll_counting(GPUCOLL_U32, NULL, NULL, edge_count);
    gpucoll_span frontier = ROOM(U32, vertices), reached = ROOM(U32, edge_count),
                 fresh = ROOM(U8, edge_count);
    gpucoll_span level_size = SPAN(U64, 1);
    uint64_t *reached_count = ROOM(U64, 1).data;
    gpucoll_vecarray *neighbours = NULL;
    gpucoll_bitset *seen = NULL;
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, vertices, edge_count, &neighbours));
    OK(gpucoll_bitset_create(ctx, vertices, &seen));
    OK(gpucoll_vecarray_group(neighbours, gpucoll_map(edges, GPUCOLL_OP_DIV, &two),
                              gpucoll_map(edges, GPUCOLL_OP_MOD, &vertices)));
    OK(gpucoll_copy(ctx, SPAN(U32, 1), frontier));
    OK(gpucoll_bitset_fill(seen, 1, 2, GPUCOLL_FILL_SET));

    begin_capture();
    OK(gpucoll_vecarray_expand(neighbours, gpucoll_live(frontier, level_size.data), reached,
                               GPUCOLL_NONE, GPUCOLL_NONE, reached_count));
    OK(gpucoll_bitset_set_batch(seen, gpucoll_live(reached, reached_count), fresh));
    OK(gpucoll_select(ctx, gpucoll_live(reached, reached_count), fresh, frontier, level_size.data));
    end_capture();

    for (uint32_t size = 2; size < vertices; size *= 2) {
        launch();
        EXPECT_HOLDS(level_size, size);
        EXPECT_SAME(gpucoll_slice(frontier, 0, size),
                    gpucoll_counting(GPUCOLL_U32, &size, NULL, size));
    }
    launch();
    EXPECT_HOLDS(level_size, 1);
    EXPECT_HOLDS(frontier, 0);
    launch();
    EXPECT_HOLDS(level_size, 0);
    OK(gpucoll_context_sync(ctx));
    forget_graph();
    gpucoll_vecarray_destroy(neighbours);
    gpucoll_bitset_destroy(seen);
}
END_TEST

SUITE(1 << ON_DEVICE, sums_replay_at_any_size, waiting_calls_leave_a_capture_intact,
      a_select_serves_in_every_kind_of_graph, a_graph_takes_an_update,
      calls_in_a_row_share_scratch_that_lives_as_long_as_the_graph,
      branches_of_a_capture_have_scratch_of_their_own, handles_come_and_go_beside_a_capture,
      a_captured_insert_takes_ids_that_are_freed_later, one_level_of_a_search_is_one_graph,
      queued_calls_replay_on_new_data)
