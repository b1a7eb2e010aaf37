//! Typed spans, which borrow what they describe.

use crate::call::{Argument, Raw};
use crate::{sys, Array, Bounds, Element, Input, Number, Of, Op, Output};
use std::marker::PhantomData;
use std::ops::Range;

/// A sequence to read: an array, or an iterator that is computed as it is read.
///
/// One that was made with bad arguments is refused, with the reason, by the call that is given it.
/// What it borrows cannot be freed first:
///
/// ```compile_fail,E0505
/// let keys = vec![3, 1, 2];
/// let span = gpucoll::Span::from(&keys);
/// drop(keys);
/// gpucoll::Context::new().unwrap().sort(span, (), ());
/// ```
#[derive(Clone, Copy)]
pub struct Span<'a, T>(Raw, PhantomData<&'a [T]>);

/// An array to write, which nothing else can read meanwhile:
///
/// ```compile_fail,E0502
/// let mut keys = [3, 1, 2];
/// gpucoll::Context::new().unwrap().sort(&keys, &mut keys, ());
/// ```
pub struct SpanMut<'a, T>(Raw, PhantomData<&'a mut [T]>);

impl Raw {
    fn borrowed<T: Element>(data: *const T, count: usize) -> Self {
        let span = unsafe { sys::gpucoll_array(T::TYPE, data.cast(), count as u64) };
        Self { span, borrows: true }
    }

    fn with(self, span: sys::gpucoll_span) -> Self {
        Self { span, ..self }
    }

    fn slice(self, range: Range<u64>) -> Self {
        let count = range.end.wrapping_sub(range.start);
        self.with(unsafe { sys::gpucoll_slice(self.span, range.start, count) })
    }
}

impl<'a, T: Element> Span<'a, T> {
    /// Takes a span of [`sys`], as of GPU memory that another library owns. Calls on it wait.
    ///
    /// # Safety
    ///
    /// Its elements are of type `T`, and for `'a` its memory is valid and nothing writes it.
    pub unsafe fn from_raw(span: sys::gpucoll_span) -> Self {
        Self(Raw { span, borrows: true }, PhantomData)
    }

    /// The span points to the library's own memory, which lasts for `'a`, or to none.
    pub(crate) unsafe fn owned(span: sys::gpucoll_span) -> Self {
        Self(Raw { span, borrows: false }, PhantomData)
    }

    /// The same value `count` times.
    pub fn constant(value: T, count: u64) -> Self {
        let value: *const T = &value;
        unsafe { Self::owned(sys::gpucoll_constant(T::TYPE, value.cast(), count)) }
    }

    /// The number of elements, or of a live span the most.
    pub fn count(&self) -> u64 {
        self.0.span.count
    }

    /// The elements in `range`.
    pub fn slice(self, range: Range<u64>) -> Self {
        Self(self.0.slice(range), PhantomData)
    }

    /// Ends after `count[0]` elements, which is read when the work runs.
    pub fn live(self, count: &'a Array<u64>) -> Self {
        self.then(unsafe { sys::gpucoll_live(self.0.span, first(count)) })
    }

    /// The same with one element more, which makes the offsets of `count[0]` segments.
    pub fn live_offsets(self, count: &'a Array<u64>) -> Self {
        self.then(unsafe { sys::gpucoll_live_offsets(self.0.span, first(count)) })
    }

    /// Reads this table through indices: element i is `self[indices[i]]`.
    pub fn lookup<I: Number>(mut self, indices: impl Into<Span<'a, I>>, bounds: Bounds) -> Self {
        let indices = indices.into().0;
        self.0.borrows |= indices.borrows;
        self.then(unsafe { sys::gpucoll_lookup(self.0.span, indices.span, bounds) })
    }

    fn then<U>(self, span: sys::gpucoll_span) -> Span<'a, U> {
        Span(self.0.with(span), PhantomData)
    }
}

impl<'a, T: Number> Span<'a, T> {
    /// Element i is `start + i * step`.
    pub fn counting(start: T, step: T, count: u64) -> Self {
        let (start, step): (*const T, *const T) = (&start, &step);
        unsafe { Self::owned(sys::gpucoll_counting(T::TYPE, start.cast(), step.cast(), count)) }
    }

