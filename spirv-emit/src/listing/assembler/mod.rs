//! SPIR-V assembly to words, by the grammar that the disassembler uses. Nothing is validated but the syntax.

mod tokens;

use std::fmt;

use nanoshade_ir::Scalar;
use nanoshade_ir::grammar::{Count, Entry, Enumeration, Kind, Operand};
use nanoshade_ir::options::Version;
use rustc_hash::FxHashMap;

use self::tokens::Token;
use super::syntax;
use crate::{GENERATOR, MAGIC_NUMBER};

/// Why some text is not SPIR-V assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyError {
    /// Where the instruction starts, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub message: String,
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: error: {}", self.line, self.message)
    }
}

impl std::error::Error for AssemblyError {}

/// The module that `spirv-as` would make of `source`. Ids are numbered in the order that they first appear.
pub fn assemble(source: &str, version: Version) -> Result<Vec<u32>, AssemblyError> {
    let mut assembler = Assembler {
        core: syntax::core().map(|each| (each.name(), each)).collect(),
        words: vec![MAGIC_NUMBER, u32::from_be_bytes([0, version.major, version.minor, 0]), GENERATOR, 0, 0],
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
            .map_err(|message| AssemblyError { line: instruction[0].line, message })?;
    }
    assembler.words[3] = assembler.ids.len() as u32 + 1;
    Ok(assembler.words)
}

