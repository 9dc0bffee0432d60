//! The parts of rspirv's grammar that the compiler uses.

use std::collections::BTreeMap;

use rspirv::dr::Operand;
use rspirv::grammar::{self, BaseInstruction, OperandKind};

/// Above every number that Khronos has assigned to an enumerant.
const LAST_ENUMERANT: u32 = 8191;

/// A named number of the grammar, and what using it demands.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub value: u32,
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
    pub doc: Option<String>,
}

pub struct Instruction {
    pub entry: Entry,
    /// The extended instruction set that it belongs to.
    pub set: Option<String>,
    pub has_result: bool,
    pub has_type: bool,
}

#[derive(Default)]
pub struct Grammar {
    pub enumerants: BTreeMap<String, Vec<Entry>>,
    pub instructions: Vec<Instruction>,
}

impl Grammar {
    pub fn from_rspirv() -> Grammar {
        let mut grammar = Grammar::default();
        macro_rules! add_enums {
            ($($kind:ident)*) => {$(
                let known = (0..=LAST_ENUMERANT).filter_map(spirv::$kind::from_u32);
                let entries = known.map(|each| enumerant(format!("{each:?}"), each as u32, Operand::$kind(each)));
                grammar.enumerants.insert(stringify!($kind).to_owned(), entries.collect());
            )*};
        }
        macro_rules! add_masks {
            ($($kind:ident)*) => {$(
                let bits = spirv::$kind::all().iter_names();
                let entries = bits.map(|(name, bit)| enumerant(camel_case(name), bit.bits(), Operand::$kind(bit)));
                grammar.enumerants.insert(stringify!($kind).to_owned(), entries.collect());
            )*};
        }
        add_enums!(BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel GroupOperation ImageFormat Scope StorageClass);
        add_masks!(FunctionControl ImageOperands LoopControl MemoryAccess MemorySemantics SelectionControl);

        grammar.instructions.extend(grammar::INSTRUCTION_TABLE.iter().map(|each| instruction(each, None)));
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
            grammar.instructions.extend(table.iter().map(|each| instruction(each, Some(set))));
        }
        grammar
    }
}

fn enumerant(name: String, value: u32, operand: Operand) -> Entry {
    entry(name, value, &operand.required_capabilities(), &operand.required_extensions())
}

fn instruction<Op: Copy + Into<u32>>(source: &BaseInstruction<Op>, set: Option<&str>) -> Instruction {
    let has = |kind| set.is_some() || source.operands.iter().any(|operand| operand.kind == kind);
    Instruction {
        entry: entry(source.opname.to_owned(), source.opcode.into(), source.capabilities, source.extensions),
        set: set.map(str::to_owned),
        has_result: has(OperandKind::IdResult),
        has_type: has(OperandKind::IdResultType),
    }
}

fn entry(name: String, value: u32, capabilities: &[spirv::Capability], extensions: &[&str]) -> Entry {
    let capabilities = capabilities.iter().map(|capability| format!("{capability:?}")).collect();
    Entry {
        name,
        value,
        capabilities,
        extensions: extensions.iter().map(|&name| name.into()).collect(),
        doc: None,
    }
}

/// The specification's spelling of a mask bit that the `spirv` crate calls `MIN_LOD`.
fn camel_case(name: &str) -> String {
    let word = |word: &str| match word {
        "KHR" | "EXT" | "NV" | "AMD" | "ARM" | "QCOM" | "INTEL" | "ALTERA" => word.to_owned(),
        _ => word[..1].to_owned() + &word[1..].to_lowercase(),
    };
    name.split('_').map(word).collect()
}
