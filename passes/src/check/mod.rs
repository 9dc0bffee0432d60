//! Checks that can wait until the typed tree is whole.

pub mod recursion;
