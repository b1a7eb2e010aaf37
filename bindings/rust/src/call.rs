//! How a call's arguments reach C, and when it waits.

use crate::{error::check, sys, Context, Error, Result};

/// What a call reads: `&[T]`, `&[T; N]`, `&Vec<T>`, `&Array<T>` or a `Span`; or `()`, for nothing.
pub trait Input: Argument {}

/// What a call writes: `&mut` of a slice, an array, a `Vec`, an `Array` or a number, or a
/// `SpanMut`; or `()`, for nothing. A `count` is written to its first element.
pub trait Output: Argument {}

/// An input or an output whose elements are of type `T`.
pub trait Of<T> {}

/// Other crates cannot name this trait, and so cannot add kinds of input or output.
pub trait Argument {
    fn raw(self) -> Raw;
}

/// A span without its lifetime.
#[derive(Clone, Copy, Default)]
pub struct Raw {
    pub(crate) span: sys::gpucoll_span,
    /// Whether it points to any memory that the library does not own.
    pub(crate) borrows: bool,
}

impl Argument for () {
    fn raw(self) -> Raw {
        Raw::default()
    }
}
impl Input for () {}
impl Output for () {}
impl<T> Of<T> for () {}

/// A call that is being put together.
#[derive(Default)]
pub(crate) struct Call {
    borrows: bool,
}

impl Call {
    pub fn span(&mut self, argument: impl Argument) -> sys::gpucoll_span {
        let raw = argument.raw();
        self.borrows |= raw.borrows;
        raw.span
    }

    pub fn count(&mut self, argument: impl Output + Of<u64>) -> Result<*mut u64> {
        let span = self.span(argument);
        let is_omitted = (span.type_, span.kind) == (0, 0);
        if is_omitted || (span.type_ == sys::U64 && span.count > 0) {
            return Ok(span.data.cast());
        }
        Err(Error::refusal("`count` has no room for a u64"))
    }

    /// The library waits for host memory by itself, but a slice may lie in CUDA's managed memory.
    /// The fault of an earlier call comes first, as the likely cause of this one's.
    pub fn finish(self, ctx: &Context, status: sys::gpucoll_status) -> Result {
        let own = check(status);
        if self.borrows {
            ctx.sync()?;
        }
        own
    }
}

/// Defines methods of a handle that pass their arguments on, in order, to a C function.
///
/// A parameter is an `[in]`, an `[out]`, either of them with its elements' type, a `[count]`, a
/// `[&Self]`, or a value of a `(type)`. The compiler holds each list to bindgen's declaration.
macro_rules! calls {
    ($(
        $(#[$note:meta])*
        fn $name:ident $(<$T:ident>)? (& $($this:ident)+ $(, $arg:ident: $how:tt)*) = $c:ident;
    )*) => {$(
        $(#[$note])*
        #[doc = concat!("\n\nIn C: `", stringify!($c), "`.")]
        #[allow(clippy::too_many_arguments)]
        pub fn $name $(<$T: $crate::Element>)? (
            & $($this)+ $(, $arg: calls!(@type $how))*
        ) -> $crate::Result {
            let this = calls!(@self $($this)+);
            #[allow(unused_mut)]
            let mut call = $crate::call::Call::default();
            let status = unsafe { $crate::sys::$c(this.as_raw() $(, calls!(@pass call $arg $how))*) };
            call.finish(this.context(), status)
        }
    )*};
    (@self mut $this:ident) => { $this };
    (@self $this:ident) => { $this };
    (@type [in $($T:ty)?]) => { impl $crate::Input $(+ $crate::Of<$T>)? };
    (@type [out $($T:ty)?]) => { impl $crate::Output $(+ $crate::Of<$T>)? };
    (@type [count]) => { impl $crate::Output + $crate::Of<u64> };
    (@type [&Self]) => { &Self };
    (@type ($type:ty)) => { $type };
    (@pass $call:ident $arg:ident [count]) => { $call.count($arg)? };
    (@pass $call:ident $arg:ident [&Self]) => { $arg.as_raw() };
    (@pass $call:ident $arg:ident [$($span:tt)*]) => { $call.span($arg) };
    (@pass $call:ident $arg:ident ($type:ty)) => { $arg };
}

/// Defines a container that owns its C handle, and keeps its context.
macro_rules! container {
    ($(#[$note:meta])* $name:ident $(<$T:ident>)? = $c:ident, $destroy:ident) => {
        $(#[$note])*
        #[derive(Debug)]
        pub struct $name $(<$T>)? {
            raw: *mut $crate::sys::$c,
            ctx: $crate::Context,
            elements: std::marker::PhantomData<($($T,)?)>,
        }

        // Any thread may call the library, and each call holds its context's lock.
        unsafe impl $(<$T: Send>)? Send for $name $(<$T>)? {}
        unsafe impl $(<$T: Sync>)? Sync for $name $(<$T>)? {}

        impl $(<$T>)? $name $(<$T>)? {
            fn create(
                ctx: &$crate::Context,
                create: impl FnOnce(*mut *mut $crate::sys::$c) -> $crate::Status,
            ) -> $crate::Result<Self> {
                let mut raw = std::ptr::null_mut();
                $crate::error::check(create(&mut raw))?;
                Ok(Self { raw, ctx: ctx.clone(), elements: std::marker::PhantomData })
            }

            /// The context that it was made in.
            pub fn context(&self) -> &$crate::Context {
                &self.ctx
            }

            /// The handle, for the functions of [`sys`](crate::sys).
            pub fn as_raw(&self) -> *mut $crate::sys::$c {
                self.raw
            }
        }

        impl $(<$T>)? Drop for $name $(<$T>)? {
            fn drop(&mut self) {
                unsafe { $crate::sys::$destroy(self.raw) }
            }
        }
    };
}

/// Runs a C function that reports one value to the host.
pub(crate) fn read<T: Default>(
    ctx: &Context,
    report: impl FnOnce(*mut T) -> sys::gpucoll_status,
) -> Result<T> {
    let mut value = T::default();
    let status = report(&mut value);
    Call { borrows: true }.finish(ctx, status)?;
    Ok(value)
}
