//! The two containers of vectors.

use crate::{call::read, sys, Context, Element, Result, Span, SpanMut, Usage};

container! {
    /// Vectors of any length, carved from one arena.
    VecArray<T> = gpucoll_vecarray, gpucoll_vecarray_destroy
}

impl<T: Element> VecArray<T> {
    /// `vectors` empty vectors, which share room for `capacity` elements.
    pub fn new(ctx: &Context, vectors: u64, capacity: u64) -> Result<Self> {
        Self::create(ctx, |out| unsafe {
            sys::gpucoll_vecarray_create(ctx.as_raw(), T::TYPE, vectors, capacity, out)
        })
    }

    /// How full the arena is, and how much it has refused.
    pub fn usage(&self) -> Result<Usage> {
        read(&self.ctx, |out| unsafe { sys::gpucoll_vecarray_usage(self.raw, out) })
    }

    /// Where each vector starts in the arena.
    pub fn slots(&self) -> Span<'_, u64> {
        unsafe { Span::owned(sys::gpucoll_vecarray_slots(self.raw)) }
    }

    /// Each vector's size.
    pub fn sizes(&self) -> Span<'_, u64> {
        unsafe { Span::owned(sys::gpucoll_vecarray_sizes(self.raw)) }
    }

    /// All elements, to read.
    pub fn arena(&self) -> Span<'_, T> {
        unsafe { Span::owned(sys::gpucoll_vecarray_arena(self.raw)) }
    }

    /// All elements, to write.
    pub fn arena_mut(&mut self) -> SpanMut<'_, T> {
        unsafe { SpanMut::owned(sys::gpucoll_vecarray_arena(self.raw)) }
    }

    calls! {
        /// Empties every vector, and frees the whole arena.
        fn clear(&mut self) = gpucoll_vecarray_clear;
        /// Changes the shape, and keeps the vectors that remain.
        fn resize(&mut self, vectors: (u64), capacity: (u64)) = gpucoll_vecarray_resize;
        /// Takes the shape and contents of `source`.
        fn copy(&mut self, source: [&Self]) = gpucoll_vecarray_copy;
        /// Gives vector `ids[i]` room for `sizes[i]` elements.
        fn alloc_batch(&mut self, ids: [in], sizes: [in], slots: [out])
            = gpucoll_vecarray_alloc_batch;
        /// Allocates vectors, and fills them from `values`.
        fn assign_batch(&mut self, ids: [in], sizes: [in], values: [in T])
            = gpucoll_vecarray_assign_batch;
        /// Clears, and then gives vector k the values whose key is k.
        fn group(&mut self, keys: [in], values: [in T]) = gpucoll_vecarray_group;
        /// Writes the vectors `ids` back to back.
        fn expand(&self, ids: [in], values: [out T], owners: [out], offsets: [out], count: [count])
            = gpucoll_vecarray_expand;
    }
}

container! {
    /// Vectors of a fixed capacity.
    FixedVec<T> = gpucoll_fixedvec, gpucoll_fixedvec_destroy
}

impl<T: Element> FixedVec<T> {
    /// `vectors` empty vectors, each with room for `capacity` elements.
    pub fn new(ctx: &Context, vectors: u64, capacity: u64) -> Result<Self> {
        Self::create(ctx, |out| unsafe {
            sys::gpucoll_fixedvec_create(ctx.as_raw(), T::TYPE, vectors, capacity, out)
        })
    }

    /// How full the vectors are, and how much they have refused.
    pub fn usage(&self) -> Result<Usage> {
        read(&self.ctx, |out| unsafe { sys::gpucoll_fixedvec_usage(self.raw, out) })
    }

    /// Each vector's size.
    pub fn sizes(&self) -> Span<'_, u64> {
        unsafe { Span::owned(sys::gpucoll_fixedvec_sizes(self.raw)) }
    }

    /// All storage, row by row.
    pub fn arena(&self) -> Span<'_, T> {
        unsafe { Span::owned(sys::gpucoll_fixedvec_arena(self.raw)) }
    }

    /// One vector's elements, as a live span.
    pub fn items(&self, id: u64) -> Span<'_, T> {
        unsafe { Span::owned(sys::gpucoll_fixedvec_items(self.raw, id)) }
    }

    calls! {
        /// Empties every vector.
        fn clear(&mut self) = gpucoll_fixedvec_clear;
        /// Changes the shape, and keeps the vectors that remain.
        fn resize(&mut self, vectors: (u64), capacity: (u64)) = gpucoll_fixedvec_resize;
        /// Takes the shape and contents of `source`.
        fn copy(&mut self, source: [&Self]) = gpucoll_fixedvec_copy;
        /// Appends `values[i]` to vector `ids[i]` where `flags[i]` holds.
        fn push_batch(&mut self, ids: [in], values: [in T], flags: [in], positions: [out])
            = gpucoll_fixedvec_push_batch;
        /// Moves elements off the back of one vector, last first.
        fn pop_batch(&mut self, id: (u64), out: [out T], count: [count])
            = gpucoll_fixedvec_pop_batch;
        /// Gives vector k the size `sizes[k]`.
        fn set_sizes(&mut self, sizes: [in]) = gpucoll_fixedvec_set_sizes;
        /// Writes the vectors `ids` back to back.
        fn expand(&self, ids: [in], values: [out T], owners: [out], offsets: [out], count: [count])
            = gpucoll_fixedvec_expand;
    }
}
