//! Bounds that keep every compile quick and within a 2 MiB stack. Past one, the answer is an error.

/// How deeply statements, expressions, types and macro calls may each nest.
/// Chains of binary operators, of `else if` and of calls are not nesting, and have no limit.
pub const NESTING: u32 = 256;

/// How many scalars a constant or an initialiser list may hold.
pub const CONSTANT_SCALARS: u64 = 1 << 22;

/// How deeply files may include one another.
pub const INCLUDE_DEPTH: usize = 200;

/// How many times one compile may enter an included file.
pub const INCLUDES: u32 = 1 << 17;

/// How many tokens the macro expansions of one compile may handle in all.
pub const EXPANDED_TOKENS: usize = 1 << 24;

/// How many bytes the tokens that `#` and `##` make may have in all.
pub const PASTED_BYTES: usize = 1 << 26;

/// How many errors the preprocessor and the parser report before they give up.
pub const SYNTAX_ERRORS: usize = 200;

/// How many instructions inlining may add to a module before the remaining calls are left as calls.
pub const INLINED: usize = 1 << 18;

/// Likewise for the calls that cannot be left, such as those that pass an HLSL resource.
pub const INLINED_OF_NECESSITY: usize = 1 << 21;

/// How many instructions unrolling may add to a module before the remaining loops are left as loops.
pub const UNROLLED: usize = 1 << 18;

/// How deeply the instances of HLSL's templates, and its default arguments, may need one another.
pub const TEMPLATE_DEPTH: u32 = 64;

/// How many such instances there may be in all.
pub const TEMPLATE_INSTANCES: usize = 1 << 16;

/// How many locations a struct that passes between HLSL's stages may take, since it is split.
pub const STAGE_LOCATIONS: u32 = 1 << 16;

/// How many empty structs an HLSL struct may hold. They count as no scalars, so nothing else bounds them.
pub const EMPTY_STRUCTS: u32 = 1 << 16;
