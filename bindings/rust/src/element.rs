//! The types of elements.

use crate::sys;
use std::mem::size_of;

/// A type that spans and containers can hold. A struct that implements it is a record.
///
/// # Safety
///
/// Every pattern of its bytes must be a valid value, and it must have no padding. `TYPE` must have
/// its size.
pub unsafe trait Element: Copy + 'static {
    /// Its `gpucoll_type`. That of a record past the limit is 0, which every call refuses.
    const TYPE: sys::gpucoll_type = match size_of::<Self>() {
        bytes @ 0..=0xFF_FFFF => (bytes as sys::gpucoll_type) << 8,
        _ => 0,
    };
}

/// An element that can be computed on.
pub trait Number: Element {}

unsafe impl<T: Element, const N: usize> Element for [T; N] {}

macro_rules! numbers {
    ($($number:ty = $code:ident),*) => {$(
        unsafe impl Element for $number {
            const TYPE: sys::gpucoll_type = sys::$code;
        }
        impl Number for $number {}
    )*};
}

numbers!(u8 = U8, u16 = U16, u32 = U32, u64 = U64, f32 = F32);
numbers!(i8 = I8, i16 = I16, i32 = I32, i64 = I64, f64 = F64);
#[cfg(target_pointer_width = "64")]
numbers!(usize = U64, isize = I64);
