//! SPIR-V assembly to words, by the grammar that the disassembler uses. Nothing is validated but the syntax.

mod tokens;

use nanoshade::ir::Scalar;
use nanoshade::options::Version;
use nanoshade_spirv_emit::grammar::{self, Syntax, many, one};
use rspirv::grammar::{LogicalOperand, OperandKind as Kind, OperandQuantifier};
use rspirv::spirv::{FPEncoding, MAGIC_NUMBER};
use rustc_hash::FxHashMap;
use tokens::Token;

/// Above every enumerant that is not a bit of a mask.
const ENUMERANTS: u32 = 1 << 13;

/// Above the number of every extended instruction.
const EXTENDED_INSTRUCTIONS: u32 = 256;

/// Ids are numbered in the order that they first appear. A fault starts with its line.
pub fn assemble(source: &str, version: Version) -> Result<Vec<u32>, String> {
    let instructions = grammar::instructions().into_iter();
    let mut assembler = Assembler {
        instructions: instructions.map(|(opcode, syntax)| (syntax.name, (opcode, syntax.operands))).collect(),
        words: vec![MAGIC_NUMBER, u32::from_be_bytes([0, version.major, version.minor, 0]), 0, 0, 0],
        ..Assembler::default()
    };
    let tokens = tokens::split(source);
    let starts_instruction = |&index: &usize| {
        let text = |offset| index.checked_add_signed(offset).and_then(|it| tokens.get(it)).map(|it| it.text);
        let is_opcode =
            tokens[index].text.strip_prefix("Op").is_some_and(|it| it.starts_with(char::is_uppercase));
        index == 0
            || text(1) == Some("=")
            || (is_opcode && text(-1) != Some("="))
            || (tokens[index].text.starts_with('!') && tokens[index - 1].line < tokens[index].line)
    };
    let starts: Vec<_> = (0..tokens.len()).filter(starts_instruction).chain([tokens.len()]).collect();
    for instruction in starts.windows(2).map(|range| &tokens[range[0]..range[1]]) {
        assembler
            .instruction(instruction)
            .map_err(|fault| format!("{}: error: {fault}\n", instruction[0].line))?;
    }
    assembler.words[3] = assembler.ids.len() as u32 + 1;
    Ok(assembler.words)
}

#[derive(Default)]
struct Assembler<'a> {
    /// By name, without `Op`.
    instructions: FxHashMap<String, (u32, Vec<LogicalOperand>)>,
    enumerants: FxHashMap<(Kind, &'a str), u32>,
    ids: FxHashMap<&'a str, u32>,
    /// The names of the extended instruction sets.
    sets: FxHashMap<u32, &'a str>,
    /// The scalar types, and the values of those types.
    scalars: FxHashMap<u32, Scalar>,
    words: Vec<u32>,
}

