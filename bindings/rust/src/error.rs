//! Failures.

use crate::{sys, Status};
use std::{ffi::CStr, fmt, os::raw::c_char};

/// A call's failure, or a fault in its data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What kind it is, such as `Status::OVERFLOW`.
    pub status: Status,
    /// One sentence with the call, the argument and the figures.
    pub message: String,
}

/// What a call returns.
pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// A bad argument that C could not be given.
    pub(crate) fn refusal(message: impl Into<String>) -> Self {
        Self { status: Status::INVALID_ARGUMENT, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Copies a string that the library has returned.
pub(crate) unsafe fn string(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

/// The result of this thread's latest call.
pub(crate) fn check(status: Status) -> Result {
    if status == Status::OK {
        return Ok(());
    }
    let message = unsafe { string(sys::gpucoll_last_error()) };
    Err(Error { status, message })
}
