//! C's two kinds of string. Null is empty.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::sync::Arc;

/// # Safety
/// `start` is null, or points to `length` bytes.
pub unsafe fn counted(start: *const c_char, length: usize) -> Arc<str> {
    // SAFETY: the caller's promise.
    nanoshade::decode(if start.is_null() {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(start.cast(), length) }
    })
}

/// # Safety
/// `start` is null, or points to bytes that end with a zero.
pub unsafe fn terminated(start: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if start.is_null() { c"" } else { unsafe { CStr::from_ptr(start) } }.to_string_lossy().into()
}

/// Bytes that C can read up to their zero.
pub fn for_c(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}
