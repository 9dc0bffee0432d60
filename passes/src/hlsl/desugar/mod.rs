//! The passes that spell out what HLSL has from C++, and its swizzles of matrices.

pub mod expand_bit_fields;
pub mod expand_matrix_swizzles;
pub mod explicit_this;
pub mod guard_static_locals;

use super::pass;
