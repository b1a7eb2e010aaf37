//! The calls that need no container.

use crate::{Bounds, Context, Op, Order, ScanMode, Side, Vote};

/// Moving elements.
impl Context {
    calls! {
        /// `out[i] = input[i]`.
        fn copy<T>(&self, input: [in T], out: [out T]) = gpucoll_copy;
        /// `out[i] = a[i] op b[i]`.
        fn zip<T>(&self, a: [in T], op: (Op), b: [in T], out: [out]) = gpucoll_zip;
        /// `out[i] = table[indices[i]]`.
        fn gather<T>(&self, table: [in T], indices: [in], bounds: (Bounds), out: [out T])
            = gpucoll_gather;
        /// `out[indices[i]] = input[i]`.
        fn scatter<T>(&self, input: [in T], indices: [in], out: [out T]) = gpucoll_scatter;
        /// `out[indices[i]] op= input[i]`.
        fn scatter_reduce<T>(&self, input: [in T], indices: [in], op: (Op), out: [out T])
            = gpucoll_scatter_reduce;
        /// Keeps the elements whose flag is true, in order.
        fn select<T>(&self, input: [in T], flags: [in], out: [out T], count: [count])
            = gpucoll_select;
        /// Finds the runs of equal neighbours.
        fn runs<T>(&self, input: [in T], heads: [out T], offsets: [out], owners: [out],
            count: [count]) = gpucoll_runs;
        /// Writes each position i `sizes[i]` times.
        fn repeat(&self, sizes: [in], owners: [out], ranks: [out], count: [count]) = gpucoll_repeat;
    }
}

/// Scans and reductions, which work in the type of their outputs.
impl Context {
    calls! {
        /// Computes running results.
        fn scan(&self, input: [in], op: (Op), mode: (ScanMode), init: [in], out: [out],
            totals: [out]) = gpucoll_scan;
        /// Scans each group of `width` elements.
        fn scan_groups(&self, input: [in], width: (u32), op: (Op), mode: (ScanMode), init: [in],
            out: [out], totals: [out]) = gpucoll_scan_groups;
        /// Scans each segment between two offsets.
        fn scan_segments(&self, input: [in], offsets: [in], op: (Op), mode: (ScanMode), init: [in],
            out: [out], totals: [out]) = gpucoll_scan_segments;
        /// `out[i] = a[i] * out[i - 1] + b[i]`.
        fn scan_affine(&self, a: [in], b: [in], offsets: [in], init: [in], out: [out])
            = gpucoll_scan_affine;
        /// Combines all elements.
        fn reduce(&self, input: [in], op: (Op), total: [out]) = gpucoll_reduce;
        /// Says for each group of `width` flags whether any or all are true.
        fn vote_groups(&self, flags: [in], width: (u32), vote: (Vote), out: [out u8])
            = gpucoll_vote_groups;
    }
}

/// Sorting and searching.
impl Context {
    calls! {
        /// Sorts keys in ascending order, and tells where each came from.
        fn sort<T>(&self, keys: [in T], sorted: [out T], order: [out]) = gpucoll_sort;
        /// Sorts each segment.
        fn sort_segments<T>(&self, keys: [in T], offsets: [in], order: (Order), sorted: [out T],
            places: [out]) = gpucoll_sort_segments;
        /// Writes the first `k` keys of each segment, in order.
        fn top<T>(&self, keys: [in T], offsets: [in], k: (u64), order: (Order), values: [out T],
            places: [out]) = gpucoll_top;
        /// Lists positions bin by bin.
        fn partition(&self, bins: [in], order: [out], places: [out], offsets: [out])
            = gpucoll_partition;
        /// Finds the first place that holds each query, or no index.
        fn search<T>(&self, sorted: [in T], queries: [in T], out: [out]) = gpucoll_search;
        /// Counts the keys that are below each query, or not above it.
        fn search_bound<T>(&self, sorted: [in T], queries: [in T], side: (Side), out: [out])
            = gpucoll_search_bound;
        /// Searches each row of keys for its own row of queries.
        fn search_rows<T>(&self, sorted: [in T], queries: [in T], rows: (u64), out: [out])
            = gpucoll_search_rows;
        /// Finds the bounds of each row of queries in its own row of keys.
        fn search_bound_rows<T>(&self, sorted: [in T], queries: [in T], rows: (u64), side: (Side),
            out: [out]) = gpucoll_search_bound_rows;
    }
}

/// Rows of `width` numbers.
impl Context {
    calls! {
        /// Combines the weighted rows that each segment of `indices` names.
        fn reduce_rows<T>(&self, input: [in T], width: (u64), indices: [in], weights: [in],
            offsets: [in], op: (Op), out: [out T]) = gpucoll_reduce_rows;
        /// Finds the least or the largest of each column of each segment, and its first place.
        fn arg_rows<T>(&self, input: [in T], width: (u64), indices: [in], offsets: [in], op: (Op),
            out: [out T], places: [out]) = gpucoll_arg_rows;
        /// Multiplies pairs of rows, and adds up each of their `heads`.
        fn dot_rows<T>(&self, a: [in T], a_indices: [in], b: [in T], b_indices: [in], width: (u64),
            heads: (u64), out: [out T]) = gpucoll_dot_rows;
        /// Row t of `out` is `a[t] * out[t - 1] + b[t]`.
        fn scan_affine_rows<T>(&self, a: [in T], b: [in T], width: (u64), offsets: [in], init: [in],
            order: (Order), out: [out T]) = gpucoll_scan_affine_rows;
        /// Accumulates row i of `input` onto row `indices[i]` of `out`.
        fn scatter_reduce_rows<T>(&self, input: [in T], width: (u64), indices: [in], op: (Op),
            out: [out T]) = gpucoll_scatter_reduce_rows;
    }
}
