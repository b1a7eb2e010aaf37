//! Loop bodies.

use crate::call::{Argument, Call};
use crate::{sys, Context, Error, Number, Result, Span, SpanMut};
use std::ffi::CString;

/// A loop body of C, and what its names stand for. It does nothing until it is run.
#[must_use]
pub struct Loop<'a> {
    ctx: &'a Context,
    count: u64,
    body: &'a str,
    bindings: Vec<(&'a str, sys::gpucoll_span)>,
    call: Call,
}

impl Context {
    /// Prepares to run `body` in parallel, for each `i` below `count`.
    ///
    /// In C: `gpucoll_for_each`.
    pub fn for_each<'a>(&'a self, count: u64, body: &'a str) -> Loop<'a> {
        Loop { ctx: self, count, body, bindings: Vec::new(), call: Call::default() }
    }
}

impl<'a> Loop<'a> {
    /// Binds one number.
    pub fn value<T: Number>(self, name: &'a str, value: T) -> Self {
        self.bind(name, Span::constant(value, 1))
    }

    /// Binds a span that the body may only read. That takes one step of an iterator's five.
    pub fn input<T: Number>(self, name: &'a str, span: impl Into<Span<'a, T>>) -> Self {
        // The library refuses to write through a cast.
        self.bind(name, span.into().cast::<T>())
    }

    /// Binds an array or a number that the body may write, and read.
    pub fn output<T: Number>(self, name: &'a str, span: impl Into<SpanMut<'a, T>>) -> Self {
        self.bind(name, span.into())
    }

    fn bind(mut self, name: &'a str, span: impl Argument) -> Self {
        self.bindings.push((name, self.call.span(span)));
        self
    }

    /// Runs the loop.
    pub fn run(self) -> Result {
        let body = c_string(self.body, "`body`")?;
        let names = self.bindings.iter().map(|(name, _)| c_string(name, "a binding's name"));
        let names = names.collect::<Result<Vec<_>>>()?;
        let bindings: Vec<_> = std::iter::zip(&names, self.bindings)
            .map(|(name, (_, span))| sys::gpucoll_binding { name: name.as_ptr(), span })
            .collect();
        let (ctx, first) = (self.ctx.as_raw(), bindings.as_ptr());
        let status =
            unsafe { sys::gpucoll_for_each(ctx, self.count, body.as_ptr(), first, bindings.len()) };
        self.call.finish(self.ctx, status)
    }
}

fn c_string(text: &str, what: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::refusal(format!("{what} holds a zero byte")))
}
