//! The parts of rspirv's grammar that the compiler uses.

use std::collections::BTreeMap;

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{self, BaseInstruction, LogicalOperand, OperandQuantifier};

/// Above every number that Khronos has assigned to an enumerant.
const LAST_ENUMERANT: u32 = 8191;

/// A named number of the grammar, and what using it demands.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub value: u32,
    /// The extended instruction set that it belongs to.
    pub set: Option<&'static str>,
    /// The kind of each, with `?` after it if it is optional, or `*` if it repeats.
    pub operands: Vec<String>,
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
    pub doc: Option<String>,
}

pub struct Enumeration {
    /// Whether its enumerants are bits.
    pub is_mask: bool,
    pub entries: Vec<Entry>,
}

#[derive(Default)]
pub struct Grammar {
    pub enumerations: BTreeMap<&'static str, Enumeration>,
    /// The instructions that are ops.
    pub ops: Vec<Entry>,
    /// Those that only listings and debug information have.
    pub other_instructions: Vec<Entry>,
}

impl Grammar {
    pub fn from_rspirv() -> Grammar {
        let mut grammar = Grammar::default();
        macro_rules! add_values {
            ($($kind:ident)*) => {$(
                let known = (0..=LAST_ENUMERANT).filter_map(spirv::$kind::from_u32);
                let entries = known.map(|each| enumerant(format!("{each:?}"), each as u32, Operand::$kind(each)));
                grammar.enumerations.insert(stringify!($kind), Enumeration { is_mask: false, entries: entries.collect() });
            )*};
        }
        macro_rules! add_masks {
            ($($kind:ident)*) => {$(
                let bits = spirv::$kind::all().iter();
                let entries = bits.map(|bit| enumerant(bit.disassemble(), bit.bits(), Operand::$kind(bit)));
                grammar.enumerations.insert(stringify!($kind), Enumeration { is_mask: true, entries: entries.collect() });
            )*};
        }
        add_values! {
            AccessQualifier AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel FPEncoding
            FPRoundingMode FunctionParameterAttribute GroupOperation ImageFormat LinkageType MemoryModel
            PackedVectorFormat SamplerAddressingMode SamplerFilterMode Scope SourceLanguage StorageClass
        }
        add_masks! {
            CooperativeMatrixOperands CooperativeMatrixReduce FPFastMathMode FunctionControl ImageOperands LoopControl
            MemoryAccess MemorySemantics RawAccessChainOperands SelectionControl TensorAddressingOperands TensorOperands
        }

        grammar.ops.extend(grammar::INSTRUCTION_TABLE.iter().map(|each| instruction(each, None)));
        for (set, table) in [
            ("GLSL.std.450", &grammar::GLSL_STD_450_INSTRUCTION_TABLE),
            ("NonSemantic.DebugPrintf", &grammar::NONSEMANTIC_DEBUGPRINTF_INSTRUCTION_TABLE),
            ("SPV_AMD_gcn_shader", &grammar::SPV_AMD_GCN_SHADER_INSTRUCTION_TABLE),
            ("SPV_AMD_shader_ballot", &grammar::SPV_AMD_SHADER_BALLOT_INSTRUCTION_TABLE),
            ("SPV_AMD_shader_trinary_minmax", &grammar::SPV_AMD_SHADER_TRINARY_MINMAX_INSTRUCTION_TABLE),
            (
                "SPV_AMD_shader_explicit_vertex_parameter",
                &grammar::SPV_AMD_SHADER_EXPLICIT_VERTEX_PARAMETER_INSTRUCTION_TABLE,
            ),
        ] {
            grammar.ops.extend(table.iter().map(|each| instruction(each, Some(set))));
        }
        for (set, table) in [
            (
                "NonSemantic.Shader.DebugInfo.100",
                &grammar::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE,
            ),
            ("OpenCL.DebugInfo.100", &grammar::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE),
            ("OpenCL.std", &grammar::OPENCL_STD_100_INSTRUCTION_TABLE),
        ] {
            grammar.other_instructions.extend(table.iter().map(|each| instruction(each, Some(set))));
        }
        grammar
    }
}

fn enumerant(name: String, value: u32, operand: Operand) -> Entry {
    let (capabilities, extensions) = (operand.required_capabilities(), operand.required_extensions());
    entry(name, value, &operand.additional_operands(), &capabilities, &extensions)
}

fn instruction<Op: Copy + Into<u32>>(source: &BaseInstruction<Op>, set: Option<&'static str>) -> Entry {
    let BaseInstruction { opname, opcode, operands, capabilities, extensions } = *source;
    Entry { set, ..entry(opname.into(), opcode.into(), operands, capabilities, extensions) }
}

fn entry(
    name: String,
    value: u32,
    operands: &[LogicalOperand],
    capabilities: &[spirv::Capability],
    extensions: &[&str],
) -> Entry {
    let operand = |LogicalOperand { kind, quantifier }: &LogicalOperand| match quantifier {
        OperandQuantifier::One => format!("{kind:?}"),
        OperandQuantifier::ZeroOrOne => format!("{kind:?}?"),
        OperandQuantifier::ZeroOrMore => format!("{kind:?}*"),
    };
    Entry {
        name,
        value,
        operands: operands.iter().map(operand).collect(),
        capabilities: capabilities.iter().map(|capability| format!("{capability:?}")).collect(),
        extensions: extensions.iter().map(|&name| name.into()).collect(),
        ..Entry::default()
    }
}
