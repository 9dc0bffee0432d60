//! `shaderc_compilation_result_t`
#![allow(unsafe_code)]

use std::ffi::c_char;
use std::ptr::null;

use crate::text;

/// `shaderc_compilation_status`
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    InvalidStage = 1,
    CompilationError = 2,
    InternalError = 3,
    NullResultObject = 4,
    InvalidAssembly = 5,
    ConfigurationError = 8,
}

pub enum Product {
    Words(Vec<u32>),
    /// With a zero after it, which does not count.
    Text(Vec<u8>),
}

pub struct Outcome {
    pub status: Status,
    pub product: Option<Product>,
    /// With a zero after them.
    pub messages: Vec<u8>,
    pub errors: usize,
    pub warnings: usize,
}

impl Outcome {
    pub fn failure(status: Status, message: &str) -> Outcome {
        Outcome { status, product: None, messages: text::for_c(message), errors: 1, warnings: 0 }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_release(_: Option<Box<Outcome>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_compilation_status(outcome: Option<&Outcome>) -> Status {
    outcome.map_or(Status::NullResultObject, |outcome| outcome.status)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_bytes(outcome: Option<&Outcome>) -> *const c_char {
    match outcome.and_then(|outcome| outcome.product.as_ref()) {
        Some(Product::Words(words)) => words.as_ptr().cast(),
        Some(Product::Text(text)) => text.as_ptr().cast(),
        None => null(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_length(outcome: Option<&Outcome>) -> usize {
    match outcome.and_then(|outcome| outcome.product.as_ref()) {
        Some(Product::Words(words)) => size_of_val(&words[..]),
        Some(Product::Text(text)) => text.len() - 1,
        None => 0,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_num_errors(outcome: Option<&Outcome>) -> usize {
    outcome.map_or(0, |outcome| outcome.errors)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_num_warnings(outcome: Option<&Outcome>) -> usize {
    outcome.map_or(0, |outcome| outcome.warnings)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_error_message(outcome: Option<&Outcome>) -> *const c_char {
    outcome.map_or(c"".as_ptr(), |outcome| outcome.messages.as_ptr().cast())
}
