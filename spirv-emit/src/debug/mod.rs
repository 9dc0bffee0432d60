//! What a module says of its source: the language, the text, and the line of each instruction.
//!
//! [`DebugInfo::Lines`] uses the core instructions. [`DebugInfo::Full`] uses `NonSemantic.Shader.DebugInfo.100`,
//! which adds types, scopes and variables. Like all else, each is declared when it is first mentioned.

mod scopes;
mod types;

use nanoshade_ir::options::DebugInfo;
use nanoshade_ir::source::Location;
use nanoshade_ir::ssa::FunctionId;
use nanoshade_ir::{Op, Span, Symbol, Type};
use rustc_hash::FxHashMap;
use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use crate::section::Words;
use crate::{Emitter, Id};

const INSTRUCTION_SET: &str = "NonSemantic.Shader.DebugInfo.100";

/// How many bytes of source text one instruction is given, of the 65535 words that it can hold.
const TEXT_PIECE: usize = 1 << 17;

/// Something that is declared once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Number(u32),
    Source(&'a str),
    Unit,
    /// An instruction without operands.
    Bare(DebugOp),
    Type(Type),
    Function(FunctionId),
    Block(u32),
    /// A call that has been inlined.
    Call(Span),
    /// The same by its line, its scope and the call around it, which is all that a debugger can tell calls apart by.
    InlinedAt(Id, Id, Option<Id>),
    /// A local of some scope, by its name, its type and where it is declared.
    Local(Id, Symbol, Type, Option<Location<'a>>),
}

#[derive(Default)]
pub(crate) struct Debug<'a> {
    ids: FxHashMap<Subject<'a>, Id>,
    strings: FxHashMap<String, Id>,
    /// The text of each file, if that is to be embedded.
    texts: FxHashMap<&'a str, &'a str>,
    /// What is in force in the block being written: a file and a line, and a scope and where that is inlined.
    line: Option<(&'a str, u32)>,
    scope: Option<(Id, Option<Id>)>,
}

impl Debug<'_> {
    /// Lines and scopes end with their block.
    pub fn start_block(&mut self) {
        (self.line, self.scope) = (None, None);
    }
}

impl<'a> Emitter<'a> {
    /// Names the language, and the files with any text.
    pub fn source(&mut self) {
        let (cx, metadata) = (self.cx, &self.module.metadata);
        if cx.options.debug_info == DebugInfo::Stripped {
            return;
        }
        let language = [self.language(), metadata.source_version];
        let mut files: Vec<_> = cx.embedded_files().collect();
        self.debug.texts.extend(files.iter().map(|file| (&*file.name, &*file.text)));
        if cx.options.debug_info == DebugInfo::Full || files.is_empty() {
            self.sources.write(Op::Source, &language);
            files.clear();
        }
        for file in files {
            let name = self.debug_string(&file.name);
            for (index, piece) in pieces(&file.text).iter().enumerate() {
                match index {
                    0 => self.sources.write_text(Op::Source, &[language[0], language[1], name], piece),
                    _ => self.sources.write_text(Op::SourceContinued, &[], piece),
                }
            }
        }
        for &extension in &metadata.source_extensions {
            self.sources.write_text(Op::SourceExtension, &[], &cx.symbols[extension]);
        }
    }

    fn language(&self) -> u32 {
        (match (self.cx.options.is_hlsl(), self.module.metadata.es) {
            (true, _) => spirv::SourceLanguage::HLSL,
            (_, true) => spirv::SourceLanguage::ESSL,
            _ => spirv::SourceLanguage::GLSL,
        }) as u32
    }

    /// Says that the code which follows comes from `span`.
    #[inline]
    pub fn locate(&mut self, span: Span) {
        if self.cx.options.debug_info >= DebugInfo::Lines {
            self.write_location(span);
        }
    }

    fn write_location(&mut self, span: Span) {
        let is_full = self.cx.options.debug_info == DebugInfo::Full;
        let Some(Location { file, line, column }) = self.cx.locate_for_debugger(span) else { return };
        if is_full {
            self.enter_scope(span);
        }
        if self.debug.line.replace((file, line)) == Some((file, line)) {
        } else if is_full {
            let (source, [line, column]) = (self.debug_source(file), self.numbers([line, 0]));
            self.annotate_code(DebugOp::DebugLine, &[source, line, line, column, column]);
        } else {
            let file = self.debug_string(file);
            self.code.write(Op::Line, &[file, line, column]);
        }
    }

