//! The bitset.

use crate::call::{read, Call};
use crate::{sys, Context, Direction, Fill, Of, Op, Output, Result, Span};

container! {
    /// A set of bits that many threads change at once.
    Bitset = gpucoll_bitset, gpucoll_bitset_destroy
}

impl Bitset {
    /// A set of `bits` bits, all clear.
    pub fn new(ctx: &Context, bits: u64) -> Result<Self> {
        Self::create(ctx, |out| unsafe { sys::gpucoll_bitset_create(ctx.as_raw(), bits, out) })
    }

    /// The number of bits, set or clear.
    pub fn size(&self) -> u64 {
        unsafe { sys::gpucoll_bitset_size(self.raw) }
    }

    /// The number of set bits.
    pub fn count(&self) -> Result<u64> {
        read(&self.ctx, |out| unsafe { sys::gpucoll_bitset_count(self.raw, out) })
    }

    /// The bits as flags.
    pub fn flags(&self) -> Span<'_, u8> {
        unsafe { Span::owned(sys::gpucoll_bitset_flags(self.raw)) }
    }

    /// The bits, packed.
    pub fn bytes(&self) -> Span<'_, u8> {
        unsafe { Span::owned(sys::gpucoll_bitset_bytes(self.raw)) }
    }

    /// `self = self op other`, bit by bit, and counts the set bits of the result.
    pub fn combine(&mut self, op: Op, other: &Self, count: impl Output + Of<u64>) -> Result {
        let mut call = Call::default();
        let count = call.count(count)?;
        let status =
            unsafe { sys::gpucoll_bitset_combine(self.raw, self.raw, op, other.raw, count) };
        call.finish(&self.ctx, status)
    }

    calls! {
        /// Changes the number of bits, and keeps those that fit.
        fn resize(&mut self, bits: (u64)) = gpucoll_bitset_resize;
        /// Takes the bits of `source`, which has the same size.
        fn copy(&mut self, source: [&Self]) = gpucoll_bitset_copy;
        /// Resets, sets or flips the bits in `begin..end`.
        fn fill(&mut self, begin: (u64), end: (u64), how: (Fill)) = gpucoll_bitset_fill;
        /// Sets the bit at each index, and flags those that were clear.
        fn set_batch(&mut self, indices: [in], changed: [out u8]) = gpucoll_bitset_set_batch;
        /// Clears the bit at each index, and flags those that were set.
        fn reset_batch(&mut self, indices: [in], changed: [out u8]) = gpucoll_bitset_reset_batch;
        /// Reads the bit at each index.
        fn test_batch(&self, indices: [in], out: [out u8]) = gpucoll_bitset_test_batch;
        /// Counts the set bits in `begin..end`.
        fn count_range(&self, begin: (u64), end: (u64), count: [count])
            = gpucoll_bitset_count_range;
        /// Lists the positions of the set bits, ascending.
        fn to_indices(&self, out: [out], count: [count]) = gpucoll_bitset_to_indices;
        /// Counts the set bits below each position.
        fn rank_batch(&self, positions: [in], out: [out]) = gpucoll_bitset_rank_batch;
        /// Finds the set bit with each rank.
        fn select_batch(&self, ranks: [in], out: [out]) = gpucoll_bitset_select_batch;
        /// Finds the first bit equal to `value`, 0 or 1, from each hint on.
        fn find_batch(&self, value: (i32), direction: (Direction), hints: [in], out: [out])
            = gpucoll_bitset_find_batch;
        /// Sets the lowest clear bits, as many as `out` is long, and lists them.
        fn claim_batch(&mut self, out: [out], count: [count]) = gpucoll_bitset_claim_batch;
        /// Sets the bits from flags.
        fn assign(&mut self, flags: [in]) = gpucoll_bitset_assign;
        /// Sets the bits from packed bytes.
        fn import(&mut self, bytes: [in u8], first_bit: (u64)) = gpucoll_bitset_import;
    }
}