#[derive(Default)]
struct Assembler<'a> {
    /// By name, without `Op`.
    core: FxHashMap<&'static str, &'static Entry>,
    ids: FxHashMap<&'a str, u32>,
    /// The extended instruction sets.
    sets: FxHashMap<u32, Vec<&'static Entry>>,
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
        let entry = known.ok_or_else(|| format!("`{name}` is not an instruction"))?;
        let start = self.words.len();
        self.words.push(entry.number);

        // What is expected next comes last.
        let mut expected: Vec<_> = entry.operands().iter().rev().copied().collect();
        let mut rest = operands.iter().copied().peekable();
        while let Some(next) = expected.pop() {
            let text = if next.kind == Kind::IdResult { result.take() } else { rest.next() };
            match text {
                None if next.count == Count::One => {
                    return Err(format!("{name} lacks {}", describe(next.kind)));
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
                    let following = following
                        .ok_or_else(|| format!("`{text}` is no {} of {name}", describe(next.kind)))?;
                    if matches!(next.kind, Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger) {
                        expected.clear();
                    }
                    expected.extend((next.count == Count::Many).then_some(next));
                    expected.extend(following.into_iter().rev());
                }
            }
            // A later revision of an extended instruction may take more ids.
            if expected.is_empty() && name.starts_with("OpExtInst") && rest.peek().is_some() {
                expected.push(Kind::IdRef.one());
            }
        }
        if let Some(text) = result.or(rest.next()) {
            return Err(format!("{name} has no place for `{text}`"));
        }
        let length =
            u16::try_from(self.words.len() - start).map_err(|_| format!("this {name} is too long"))?;
        self.words[start] |= u32::from(length) << 16;
        self.learn(entry, operands, start);
        Ok(())
    }

    /// Notes what later instructions need of the one at `start`.
    fn learn(&mut self, entry: &Entry, operands: &[&'a str], start: usize) {
        let has_type = entry.operands().first().is_some_and(|first| first.kind == Kind::IdResultType);
        let learnt = match (entry.name(), &self.words[start + 1..], operands) {
            ("ExtInstImport", &[id, ..], [name]) => {
                return self.sets.extend([(id, syntax::extended(name.trim_matches('"')))]);
            }
            (_, &[ty, id, ..], _) if has_type => self.scalars.get(&ty).map(|&scalar| (id, scalar)),
            (name, &[id, ref rest @ ..], _) => syntax::declared_scalar(name, rest).map(|scalar| (id, scalar)),
            _ => None,
        };
        self.scalars.extend(learnt);
    }

    /// Writes an operand of the instruction at `start`, and returns those that it calls for in turn.
    fn operand(&mut self, kind: Kind, text: &'a str, start: usize) -> Option<Vec<Operand>> {
        let (words, following) = match kind {
            Kind::IdResultType | Kind::IdResult | Kind::IdRef => (vec![self.id(text)?], Vec::new()),
            Kind::PairIdRefIdRef => (vec![self.id(text)?], vec![Kind::IdRef.one()]),
            Kind::PairIdRefLiteralInteger => (vec![self.id(text)?], vec![Kind::LiteralInteger.one()]),
            Kind::LiteralInteger => (tokens::number(text, Scalar::U32)?, Vec::new()),
            Kind::LiteralFloat => (tokens::number(text, Scalar::F32)?, Vec::new()),
            Kind::LiteralString => (tokens::string(text)?, Vec::new()),
            // The first operand is a constant's type, or a switch's selector.
            Kind::LiteralContextDependentNumber | Kind::PairLiteralIntegerIdRef => {
                let label = (kind == Kind::PairLiteralIntegerIdRef).then(|| Kind::IdRef.one());
                (
                    tokens::number(text, *self.scalars.get(self.words.get(start + 1)?)?)?,
                    label.into_iter().collect(),
                )
            }
            Kind::LiteralExtInstInteger if let Ok(number) = text.parse() => {
                (vec![number], vec![Kind::IdRef.many()])
            }
            Kind::LiteralExtInstInteger => {
                let entry = self.sets.get(self.words.last()?)?.iter().find(|each| each.is_called(text))?;
                (vec![entry.number], entry.operands().into())
            }
            Kind::LiteralSpecConstantOpInteger => {
                let entry = self.opcode(text)?;
                (vec![entry.number], entry.operands().get(2..)?.into())
            }
            Kind::Enumerant(enumeration) => {
                let names = text.splitn(if enumeration.is_mask() { usize::MAX } else { 1 }, '|');
                let word = names
                    .map(|name| enumerant(enumeration, name))
                    .try_fold(0, |mask, bit| Some(mask | bit?))?;
                let entries = syntax::enumerants(enumeration, word)?;
                (vec![word], entries.iter().flat_map(|each| each.operands()).copied().collect())
            }
            Kind::Unlisted => return None,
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

    fn opcode(&self, name: &str) -> Option<&'static Entry> {
        let alias =
            || syntax::core().filter(|each| stem(each.name()) == stem(name)).min_by_key(|each| each.number);
        self.core.get(name).copied().or_else(alias)
    }
}

fn enumerant(enumeration: Enumeration, name: &str) -> Option<u32> {
    let search = |is_meant: &dyn Fn(&str) -> bool| {
        enumeration.entries().iter().find(|each| is_meant(syntax::name(enumeration, each)))
    };
    match search(&|known| known == name).or_else(|| search(&|known| stem(known) == stem(name))) {
        Some(entry) => Some(entry.number),
        None => (enumeration.is_mask() && stem(name) == "None").then_some(0),
    }
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Enumerant(enumeration) => enumeration.name().into(),
        Kind::Unlisted => "raw word".into(),
        _ => format!("{kind:?}"),
    }
}

/// A name without its vendor. The grammar keeps one name for each thing, and its aliases differ only in that.
fn stem(name: &str) -> &str {
    let vendors = ["KHR", "EXT", "NV", "AMD", "GOOGLE", "INTEL"];
    vendors.into_iter().find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(name)
}

#[test]
fn bad_assembly_is_refused_at_its_line() {
    for (source, fault) in [
        ("; a comment\nOpCapability Shadr", "2: error: `Shadr` is no Capability of OpCapability"),
        ("OpTypeVoid", "1: error: OpTypeVoid lacks IdResult"),
        ("%a = OpReturn", "1: error: OpReturn has no place for `%a`"),
        ("OpName %a \"b\n\nOpNop", "1: error: `\"b\n\nOpNop` is no LiteralString of OpName"),
        ("\n\n%a =", "3: error: `%a` is not an instruction"),
    ] {
        assert_eq!(assemble(source, Version::new(1, 0)).unwrap_err().to_string(), fault);
    }
}