    /// The operands that place a declaration: its source, its line and no column.
    fn position(&mut self, span: Span) -> [Id; 3] {
        let at = self.cx.locate_for_debugger(span);
        let (file, line) = at.map_or_else(|| (self.cx.sources.main_file(), 1), |at| (at.file, at.line));
        let [line, column] = self.numbers([line, 0]);
        [self.debug_source(file), line, column]
    }

    fn debug_source(&mut self, file: &'a str) -> Id {
        self.once(Subject::Source(file), |this| {
            let pieces = this.debug.texts.get(file).map_or(Vec::new(), |text| pieces(text));
            let texts = std::iter::once(file).chain(pieces.iter().map(String::as_str));
            let strings: Vec<Id> = texts.map(|text| this.debug_string(text)).collect();
            let (first, rest) = strings.split_at(strings.len().min(2));
            let source = this.describe(DebugOp::DebugSource, first);
            rest.iter().for_each(|&piece| _ = this.describe(DebugOp::DebugSourceContinued, &[piece]));
            source
        })
    }

    fn compilation_unit(&mut self) -> Id {
        /// Of the instruction set, and of the DWARF that it follows.
        const VERSIONS: [u32; 2] = [100, 4];
        self.once(Subject::Unit, |this| {
            let [source, ..] = this.position(Span::NONE);
            let ([version, dwarf], [language]) = (this.numbers(VERSIONS), this.numbers([this.language()]));
            this.describe(DebugOp::DebugCompilationUnit, &[version, dwarf, source, language])
        })
    }

    fn once(&mut self, subject: Subject<'a>, declare: impl FnOnce(&mut Self) -> Id) -> Id {
        self.debug.ids.get(&subject).copied().unwrap_or_else(|| {
            let id = declare(self);
            self.debug.ids.insert(subject, id);
            id
        })
    }

    fn debug_string(&mut self, text: &str) -> Id {
        self.debug.strings.get(text).copied().unwrap_or_else(|| {
            let id = self.fresh_id();
            self.sources.write_text(Op::String, &[id], text);
            self.debug.strings.insert(text.into(), id);
            id
        })
    }

    /// A non-semantic instruction takes no literals, so each number is a constant.
    fn numbers<const N: usize>(&mut self, numbers: [u32; N]) -> [Id; N] {
        numbers.map(|number| {
            self.once(Subject::Number(number), |this| {
                let (ty, id) = (this.ty(Type::U32), this.fresh_id());
                this.declarations.write(Op::Constant, &[ty, id, number]);
                id
            })
        })
    }

    fn bare(&mut self, op: DebugOp) -> Id {
        self.once(Subject::Bare(op), |this| this.describe(op, &[]))
    }

    /// Writes a debug instruction among the declarations.
    fn describe(&mut self, op: DebugOp, operands: &[Id]) -> Id {
        let words = self.debug_words(op, operands);
        self.declarations.write(Op::ExtInst, &words);
        words[1]
    }

    /// Writes one in the current block.
    fn annotate_code(&mut self, op: DebugOp, operands: &[Id]) {
        let words = self.debug_words(op, operands);
        self.code.write(Op::ExtInst, &words);
    }

    fn debug_words(&mut self, op: DebugOp, operands: &[Id]) -> Words {
        let head = [self.ty(Type::VOID), self.fresh_id(), self.instruction_set(INSTRUCTION_SET), op as u32];
        head.iter().chain(operands).copied().collect()
    }
}

/// `text` in pieces that each fit an instruction, with line feeds for its line ends and no zeros to cut it short.
fn pieces(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ");
    let (mut rest, mut pieces) = (text.as_str(), Vec::new());
    while !rest.is_empty() {
        let end = (0..=TEXT_PIECE.min(rest.len())).rfind(|&end| rest.is_char_boundary(end)).unwrap_or(0);
        pieces.push(rest[..end].into());
        rest = &rest[end..];
    }
    pieces
}
