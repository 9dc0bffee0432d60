//! What reading words and reading assembly have in common: the look-ups in the grammar, and what earlier
//! instructions say of later ones.

use nanoshade_ir::grammar::{self, Entry, Enumeration};
use nanoshade_ir::spv::FPEncoding;
use nanoshade_ir::{Encoding, Scalar};

/// The scalar type that an instruction declares, given the operands after its result.
pub fn declared_scalar(instruction: &str, operands: &[u32]) -> Option<Scalar> {
    Some(match (instruction, operands) {
        ("TypeInt", &[bits @ (8 | 16 | 32 | 64), signed]) => Scalar::integer(bits, signed == 1),
        ("TypeFloat", [16]) => Scalar::F16,
        ("TypeFloat", [32]) => Scalar::F32,
        ("TypeFloat", [64]) => Scalar::F64,
        ("TypeFloat", &[_, encoding]) => match FPEncoding(encoding) {
            FPEncoding::BFloat16KHR => Scalar::BF16,
            FPEncoding::Float8E4M3EXT => Scalar::E4M3,
            FPEncoding::Float8E5M2EXT => Scalar::E5M2,
            _ => return None,
        },
        _ => return None,
    })
}

/// The core instructions.
pub fn core() -> impl Iterator<Item = &'static Entry> + Clone {
    grammar::instructions().iter().filter(|each| matches!(each.encoding(), Encoding::Core(_)))
}

/// The instructions of the extended set that is imported by this name.
pub fn extended(name: &str) -> Vec<&'static Entry> {
    // `spirv-as` has no name for the one instruction of this set.
    let is_in_set = |set| set == name && set != "NonSemantic.DebugPrintf";
    let all = grammar::instructions().iter();
    all.filter(|each| matches!(each.encoding(), Encoding::Extended { set, .. } if is_in_set(set))).collect()
}

/// The enumerant that `word` is, or each that is a bit of it.
pub fn enumerants(enumeration: Enumeration, word: u32) -> Option<Vec<&'static Entry>> {
    let find = |value| enumeration.find(value).filter(|entry| !entry.is_internal());
    match enumeration.is_mask() {
        true => (0..u32::BITS).map(|bit| word & 1 << bit).filter(|&bit| bit != 0).map(find).collect(),
        false => Some(vec![find(word)?]),
    }
}

/// What assembly calls an enumerant.
pub fn name(enumeration: Enumeration, enumerant: &Entry) -> &'static str {
    // A Rust name cannot start with a digit, so `2D` is `Dim2D` in the grammar.
    enumerant.name().strip_prefix("Dim").filter(|_| enumeration.name() == "Dim").unwrap_or(enumerant.name())
}

/// What it calls a mask with no bits.
pub fn name_of_empty(mask: Enumeration) -> &'static str {
    if mask.name() == "CooperativeMatrixOperands" { "NoneKHR" } else { "None" }
}
