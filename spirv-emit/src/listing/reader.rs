//! Splits a module into instructions and operands, as the grammar says.

use nanoshade_ir::Scalar;
use rspirv::grammar::{LogicalOperand, OperandKind as Kind, OperandQuantifier};
use rustc_hash::FxHashMap;

use super::Malformed;
use super::grammar::{self, Syntax, many, one};
use crate::{Id, MAGIC_NUMBER};

const HEADER_WORDS: usize = 5;

pub(super) struct Module {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub instructions: Vec<Instruction>,
}

#[derive(Default)]
pub(super) struct Instruction {
    /// Without `Op`. If the grammar does not describe it, this is empty and all its words are `Raw` operands.
    pub name: String,
    pub ty: Option<Id>,
    pub result: Option<Id>,
    pub operands: Vec<Operand>,
}

pub(super) enum Operand {
    Id(Id),
    Number(u32),
    Text(String),
    /// An enumerant, or a mask of them.
    Name(String),
    /// The number and the name of an instruction: an extended one, or that of a `SpecConstantOp`.
    Opcode(u32, String),
    /// The bits of a number of this type.
    Typed(Scalar, u64),
    Raw(u32),
}

pub(super) fn read(words: &[u32]) -> Result<Module, Malformed> {
    let is_swapped = words.first() == Some(&MAGIC_NUMBER.swap_bytes());
    let words: Vec<u32> =
        words.iter().map(|&word| if is_swapped { word.swap_bytes() } else { word }).collect();
    let &[MAGIC_NUMBER, version, generator, bound, _, ..] = &words[..] else { return Err(Malformed::Header) };
    let mut reader = Reader { syntax: grammar::instructions(), ..Reader::default() };
    let (mut instructions, mut position) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(position) {
        let whole = words[position..].get(..first as usize >> 16).filter(|whole| !whole.is_empty());
        let whole = whole.ok_or(Malformed::Length(position))?;
        let raw = || Instruction {
            operands: whole.iter().copied().map(Operand::Raw).collect(),
            ..Instruction::default()
        };
        let instruction = reader.instruction(first & 0xFFFF, &whole[1..]).unwrap_or_else(raw);
        reader.learn(&instruction);
        instructions.push(instruction);
        position += whole.len();
    }
    Ok(Module { version, generator, bound, instructions })
}

#[derive(Default)]
struct Reader {
    syntax: FxHashMap<u32, Syntax>,
    /// The names of the extended instruction sets.
    sets: FxHashMap<Id, String>,
    /// The scalar types that literals can be read as, and the values of those types.
    scalars: FxHashMap<Id, Scalar>,
}

impl Reader {
    /// Notes what later instructions need of this one.
    fn learn(&mut self, instruction: &Instruction) {
        let Some(id) = instruction.result else { return };
        let scalar = match (instruction.name.as_str(), &instruction.operands[..]) {
            ("ExtInstImport", [Operand::Text(name)]) => return self.sets.extend([(id, name.clone())]),
            ("TypeInt", &[Operand::Number(bits @ (8 | 16 | 32 | 64)), Operand::Number(signed)]) => {
                Some(Scalar::integer(bits, signed == 1))
            }
            ("TypeFloat", &[Operand::Number(bits)]) => {
                [Scalar::F16, Scalar::F32, Scalar::F64].into_iter().find(|scalar| scalar.bits() == bits)
            }
            _ => instruction.ty.and_then(|ty| self.scalars.get(&ty).copied()),
        };
        self.scalars.extend(scalar.map(|scalar| (id, scalar)));
    }

    fn instruction(&self, opcode: u32, mut words: &[u32]) -> Option<Instruction> {
        let syntax = self.syntax.get(&opcode)?;
        let mut instruction = Instruction { name: syntax.name.clone(), ..Instruction::default() };
        // What is expected next comes last.
        let mut expected: Vec<LogicalOperand> = syntax.operands.iter().rev().cloned().collect();
        while !words.is_empty() {
            // A later revision of an instruction may take more ids.
            let next = expected.pop().unwrap_or(one(Kind::IdRef));
            if next.quantifier == OperandQuantifier::ZeroOrMore {
                expected.push(next.clone());
            }
            let following = self.operand(next.kind, &mut words, &mut instruction)?;
            if matches!(next.kind, Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger) {
                expected.clear();
            }
            expected.extend(following.into_iter().rev());
        }
        expected.iter().all(|rest| rest.quantifier != OperandQuantifier::One).then_some(instruction)
    }

