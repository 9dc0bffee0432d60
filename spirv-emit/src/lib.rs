//! Writes an SSA module as SPIR-V words.
