//! Splits a module into instructions and operands, as the grammar says.

use nanoshade_ir::Scalar;
use nanoshade_ir::grammar::{self, Count, Entry, Kind};
use rustc_hash::FxHashMap;

use super::{Malformed, syntax};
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
    pub name: &'static str,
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
    Opcode(u32, &'static str),
    /// The bits of a number of this type.
    Typed(Scalar, u64),
    Raw(u32),
}

pub(super) fn read(words: &[u32]) -> Result<Module, Malformed> {
    let is_swapped = words.first() == Some(&MAGIC_NUMBER.swap_bytes());
    let words: Vec<u32> =
        words.iter().map(|&word| if is_swapped { word.swap_bytes() } else { word }).collect();
    let &[MAGIC_NUMBER, version, generator, bound, _, ..] = &words[..] else { return Err(Malformed::Header) };
    let core = syntax::core().map(|each| (each.number, each)).collect();
    let mut reader = Reader { core, ..Reader::default() };
    let (mut instructions, mut position) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(position) {
        let whole = words[position..].get(..first as usize >> 16).filter(|whole| !whole.is_empty());
        let whole = whole.ok_or(Malformed::Length(position))?;
        let raw = || Instruction {
            operands: whole.iter().copied().map(Operand::Raw).collect(),
            ..Instruction::default()
        };
        let instruction = reader.instruction(first & 0xFFFF, &whole[1..]).unwrap_or_else(raw);
        reader.learn(&instruction, &whole[1..]);
        instructions.push(instruction);
        position += whole.len();
    }
    Ok(Module { version, generator, bound, instructions })
}

#[derive(Default)]
struct Reader {
    /// By opcode.
    core: FxHashMap<u32, &'static Entry>,
    /// The extended instruction sets.
    sets: FxHashMap<Id, Vec<&'static Entry>>,
    /// The scalar types that literals can be read as, and the values of those types.
    scalars: FxHashMap<Id, Scalar>,
}

impl Reader {
    /// Notes what later instructions need of this one.
    fn learn(&mut self, instruction: &Instruction, words: &[u32]) {
        let Some(id) = instruction.result else { return };
        let scalar = match (instruction.name, &instruction.operands[..], instruction.ty) {
            ("ExtInstImport", [Operand::Text(name)], _) => {
                return self.sets.extend([(id, syntax::extended(name))]);
            }
            (.., Some(ty)) => self.scalars.get(&ty).copied(),
            // A float of another encoding is given as its bits.
            ("TypeFloat", [_, _], _) => None,
            (name, ..) => syntax::declared_scalar(name, &words[1..]),
        };
        self.scalars.extend(scalar.map(|scalar| (id, scalar)));
    }

    fn instruction(&self, opcode: u32, mut words: &[u32]) -> Option<Instruction> {
        let entry = self.core.get(&opcode)?;
        let mut instruction = Instruction { name: entry.name(), ..Instruction::default() };
        // What is expected next comes last.
        let mut expected: Vec<_> = entry.operands().iter().rev().copied().collect();
        while !words.is_empty() {
            // A later revision of an instruction may take more ids.
            let next = expected.pop().unwrap_or(Kind::IdRef.one());
            if next.count == Count::Many {
                expected.push(next);
            }
            let following = self.operand(next.kind, &mut words, &mut instruction)?;
            if matches!(next.kind, Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger) {
                expected.clear();
            }
            expected.extend(following.into_iter().rev());
        }
        expected.iter().all(|rest| rest.count != Count::One).then_some(instruction)
    }

    /// Moves one operand from `words` to `instruction`, and returns those that it calls for in turn.
    fn operand(
        &self,
        kind: Kind,
        words: &mut &[u32],
        instruction: &mut Instruction,
    ) -> Option<Vec<grammar::Operand>> {
        let (word, mut following) = (words[0], Vec::new());
        let first_id = instruction.operands.first().and_then(Operand::as_id);
        let operand = match kind {
            Kind::PairIdRefIdRef => return Some(vec![Kind::IdRef.one(), Kind::IdRef.one()]),
            Kind::PairIdRefLiteralInteger => {
                return Some(vec![Kind::IdRef.one(), Kind::LiteralInteger.one()]);
            }
            Kind::PairLiteralIntegerIdRef => {
                return Some(vec![Kind::LiteralContextDependentNumber.one(), Kind::IdRef.one()]);
            }
            Kind::IdResultType | Kind::IdResult => {
                *(if kind == Kind::IdResult { &mut instruction.result } else { &mut instruction.ty }) =
                    Some(word);
                *words = &words[1..];
                return Some(following);
            }
            Kind::IdRef => Operand::Id(word),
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
                let known = self.sets.get(&first_id?)?.iter().find(|each| each.number == word);
                following = known.map_or(vec![Kind::IdRef.many()], |known| known.operands().into());
                known.map_or(Operand::Number(word), |known| Operand::Opcode(word, known.name()))
            }
            Kind::LiteralSpecConstantOpInteger => {
                let entry = self.core.get(&word)?;
                following = entry.operands().get(2..)?.into();
                Operand::Opcode(word, entry.name())
            }
            Kind::Enumerant(enumeration) if let Some(entries) = syntax::enumerants(enumeration, word) => {
                following.extend(entries.iter().flat_map(|each| each.operands()));
                let names: Vec<_> = entries.iter().map(|each| syntax::name(enumeration, each)).collect();
                Operand::Name(if names.is_empty() {
                    syntax::name_of_empty(enumeration).into()
                } else {
                    names.join("|")
                })
            }
            // In assembly, only ids and literals can follow a number that stands for a name.
            Kind::Enumerant(mask) if ["ImageOperands", "TensorAddressingOperands"].contains(&mask.name()) => {
                Operand::Raw(word)
            }
            Kind::Enumerant(_) | Kind::Unlisted if words.len() == 1 => Operand::Raw(word),
            Kind::Enumerant(_) | Kind::Unlisted => return None,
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
        self.instructions.iter().filter_map(|each| match (each.name, &each.operands[..]) {
            ("Name", [Operand::Id(id), Operand::Text(name)]) if !name.is_empty() => {
                Some((*id, name.as_str()))
            }
            _ => None,
        })
    }
}
