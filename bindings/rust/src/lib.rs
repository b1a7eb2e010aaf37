//! Parallel collections on a CUDA GPU or on the CPU.
//!
//! Each method is the C function of its name, and follows that function's comment in the headers.
//! An input is a slice, an [`Array`] or a [`Span`]; an output is a mutable slice or number, an
//! [`Array`] or a [`SpanMut`]; and `()` leaves out an optional argument.
//!
//! ```
//! let ctx = gpucoll::Context::new()?;
//! let mut order = [0u32; 4];
//! ctx.sort(&[4.0, 2.0, 4.0, 0.0], (), &mut order)?;
//! assert_eq!(order, [3, 1, 0, 2]);
//! # Ok::<(), gpucoll::Error>(())
//! ```
//!
//! # Why memory outlasts every call
//!
//! A call that borrows any of Rust's memory has finished when it returns. Only a call on the
//! library's own memory stays queued, and the library waits for it before freeing that. No
//! destructor has to run for either, so [`std::mem::forget`] only leaks.
#![warn(missing_docs)]

#[macro_use]
mod call;

mod array;
mod batch;
mod bitset;
mod context;
mod element;
mod error;
mod hashset;
mod loops;
mod span;
mod vectors;

/// The whole batch API of C, as bindgen declares it.
#[allow(missing_docs, non_camel_case_types, non_upper_case_globals)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/sys.rs"));
}

pub use array::Array;
pub use bitset::Bitset;
pub use call::{Input, Of, Output};
pub use context::{device_count, version, Context};
pub use element::{Element, Number};
pub use error::{Error, Result};
pub use hashset::HashSet;
pub use loops::Loop;
pub use span::{Span, SpanMut};
pub use sys::{
    gpucoll_backend as Backend, gpucoll_bounds as Bounds, gpucoll_direction as Direction,
    gpucoll_fill as Fill, gpucoll_op as Op, gpucoll_order as Order, gpucoll_scan_mode as ScanMode,
    gpucoll_side as Side, gpucoll_status as Status, gpucoll_usage as Usage, gpucoll_vote as Vote,
};
pub use vectors::{FixedVec, VecArray};