impl<'a> Assembler<'a> {
    fn instruction(&mut self, tokens: &[Token<'a>]) -> Result<(), String> {
        let texts: Vec<_> = tokens.iter().map(|token| token.text).collect();
        let (mut result, name, operands) = match texts[..] {
            [first, ..] if first.starts_with('!') => {
                return texts.iter().try_for_each(|text| self.untyped(text));
            }
            [result, "=", name, ref operands @ ..] => (Some(result), name, operands),
            _ => (None, texts[0], &texts[1..]),
        };
        let known = name.strip_prefix("Op").and_then(|name| self.opcode(name));
        let (opcode, mut expected) = known.ok_or_else(|| format!("`{name}` is not an instruction"))?;
        let has_type = expected.first().is_some_and(|first| first.kind == Kind::IdResultType);
        let start = self.words.len();
        self.words.push(opcode);

        // What is expected next comes last.
        expected.reverse();
        let mut rest = operands.iter().copied().peekable();
        while let Some(next) = expected.pop() {
            let text = if next.kind == Kind::IdResult { result.take() } else { rest.next() };
            match text {
                None if next.quantifier == OperandQuantifier::One => {
                    return Err(format!("{name} lacks {:?}", next.kind));
                }
                None => {}
                // After a raw word, nothing says what the operands are.
                Some(text) if text.starts_with('!') => {
                    self.untyped(text)?;
                    rest.by_ref().try_for_each(|text| self.untyped(text))?;
                    expected.retain(|operand| operand.kind == Kind::IdResult);
                }
                Some(text) => {
                    let following = self.operand(next.kind, text, start);
                    let following =
                        following.ok_or_else(|| format!("`{text}` is no {:?} of {name}", next.kind))?;
                    if matches!(next.kind, Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger) {
                        expected.clear();
                    }
                    expected.extend((next.quantifier == OperandQuantifier::ZeroOrMore).then_some(next));
                    expected.extend(following.into_iter().rev());
                }
            }
            // A later revision of an extended instruction may take more ids.
            if expected.is_empty() && name.starts_with("OpExtInst") && rest.peek().is_some() {
                expected.push(one(Kind::IdRef));
            }
        }
        if let Some(text) = result.or(rest.next()) {
            return Err(format!("{name} has no place for `{text}`"));
        }
        let length =
            u16::try_from(self.words.len() - start).map_err(|_| format!("this {name} is too long"))?;
        self.words[start] |= u32::from(length) << 16;
        self.learn(name, operands, has_type, start);
        Ok(())
    }

    /// Notes what later instructions need of the one at `start`.
    fn learn(&mut self, name: &str, operands: &[&'a str], has_type: bool, start: usize) {
        let learnt = match (name, &self.words[start + 1..]) {
            ("OpExtInstImport", &[id, ..]) => return self.sets.extend([(id, operands[0].trim_matches('"'))]),
            ("OpTypeInt", &[id, bits @ (8 | 16 | 32 | 64), signed]) => {
                Some((id, Scalar::integer(bits, signed == 1)))
            }
            ("OpTypeFloat", &[id, bits, ref encoding @ ..]) => {
                float(bits, encoding.first()).map(|it| (id, it))
            }
            (_, &[ty, id, ..]) if has_type => self.scalars.get(&ty).map(|&scalar| (id, scalar)),
            _ => None,
        };
        self.scalars.extend(learnt);
    }

    /// Writes an operand of the instruction at `start`, and returns those that it calls for in turn.
    fn operand(&mut self, kind: Kind, text: &'a str, start: usize) -> Option<Vec<LogicalOperand>> {
        let (words, following) = match kind {
            Kind::IdResultType | Kind::IdResult | Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => {
                (vec![self.id(text)?], Vec::new())
            }
            Kind::PairIdRefIdRef => (vec![self.id(text)?], vec![one(Kind::IdRef)]),
            Kind::PairIdRefLiteralInteger => (vec![self.id(text)?], vec![one(Kind::LiteralInteger)]),
            Kind::LiteralInteger => (tokens::number(text, Scalar::U32)?, Vec::new()),
            Kind::LiteralFloat => (tokens::number(text, Scalar::F32)?, Vec::new()),
            Kind::LiteralString => (tokens::string(text)?, Vec::new()),
            // The first operand is a constant's type, or a switch's selector.
            Kind::LiteralContextDependentNumber | Kind::PairLiteralIntegerIdRef => {
                let label = (kind == Kind::PairLiteralIntegerIdRef).then(|| one(Kind::IdRef));
                (
                    tokens::number(text, *self.scalars.get(self.words.get(start + 1)?)?)?,
                    label.into_iter().collect(),
                )
            }
            Kind::LiteralExtInstInteger if let Ok(number) = text.parse() => {
                (vec![number], vec![many(Kind::IdRef)])
            }
            Kind::LiteralExtInstInteger => {
                let set = self.sets.get(self.words.last()?)?;
                let mut known =
                    (0..EXTENDED_INSTRUCTIONS).filter_map(|it| Some((it, grammar::extended(set, it)?)));
                let (number, instruction) = known.find(|(_, instruction)| instruction.opname == text)?;
                (vec![number], instruction.operands.into())
            }
            Kind::LiteralSpecConstantOpInteger => {
                let (opcode, operands) = self.opcode(text)?;
                (vec![opcode], operands.get(2..)?.into())
            }
            _ => {
                let word =
                    text.split('|').try_fold(0, |mask, name| Some(mask | self.enumerant(kind, name)?))?;
                (vec![word], grammar::enumerant(kind, word)?.operands)
            }
        };
        self.words.extend(words);
        Some(following)
    }

    /// Writes a raw word such as `!7`, an id, a string or a number.
    fn untyped(&mut self, text: &'a str) -> Result<(), String> {
        let words = self.id(text).map(|id| vec![id]).or_else(|| tokens::string(text)).or_else(|| {
            let digits = text.strip_prefix('!').unwrap_or(text);
            [Scalar::U32, Scalar::I32, Scalar::F32]
                .into_iter()
                .find_map(|scalar| tokens::number(digits, scalar))
        });
        self.words.extend(words.ok_or_else(|| format!("`{text}` cannot follow a raw word"))?);
        Ok(())
    }

    fn id(&mut self, text: &'a str) -> Option<u32> {
        let next = self.ids.len() as u32 + 1;
        Some(*self.ids.entry(text.strip_prefix('%').filter(|name| !name.is_empty())?).or_insert(next))
    }

    fn opcode(&self, name: &str) -> Option<(u32, Vec<LogicalOperand>)> {
        let aliases =
            || self.instructions.iter().filter(|(known, _)| stem(known) == stem(name)).map(|it| it.1);
        self.instructions.get(name).or_else(|| aliases().min_by_key(|it| it.0)).cloned()
    }

    fn enumerant(&mut self, kind: Kind, name: &'a str) -> Option<u32> {
        if let Some(&word) = self.enumerants.get(&(kind, name)) {
            return Some(word);
        }
        let search = |is_meant: &dyn Fn(Syntax) -> bool| {
            let mut words = [0].into_iter().chain((0..u32::BITS).map(|bit| 1 << bit)).chain(0..ENUMERANTS);
            words.find(|&word| grammar::enumerant(kind, word).is_some_and(is_meant))
        };
        let word = search(&|it| it.name == name).or_else(|| search(&|it| stem(&it.name) == stem(name)))?;
        self.enumerants.insert((kind, name), word);
        Some(word)
    }
}

/// A name without its vendor. The grammar keeps one name for each thing, and its aliases differ only in that.
fn stem(name: &str) -> &str {
    let vendors = ["KHR", "EXT", "NV", "AMD", "GOOGLE", "INTEL"];
    vendors.into_iter().find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(name)
}

fn float(bits: u32, encoding: Option<&u32>) -> Option<Scalar> {
    match encoding.map(|&word| FPEncoding::from_u32(word)) {
        None => [Scalar::F16, Scalar::F32, Scalar::F64].into_iter().find(|scalar| scalar.bits() == bits),
        Some(Some(FPEncoding::BFloat16KHR)) => Some(Scalar::BF16),
        Some(Some(FPEncoding::Float8E4M3EXT)) => Some(Scalar::E4M3),
        Some(Some(FPEncoding::Float8E5M2EXT)) => Some(Scalar::E5M2),
        Some(_) => None,
    }
}
