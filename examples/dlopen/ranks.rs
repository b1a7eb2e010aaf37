//! Loads the library at run time, builds a bitset and scans its bits.
//! rustc --edition 2021 ranks.rs && ./ranks [LIBRARY]
use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::mem::{transmute, zeroed};
use std::ptr::null_mut;

extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> Handle;
    fn dlsym(library: Handle, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

type Handle = *mut c_void;

/// gpucoll_span. All zeros leaves out an optional argument.
#[repr(C)]
#[derive(Clone, Copy)]
struct Span {
    element: u32,
    kind: u32,
    count: u64,
    data: *mut c_void,
    live_count: *const u64,
    recipe: [u64; 28],
}

const RTLD_NOW: c_int = 2;
const BACKEND_AUTO: c_int = 0;
const U32: u32 = 5;
const OP_ADD: c_int = 0;
const EXCLUSIVE: c_int = 1;

unsafe fn fail(message: *const c_char) -> ! {
    eprintln!("{}", CStr::from_ptr(message).to_string_lossy());
    std::process::exit(1)
}

unsafe fn found(pointer: *mut c_void) -> *mut c_void {
    if pointer.is_null() {
        fail(dlerror())
    }
    pointer
}

/// Binds each name to the library's function `gpucoll_` + name.
macro_rules! load {
    ($library:ident; $($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {$(
        let symbol = concat!("gpucoll_", stringify!($name), "\0");
        let $name: unsafe extern "C" fn($($argument),*) $(-> $result)? =
            transmute(found(dlsym($library, symbol.as_ptr().cast())));
    )*};
}

fn main() {
    let path = std::env::args().nth(1).unwrap_or("libgpucoll.so.0".into());
    let path = CString::new(path).expect("an argument holds no zero byte");
    let mut members = [999_999u32, 3, 500_000, 64, 3];
    let mut ranks = vec![0u32; 1_000_000];
    let mut count = 0;

    unsafe {
        let library = found(dlopen(path.as_ptr(), RTLD_NOW));
        load! { library;
            last_error() -> *const c_char;
            array(u32, *mut u32, u64) -> Span;
            context_create(c_int, c_int, *mut Handle) -> c_int;
            context_destroy(Handle);
            bitset_create(Handle, u64, *mut Handle) -> c_int;
            bitset_destroy(Handle);
            bitset_set_batch(Handle, Span, Span) -> c_int;
            bitset_count(Handle, *mut u64) -> c_int;
            bitset_flags(Handle) -> Span;
            scan(Handle, Span, c_int, c_int, Span, Span, Span) -> c_int;
        }
        let must = |status| {
            if status != 0 {
                fail(last_error())
            }
        };
        let span = |items: &mut [u32]| array(U32, items.as_mut_ptr(), items.len() as u64);

        let (mut ctx, mut set, none) = (null_mut(), null_mut(), zeroed());
        must(context_create(BACKEND_AUTO, 0, &mut ctx));
        must(bitset_create(ctx, ranks.len() as u64, &mut set));
        must(bitset_set_batch(set, span(&mut members), none));
        must(bitset_count(set, &mut count));
        let (bits, out) = (bitset_flags(set), span(&mut ranks));
        must(scan(ctx, bits, OP_ADD, EXCLUSIVE, none, out, none));
        bitset_destroy(set);
        context_destroy(ctx);
    }
    println!("members: {count}\nbelow 600000: {}", ranks[600_000]);
}