    /// Moves one operand from `words` to `instruction`, and returns those that it calls for in turn.
    fn operand(
        &self,
        kind: Kind,
        words: &mut &[u32],
        instruction: &mut Instruction,
    ) -> Option<Vec<LogicalOperand>> {
        let (word, mut following) = (words[0], Vec::new());
        let first_id = instruction.operands.first().and_then(Operand::as_id);
        let operand = match kind {
            Kind::PairIdRefIdRef => return Some(vec![one(Kind::IdRef), one(Kind::IdRef)]),
            Kind::PairIdRefLiteralInteger => return Some(vec![one(Kind::IdRef), one(Kind::LiteralInteger)]),
            Kind::PairLiteralIntegerIdRef => {
                return Some(vec![one(Kind::LiteralContextDependentNumber), one(Kind::IdRef)]);
            }
            Kind::IdResultType | Kind::IdResult => {
                *(if kind == Kind::IdResult { &mut instruction.result } else { &mut instruction.ty }) =
                    Some(word);
                *words = &words[1..];
                return Some(following);
            }
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => Operand::Id(word),
            Kind::LiteralInteger => Operand::Number(word),
            Kind::LiteralFloat => Operand::Typed(Scalar::F32, word.into()),
            Kind::LiteralString => {
                let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
                Operand::Text(String::from_utf8(bytes.collect()).ok()?)
            }
            Kind::LiteralContextDependentNumber => match self.scalars.get(&instruction.ty.or(first_id)?) {
                Some(&scalar) if scalar.bits() == 64 => {
                    Operand::Typed(scalar, u64::from(*words.get(1)?) << 32 | u64::from(word))
                }
                Some(&scalar) => Operand::Typed(scalar, word.into()),
                None => Operand::Raw(word),
            },
            Kind::LiteralExtInstInteger => {
                let known = grammar::extended(self.sets.get(&first_id?)?, word);
                following = known.map_or(vec![many(Kind::IdRef)], |known| known.operands.into());
                known.map_or(Operand::Number(word), |known| Operand::Opcode(word, known.opname.into()))
            }
            Kind::LiteralSpecConstantOpInteger => {
                let syntax = self.syntax.get(&word)?;
                following = syntax.operands.get(2..)?.into();
                Operand::Opcode(word, syntax.name.clone())
            }
            _ => match grammar::enumerant(kind, word) {
                Some(syntax) => {
                    following = syntax.operands;
                    Operand::Name(syntax.name)
                }
                // In assembly, only ids and literals can follow a number that stands for a name.
                None if words.len() == 1
                    || matches!(kind, Kind::ImageOperands | Kind::TensorAddressingOperands) =>
                {
                    Operand::Raw(word)
                }
                None => return None,
            },
        };
        *words = words.get(operand.word_count()..)?;
        instruction.operands.push(operand);
        Some(following)
    }
}

impl Operand {
    pub fn as_id(&self) -> Option<Id> {
        let &Operand::Id(id) = self else { return None };
        Some(id)
    }

    fn word_count(&self) -> usize {
        match self {
            Operand::Text(text) => text.len() / 4 + 1,
            Operand::Typed(scalar, _) => scalar.bits().div_ceil(32) as usize,
            _ => 1,
        }
    }
}

impl Module {
    /// What `OpName` calls each id.
    pub fn names(&self) -> impl Iterator<Item = (Id, &str)> {
        self.instructions.iter().filter_map(|each| match (each.name.as_str(), &each.operands[..]) {
            ("Name", [Operand::Id(id), Operand::Text(name)]) if !name.is_empty() => {
                Some((*id, name.as_str()))
            }
            _ => None,
        })
    }
}