    /// Converts each element.
    pub fn cast<U: Number>(self) -> Span<'a, U> {
        self.then(unsafe { sys::gpucoll_cast(self.0.span, U::TYPE) })
    }

    /// Element i is `self[i] op operand`. A comparison gives 0 or 1.
    pub fn map(self, op: Op, operand: T) -> Self {
        self.apply(op, operand)
    }

    /// The flags of a comparison: `Op::LT` with 5 turns `[3, 7, 4]` into `[1, 0, 1]`.
    pub fn compare(self, op: Op, operand: T) -> Span<'a, u8> {
        self.apply(op, operand)
    }

    fn apply<U: Number>(self, op: Op, operand: T) -> Span<'a, U> {
        // The library reads an operand of the span's type, which the constructors keep to `T`.
        let operand: *const T = &operand;
        let mut span = unsafe { sys::gpucoll_map(self.0.span, op, operand.cast()) };
        if span.type_ != U::TYPE {
            span = unsafe { sys::gpucoll_cast(span, U::TYPE) };
        }
        self.then(span)
    }
}

impl<'a> Span<'a, u8> {
    /// Reads `bool`s as flags.
    pub fn flags(flags: &'a [bool]) -> Self {
        Self(Raw::borrowed(flags.as_ptr().cast::<u8>(), flags.len()), PhantomData)
    }
}

/// Null for an empty array, which the library refuses.
fn first(array: &Array<u64>) -> *const u64 {
    match array.count() {
        0 => std::ptr::null(),
        _ => array.as_raw().data.cast(),
    }
}

impl<'a, T: Element> SpanMut<'a, T> {
    /// Takes a span of [`sys`], as of GPU memory that another library owns. Calls on it wait.
    ///
    /// # Safety
    ///
    /// Its elements are of type `T`, and for `'a` its memory is valid and nothing else uses it.
    pub unsafe fn from_raw(span: sys::gpucoll_span) -> Self {
        Self(Raw { span, borrows: true }, PhantomData)
    }

    /// The span points to the library's own memory, which is lent to it alone for `'a`.
    pub(crate) unsafe fn owned(span: sys::gpucoll_span) -> Self {
        Self(Raw { span, borrows: false }, PhantomData)
    }

    /// The elements in `range`.
    pub fn slice(self, range: Range<u64>) -> Self {
        Self(self.0.slice(range), PhantomData)
    }
}

impl<'a, T: Element> From<&'a [T]> for Span<'a, T> {
    fn from(items: &'a [T]) -> Self {
        Self(Raw::borrowed(items.as_ptr(), items.len()), PhantomData)
    }
}

impl<'a, T: Element> From<&'a mut [T]> for SpanMut<'a, T> {
    fn from(items: &'a mut [T]) -> Self {
        Self(Raw::borrowed(items.as_mut_ptr(), items.len()), PhantomData)
    }
}

impl<'a, T: Number> From<&'a mut T> for SpanMut<'a, T> {
    fn from(number: &'a mut T) -> Self {
        std::slice::from_mut(number).into()
    }
}

/// Lets what holds a slice stand for it.
macro_rules! holders {
    ($([$($generics:tt)*] $holder:ty),*) => {$(
        impl<'a, T: Element, $($generics)*> From<&'a $holder> for Span<'a, T> {
            fn from(holder: &'a $holder) -> Self {
                holder.as_slice().into()
            }
        }
        impl<'a, T: Element, $($generics)*> From<&'a mut $holder> for SpanMut<'a, T> {
            fn from(holder: &'a mut $holder) -> Self {
                holder.as_mut_slice().into()
            }
        }
    )*};
}

holders!([] Vec<T>, [const N: usize] [T; N]);

/// Makes an input or an output of what converts to a span.
macro_rules! arguments {
    ($role:ident by $span:ident: $([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Argument for $type {
            fn raw(self) -> Raw {
                $span::<T>::from(self).0
            }
        }
        impl<$($generics)*> $role for $type {}
        impl<$($generics)*> Of<T> for $type {}
    )*};
}

arguments! { Input by Span:
    [T: Element] Span<'_, T>,
    [T: Element] &[T],
    [T: Element] &Vec<T>,
    [T: Element] &Array<T>,
    [T: Element, const N: usize] &[T; N]
}
arguments! { Output by SpanMut:
    [T: Element] SpanMut<'_, T>,
    [T: Element] &mut [T],
    [T: Element] &mut Vec<T>,
    [T: Element] &mut Array<T>,
    [T: Element, const N: usize] &mut [T; N],
    [T: Number] &mut T
}
