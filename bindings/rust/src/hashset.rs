//! The hash set.

use crate::{call::read, sys, Context, Element, Result, Span, Usage};

container! {
    /// A hash set that gives its keys the ids 0, 1, 2 and so on, in order of first appearance.
    HashSet<T> = gpucoll_hashset, gpucoll_hashset_destroy
}

impl<T: Element> HashSet<T> {
    /// An empty set with room for `capacity` keys.
    pub fn new(ctx: &Context, capacity: u64) -> Result<Self> {
        Self::create(ctx, |out| unsafe {
            sys::gpucoll_hashset_create(ctx.as_raw(), T::TYPE, capacity, out)
        })
    }

    /// How many keys it holds, as `used`, and how many it has refused.
    pub fn usage(&self) -> Result<Usage> {
        read(&self.ctx, |out| unsafe { sys::gpucoll_hashset_usage(self.raw, out) })
    }

    /// How many ids it has given out, free ones included.
    pub fn length(&self) -> Result<u64> {
        read(&self.ctx, |out| unsafe { sys::gpucoll_hashset_length(self.raw, out) })
    }

    /// The keys by id, as a live span. The set cannot move them while that is in use:
    ///
    /// ```compile_fail,E0502
    /// let ctx = gpucoll::Context::new().unwrap();
    /// let mut set = gpucoll::HashSet::<u32>::new(&ctx, 4).unwrap();
    /// let keys = set.keys();
    /// set.resize(8);
    /// ctx.sort(keys, (), ());
    /// ```
    pub fn keys(&self) -> Span<'_, T> {
        unsafe { Span::owned(sys::gpucoll_hashset_keys(self.raw)) }
    }

    calls! {
        /// Forgets all keys and refusals.
        fn clear(&mut self) = gpucoll_hashset_clear;
        /// Changes the capacity, and keeps every key and its id.
        fn resize(&mut self, capacity: (u64)) = gpucoll_hashset_resize;
        /// Takes the capacity, keys and ids of `source`.
        fn copy(&mut self, source: [&Self]) = gpucoll_hashset_copy;
        /// Adds the keys that it lacks, if they all fit.
        fn insert_batch(&mut self, keys: [in T], ids: [out], fresh: [out u8])
            = gpucoll_hashset_insert_batch;
        /// Adds the keys that it lacks, and makes room for them.
        fn insert_growing(&mut self, keys: [in T], ids: [out], fresh: [out u8])
            = gpucoll_hashset_insert_growing;
        /// Removes keys. Every other key keeps its id.
        fn erase_batch(&mut self, keys: [in T], ids: [out]) = gpucoll_hashset_erase_batch;
        /// Writes each key's id, or no index.
        fn find_batch(&self, keys: [in T], ids: [out]) = gpucoll_hashset_find_batch;
        /// Writes the key of each id, and whether there is one.
        fn keys_batch(&self, ids: [in], keys: [out T], held: [out u8]) = gpucoll_hashset_keys_batch;
        /// Replaces the contents: `keys[k]` gets the id k where `held[k]` is true.
        fn assign(&mut self, keys: [in T], held: [in]) = gpucoll_hashset_assign;
    }
}
