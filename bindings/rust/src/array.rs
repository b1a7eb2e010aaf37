//! Arrays in a context's own memory.

use crate::{error::check, sys, Context, Element, Result, Span, SpanMut};
use std::marker::PhantomData;

/// An array that stays on the GPU, or in host memory on a CPU context.
///
/// Dropping it waits for the calls that are queued.
#[derive(Debug)]
pub struct Array<T> {
    raw: sys::gpucoll_span,
    ctx: Context,
    elements: PhantomData<T>,
}

// It owns its elements, as a Vec does.
unsafe impl<T: Send> Send for Array<T> {}
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T: Element> Array<T> {
    /// An array of `count` zeros.
    pub fn zeros(ctx: &Context, count: u64) -> Result<Self> {
        let mut raw = Default::default();
        check(unsafe { sys::gpucoll_array_create(ctx.as_raw(), T::TYPE, count, &mut raw) })?;
        Ok(Self { raw, ctx: ctx.clone(), elements: PhantomData })
    }

    /// A copy of a slice, of another array, or of what a span computes. Past the end of a live
    /// span it holds zeros.
    pub fn copy_of<'a>(ctx: &Context, items: impl Into<Span<'a, T>>) -> Result<Self> {
        let items = items.into();
        let mut array = Self::zeros(ctx, items.count())?;
        ctx.copy(items, &mut array)?;
        Ok(array)
    }

    /// Copies the elements to the host, and so waits.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // Any bytes make an `Element`.
        let mut items = vec![unsafe { std::mem::zeroed::<T>() }; self.count() as usize];
        self.ctx.copy(self, &mut items)?;
        Ok(items)
    }

    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.raw.count
    }

    /// All of it, to read.
    pub fn span(&self) -> Span<'_, T> {
        self.into()
    }

    /// All of it, to write.
    pub fn span_mut(&mut self) -> SpanMut<'_, T> {
        self.into()
    }

    /// The span, for the functions of [`sys`].
    pub fn as_raw(&self) -> sys::gpucoll_span {
        self.raw
    }
}

impl<'a, T: Element> From<&'a Array<T>> for Span<'a, T> {
    fn from(array: &'a Array<T>) -> Self {
        unsafe { Self::owned(array.raw) }
    }
}

impl<'a, T: Element> From<&'a mut Array<T>> for SpanMut<'a, T> {
    fn from(array: &'a mut Array<T>) -> Self {
        unsafe { Self::owned(array.raw) }
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        unsafe { sys::gpucoll_array_destroy(self.raw) }
    }
}
