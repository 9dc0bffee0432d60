//! rspirv's grammar, with what the op table knows beyond it.

use nanoshade_ir::{Encoding, Op, Properties, spv};
use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{self, ExtendedInstruction, LogicalOperand, OperandKind as Kind, OperandQuantifier};
use rustc_hash::FxHashMap;

/// What an instruction or an enumerant is called, and what follows it.
#[derive(Clone)]
pub struct Syntax {
    /// Without `Op`.
    pub name: String,
    /// In order.
    pub operands: Vec<LogicalOperand>,
}

/// The syntax of each core opcode.
pub fn instructions() -> FxHashMap<u32, Syntax> {
    let mut known = FxHashMap::default();
    for each in grammar::INSTRUCTION_TABLE.iter() {
        let syntax = || Syntax { name: each.opname.into(), operands: each.operands.into() };
        known.entry(each.opcode as u32).or_insert_with(syntax);
    }
    for op in Op::all() {
        let Encoding::Core(opcode) = op.encoding() else { continue };
        known.entry(opcode.into()).or_insert_with(|| {
            let results =
                [(Properties::HAS_TYPE, Kind::IdResultType), (Properties::HAS_RESULT, Kind::IdResult)];
            let results =
                results.into_iter().filter(|&(property, _)| op.is(property)).map(|(_, kind)| one(kind));
            let rest = match op {
                Op::ConstantDataKHR | Op::SpecConstantDataKHR => vec![many(Kind::LiteralInteger)],
                Op::ImageGatherQCOM => [vec![one(Kind::IdRef); 4], vec![many(Kind::ImageOperands)]].concat(),
                _ => vec![many(Kind::IdRef)],
            };
            Syntax { name: op.name().into(), operands: results.chain(rest).collect() }
        });
    }
    known
}

/// An operand that must be there.
pub fn one(kind: Kind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::One }
}

/// Any number of operands.
pub fn many(kind: Kind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::ZeroOrMore }
}

/// Instruction `number` of the extended instruction set that is imported as `set`.
pub fn extended(set: &str, number: u32) -> Option<&'static ExtendedInstruction<'static>> {
    let table = match set {
        "GLSL.std.450" => &grammar::GLSL_STD_450_INSTRUCTION_TABLE,
        "OpenCL.std" => &grammar::OPENCL_STD_100_INSTRUCTION_TABLE,
        "OpenCL.DebugInfo.100" => &grammar::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE,
        "NonSemantic.Shader.DebugInfo.100" => &grammar::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE,
        "SPV_AMD_gcn_shader" => &grammar::SPV_AMD_GCN_SHADER_INSTRUCTION_TABLE,
        "SPV_AMD_shader_ballot" => &grammar::SPV_AMD_SHADER_BALLOT_INSTRUCTION_TABLE,
        "SPV_AMD_shader_trinary_minmax" => &grammar::SPV_AMD_SHADER_TRINARY_MINMAX_INSTRUCTION_TABLE,
        "SPV_AMD_shader_explicit_vertex_parameter" => {
            &grammar::SPV_AMD_SHADER_EXPLICIT_VERTEX_PARAMETER_INSTRUCTION_TABLE
        }
        _ => return None,
    };
    table.lookup_opcode(number)
}

/// The syntax of the enumerant, or the mask of them, that `word` is.
pub fn enumerant(kind: Kind, word: u32) -> Option<Syntax> {
    macro_rules! by_kind {
        (values: $($value:ident)*; masks: $($mask:ident)*) => {
            match kind {
                $(Kind::$value => spirv::$value::from_u32(word).map(|value| Syntax {
                    name: format!("{value:?}"),
                    operands: Operand::$value(value).additional_operands(),
                }),)*
                $(Kind::$mask => spirv::$mask::from_bits(word).map(|mask| Syntax {
                    name: mask.disassemble(),
                    operands: mask.iter().flat_map(|bit| Operand::$mask(bit).additional_operands()).collect(),
                }),)*
                _ => None,
            }
        };
    }
    let known = by_kind! {
        values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
            SamplerAddressingMode SamplerFilterMode ImageFormat FPRoundingMode LinkageType AccessQualifier
            FunctionParameterAttribute Decoration BuiltIn GroupOperation Capability PackedVectorFormat FPEncoding;
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
            RawAccessChainOperands CooperativeMatrixOperands CooperativeMatrixReduce TensorAddressingOperands
            TensorOperands
    };
    match known {
        // A Rust name cannot start with a digit.
        Some(Syntax { name, operands }) if kind == Kind::Dim => {
            Some(Syntax { name: name.trim_start_matches("Dim").into(), operands })
        }
        Some(none) if kind == Kind::CooperativeMatrixOperands && word == 0 => {
            Some(Syntax { name: "NoneKHR".into(), ..none })
        }
        _ => known.or_else(|| newer_enumerant(kind, word)),
    }
}

fn newer_enumerant(kind: Kind, word: u32) -> Option<Syntax> {
    const FLOAT_ENCODINGS: [&str; 4] =
        ["Float6E2M3EXT", "Float6E3M2EXT", "Float4E2M1EXT", "Float8UnsignedE8M0EXT"];
    const DECODE_VECTOR_FUNC: u32 = 4;
    let name = match kind {
        Kind::FPEncoding => {
            word.checked_sub(4223).and_then(|index| FLOAT_ENCODINGS.get(index as usize).copied())
        }
        Kind::TensorAddressingOperands if word & DECODE_VECTOR_FUNC != 0 => {
            let Syntax { name, mut operands } = enumerant(kind, word - DECODE_VECTOR_FUNC)?;
            operands.push(one(Kind::IdRef));
            return Some(Syntax { name: format!("{name}|DecodeVectorFunc").replace("None|", ""), operands });
        }
        Kind::Capability => spv::Capability(word).name(),
        Kind::Decoration => spv::Decoration(word).name(),
        Kind::ExecutionMode => spv::ExecutionMode(word).name(),
        Kind::BuiltIn => spv::BuiltIn(word).name(),
        _ => None,
    }?;
    let operand = if name.contains("Id") { Kind::IdRef } else { Kind::LiteralInteger };
    Some(Syntax { name: name.into(), operands: vec![many(operand)] })
}
