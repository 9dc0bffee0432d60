//! Bounds that keep every compile quick and within a 2 MiB stack. Past one, the answer is an error.

/// How deeply statements, expressions, types and macro calls may each nest.
/// Chains of binary operators, of `else if` and of calls are not nesting, and have no limit.
pub const NESTING: u32 = 256;

/// How many scalars a constant or an initialiser list may hold.
pub const CONSTANT_SCALARS: u64 = 1 << 22;
