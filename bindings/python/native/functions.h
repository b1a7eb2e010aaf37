/* The library's functions that the package calls: each one's kind of result, name and arguments.
 * The compiler holds them to the public headers.
 *
 * Results:    STATUS and NOTHING, which release the GIL; NUMBER, TEXT, SPAN, and a VIEW's bytes
 * Arguments:  N a number; S a Span; P a pointer, as None, an address, bytes or a Cell's value;
 *             W a Cell or an address for the library to write, or None */
#ifndef GPUCOLL_NATIVE_FUNCTIONS_H
#define GPUCOLL_NATIVE_FUNCTIONS_H

#define CONTAINER_FUNCTIONS(X, container)                                                          \
    X(NOTHING, container##_destroy, P(0))                                                          \
    X(STATUS, container##_copy, P(0), P(1))                                                        \
    X(VIEW, container##_get_view, P(0))

#define VECTORS_FUNCTIONS(X, container)                                                            \
    CONTAINER_FUNCTIONS(X, container)                                                              \
    X(STATUS, container##_create, P(0), N(1), N(2), N(3), W(4))                                    \
    X(STATUS, container##_clear, P(0))                                                             \
    X(STATUS, container##_resize, P(0), N(1), N(2))                                                \
    X(STATUS, container##_usage, P(0), P(1))                                                       \
    X(STATUS, container##_expand, P(0), S(1), S(2), S(3), S(4), W(5))                              \
    X(SPAN, container##_sizes, P(0))                                                               \
    X(SPAN, container##_arena, P(0))

#define FUNCTIONS(X)                                                                               \
    X(TEXT, version, )                                                                             \
    X(TEXT, last_error, )                                                                          \
                                                                                                   \
    X(STATUS, context_create, N(0), N(1), W(2))                                                    \
    X(NOTHING, context_destroy, P(0))                                                              \
    X(NUMBER, context_device, P(0))                                                                \
    X(STATUS, context_set_stream, P(0), P(1))                                                      \
    X(STATUS, context_set_channel, P(0), N(1))                                                     \
    X(STATUS, context_trim, P(0))                                                                  \
    X(STATUS, context_sync, P(0))                                                                  \
    X(NUMBER, context_scratch_peak, P(0))                                                          \
                                                                                                   \
    X(NUMBER, type_size, N(0))                                                                     \
    X(SPAN, strided, N(0), P(1), N(2), N(3))                                                       \
    X(SPAN, slice, S(0), N(1), N(2))                                                               \
    X(SPAN, live, S(0), P(1))                                                                      \
    X(SPAN, constant, N(0), P(1), N(2))                                                            \
    X(SPAN, counting, N(0), P(1), P(2), N(3))                                                      \
    X(SPAN, map, S(0), N(1), P(2))                                                                 \
    X(SPAN, map_int, S(0), N(1), N(2))                                                             \
    X(SPAN, lookup, S(0), S(1), N(2))                                                              \
    X(SPAN, cast, S(0), N(1))                                                                      \
                                                                                                   \
    X(STATUS, copy, P(0), S(1), S(2))                                                              \
    X(STATUS, for_each, P(0), N(1), P(2), P(3), N(4))                                              \
    X(STATUS, zip, P(0), S(1), N(2), S(3), S(4))                                                   \
    X(STATUS, gather, P(0), S(1), S(2), N(3), S(4))                                                \
    X(STATUS, scatter, P(0), S(1), S(2), S(3))                                                     \
    X(STATUS, scatter_reduce, P(0), S(1), S(2), N(3), S(4))                                        \
    X(STATUS, select, P(0), S(1), S(2), S(3), W(4))                                                \
    X(STATUS, scan, P(0), S(1), N(2), N(3), S(4), S(5), S(6))                                      \
    X(STATUS, scan_groups, P(0), S(1), N(2), N(3), N(4), S(5), S(6), S(7))                         \
    X(STATUS, scan_segments, P(0), S(1), S(2), N(3), N(4), S(5), S(6), S(7))                       \
    X(STATUS, scan_affine, P(0), S(1), S(2), S(3), S(4), S(5))                                     \
    X(STATUS, reduce, P(0), S(1), N(2), S(3))                                                      \
    X(STATUS, vote_groups, P(0), S(1), N(2), N(3), S(4))                                           \
    X(STATUS, sort_segments, P(0), S(1), S(2), N(3), S(4), S(5))                                   \
    X(STATUS, top, P(0), S(1), S(2), N(3), N(4), S(5), S(6))                                       \
    X(STATUS, partition, P(0), S(1), S(2), S(3), S(4))                                             \
    X(STATUS, search_rows, P(0), S(1), S(2), N(3), S(4))                                           \
    X(STATUS, search_bound_rows, P(0), S(1), S(2), N(3), N(4), S(5))                               \
    X(STATUS, runs, P(0), S(1), S(2), S(3), S(4), W(5))                                            \
    X(STATUS, repeat, P(0), S(1), S(2), S(3), W(4))                                                \
    X(STATUS, reduce_rows, P(0), S(1), N(2), S(3), S(4), S(5), N(6), S(7))                         \
    X(STATUS, arg_rows, P(0), S(1), N(2), S(3), S(4), N(5), S(6), S(7))                            \
    X(STATUS, dot_rows, P(0), S(1), S(2), S(3), S(4), N(5), N(6), S(7))                            \
    X(STATUS, scan_affine_rows, P(0), S(1), S(2), N(3), S(4), S(5), N(6), S(7))                    \
    X(STATUS, scatter_reduce_rows, P(0), S(1), N(2), S(3), N(4), S(5))                             \
                                                                                                   \
    CONTAINER_FUNCTIONS(X, bitset)                                                                 \
    X(STATUS, bitset_create, P(0), N(1), W(2))                                                     \
    X(NUMBER, bitset_size, P(0))                                                                   \
    X(STATUS, bitset_resize, P(0), N(1))                                                           \
    X(STATUS, bitset_fill, P(0), N(1), N(2), N(3))                                                 \
    X(STATUS, bitset_set_batch, P(0), S(1), S(2))                                                  \
    X(STATUS, bitset_reset_batch, P(0), S(1), S(2))                                                \
    X(STATUS, bitset_test_batch, P(0), S(1), S(2))                                                 \
    X(STATUS, bitset_count_range, P(0), N(1), N(2), W(3))                                          \
    X(STATUS, bitset_combine, P(0), P(1), N(2), P(3), W(4))                                        \
    X(STATUS, bitset_to_indices, P(0), S(1), W(2))                                                 \
    X(STATUS, bitset_rank_batch, P(0), S(1), S(2))                                                 \
    X(STATUS, bitset_select_batch, P(0), S(1), S(2))                                               \
    X(STATUS, bitset_find_batch, P(0), N(1), N(2), S(3), S(4))                                     \
    X(STATUS, bitset_claim_batch, P(0), S(1), W(2))                                                \
    X(STATUS, bitset_assign, P(0), S(1))                                                           \
    X(STATUS, bitset_import, P(0), S(1), N(2))                                                     \
    X(SPAN, bitset_flags, P(0))                                                                    \
    X(SPAN, bitset_bytes, P(0))                                                                    \
                                                                                                   \
    CONTAINER_FUNCTIONS(X, hashset)                                                                \
    X(STATUS, hashset_create, P(0), N(1), N(2), W(3))                                              \
    X(STATUS, hashset_clear, P(0))                                                                 \
    X(STATUS, hashset_resize, P(0), N(1))                                                          \
    X(STATUS, hashset_usage, P(0), P(1))                                                           \
    X(STATUS, hashset_insert_batch, P(0), S(1), S(2), S(3))                                        \
    X(STATUS, hashset_find_batch, P(0), S(1), S(2))                                                \
    X(STATUS, hashset_insert_growing, P(0), S(1), S(2), S(3))                                      \
    X(STATUS, hashset_erase_batch, P(0), S(1), S(2))                                               \
    X(STATUS, hashset_length, P(0), W(1))                                                          \
    X(STATUS, hashset_keys_batch, P(0), S(1), S(2), S(3))                                          \
    X(STATUS, hashset_assign, P(0), S(1), S(2))                                                    \
    X(SPAN, hashset_keys, P(0))                                                                    \
                                                                                                   \
    VECTORS_FUNCTIONS(X, vecarray)                                                                 \
    X(STATUS, vecarray_alloc_batch, P(0), S(1), S(2), S(3))                                        \
    X(STATUS, vecarray_assign_batch, P(0), S(1), S(2), S(3))                                       \
    X(STATUS, vecarray_group, P(0), S(1), S(2))                                                    \
    X(SPAN, vecarray_slots, P(0))                                                                  \
                                                                                                   \
    VECTORS_FUNCTIONS(X, fixedvec)                                                                 \
    X(STATUS, fixedvec_push_batch, P(0), S(1), S(2), S(3), S(4))                                   \
    X(STATUS, fixedvec_pop_batch, P(0), N(1), S(2), W(3))                                          \
    X(STATUS, fixedvec_set_sizes, P(0), S(1))

#endif
