//! nanoshade behind shaderc's C API. `include/shaderc/shaderc.h` documents each function.
//!
//! A handle is a `Box` or a reference, and an `Option` makes null harmless. C's enumerations arrive as plain
//! numbers, since C can pass any. Only text and callbacks need `unsafe`.

mod compile;
mod includer;
mod numbers;
mod options;
mod result;
#[cfg(test)]
mod tests;
mod text;
