//! Contexts, and what the library says of itself.

use crate::error::{check, string};
use crate::{sys, Backend, Result};
use std::{ptr::null_mut, sync::Arc};

/// The version of the library that is loaded.
pub fn version() -> String {
    unsafe { string(sys::gpucoll_version()) }
}

/// How many GPUs a context can be created on.
pub fn device_count() -> i32 {
    unsafe { sys::gpucoll_device_count() }
}

/// The back end that calls run on. Its clones are the same context.
#[derive(Clone, Debug)]
pub struct Context(Arc<Handle>);

#[derive(Debug)]
struct Handle(*mut sys::gpucoll_context);

// Any thread may call the library, and each call holds its context's lock.
unsafe impl Send for Handle {}
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { sys::gpucoll_context_destroy(self.0) }
    }
}

impl Context {
    /// A context on the first GPU if that is usable, and else on the CPU.
    pub fn new() -> Result<Self> {
        Self::on(Backend::AUTO, 0)
    }

    /// A context on the CPU, or on the GPU with the number `device`.
    pub fn on(backend: Backend, device: i32) -> Result<Self> {
        let mut raw = null_mut();
        check(unsafe { sys::gpucoll_context_create(backend, device, &mut raw) })?;
        Ok(Self(Arc::new(Handle(raw))))
    }

    /// The back end in use: CPU or CUDA.
    pub fn backend(&self) -> Backend {
        unsafe { sys::gpucoll_context_backend(self.as_raw()) }
    }

    /// Names the processor, for people.
    pub fn name(&self) -> String {
        unsafe { string(sys::gpucoll_context_name(self.as_raw())) }
    }

    /// The handle, for the functions of [`sys`].
    pub fn as_raw(&self) -> *mut sys::gpucoll_context {
        self.0 .0
    }

    pub(crate) fn context(&self) -> &Self {
        self
    }

    calls! {
        /// Waits for the queued calls, and returns the fault of the earliest that had one.
        fn sync(&self) = gpucoll_context_sync;
        /// Gives back the memory that is kept for later calls.
        fn trim(&self) = gpucoll_context_trim;
    }
}
