//! Standard SPIR-V assembly, with ids named after what they are.

use std::fmt::Write;

use nanoshade_ir::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reader::{Instruction, Module, Operand};
use crate::Id;

/// How long a name that is made of others may be.
const LONGEST_NAME: usize = 64;

pub(super) fn print(module: &Module) -> String {
    let ([_, major, minor, _], Module { generator, bound, .. }) = (module.version.to_be_bytes(), module);
    let mut text = format!(
        "; SPIR-V\n; Version: {major}.{minor}\n; Generator: {generator:#x}\n; Bound: {bound}\n; Schema: 0\n"
    );
    let names = Names::of(module);
    for Instruction { name, ty, result, operands } in &module.instructions {
        let result = result.map_or(String::new(), |id| format!("%{} = ", names.get(id)));
        _ = write!(text, "{result:>15}{}{name}", if name.is_empty() { "" } else { "Op" });
        for operand in ty.map(Operand::Id).iter().chain(operands) {
            _ = write!(text, " {}", names.spell(operand));
        }
        text.push('\n');
    }
    text
}

#[derive(Default)]
struct Names {
    by_id: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
}

impl Names {
    fn of(module: &Module) -> Names {
        let mut names = Names::default();
        // An instruction that is given as numbers may hold any id, which must then keep its number.
        if module.instructions.iter().all(|instruction| !instruction.name.is_empty()) {
            module.names().for_each(|(id, name)| names.add(id, name));
            for instruction in &module.instructions {
                if let Some((id, name)) = instruction.result.zip(names.describe(instruction)) {
                    names.add(id, &name[..name.len().min(LONGEST_NAME)]);
                }
            }
        }
        names
    }

    fn add(&mut self, id: Id, name: &str) {
        let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        while name.starts_with(|first: char| first.is_ascii_digit()) || self.taken.contains(&name) {
            name = if self.taken.contains(&name) { format!("{name}_{id}") } else { format!("_{name}") };
        }
        self.taken.insert(name.clone());
        self.by_id.entry(id).or_insert(name);
    }

    fn get(&self, id: Id) -> String {
        self.by_id.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// A name for a type or a constant, like the one that `spirv-dis` gives.
    fn describe(&self, instruction: &Instruction) -> Option<String> {
        use Operand::{Id, Name, Number, Typed};
        Some(match (instruction.name, &instruction.operands[..]) {
            ("TypeVoid", _) => "void".into(),
            ("TypeBool", _) => "bool".into(),
            ("ConstantTrue", _) => "true".into(),
            ("ConstantFalse", _) => "false".into(),
            ("TypeInt", &[Number(bits), Number(signed)]) => {
                let kind =
                    [(8, "char"), (16, "short"), (32, "int"), (64, "long")].iter().find(|it| it.0 == bits)?.1;
                format!("{}{kind}", if signed == 0 { "u" } else { "" })
            }
            ("TypeFloat", &[Number(bits)]) => {
                [(16, "half"), (32, "float"), (64, "double")].iter().find(|it| it.0 == bits)?.1.into()
            }
            ("TypeVector", &[Id(part), Number(count)]) => format!("v{count}{}", self.get(part)),
            ("TypeMatrix", &[Id(part), Number(count)]) => format!("mat{count}{}", self.get(part)),
            ("TypeArray", &[Id(part), Id(count)]) => format!("_arr_{}_{}", self.get(part), self.get(count)),
            ("TypeRuntimeArray", &[Id(part)]) => format!("_runtimearr_{}", self.get(part)),
            ("TypePointer", &[Name(ref class), Id(pointee)]) => format!("_ptr_{class}_{}", self.get(pointee)),
            ("Constant", [value @ Typed(..)]) => {
                format!("{}_{}", self.get(instruction.ty?), self.spell(value).replace('-', "n"))
            }
            _ => return None,
        })
    }

    fn spell(&self, operand: &Operand) -> String {
        match *operand {
            Operand::Id(id) => format!("%{}", self.get(id)),
            Operand::Number(number) => number.to_string(),
            Operand::Text(ref text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Operand::Name(ref name) => name.clone(),
            Operand::Opcode(_, name) => name.into(),
            Operand::Typed(scalar, bits) => number(scalar, bits),
            Operand::Raw(word) => format!("!{word:#010x}"),
        }
    }
}

fn number(scalar: Scalar, bits: u64) -> String {
    if !scalar.is_float() {
        return if scalar.is_signed() { scalar.sign_extend(bits).to_string() } else { bits.to_string() };
    }
    let value = scalar.to_f64(scalar.truncate(bits));
    let text = match scalar {
        Scalar::F64 if value == 0.0 || value.is_normal() => format!("{value:?}"),
        Scalar::F64 => format!("!{:#010x} !{:#010x}", bits as u32, bits >> 32),
        _ if value == 0.0 || (value as f32).is_normal() => format!("{:?}", value as f32),
        _ => format!("!{bits:#010x}"),
    };
    text.strip_suffix(".0").unwrap_or(&text).into()
}
