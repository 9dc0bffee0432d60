//! GLSL's declarations.

use nanoshade_ir::hir::{ExprId, ExprKind, StmtId, StmtKind};
use nanoshade_ir::token::{Spacing, TokenKind};
use nanoshade_ir::{List, Symbol};

use super::{Grammar, LESS, Mark, Parsed, Parser, is_keyword};
use crate::sym;

#[derive(Default)]
pub struct Glsl {
    /// Whether `[a, b]` is a list, as in the arguments of `GL_EXT_spirv_intrinsics`.
    has_bracket_lists: bool,
}

/// Whether a word can be a qualifier. Most came with some version or extension, and are names elsewhere.
#[rustfmt::skip]
fn is_qualifier(word: Symbol) -> bool {
    use sym::*;
    matches!(
        word,
        r#const | r#in | out | inout | uniform | attribute | varying | buffer | shared | centroid | sample | patch
            | flat | smooth | noperspective | invariant | precise | highp | mediump | lowp | subroutine
            | coherent | volatile | restrict | readonly | writeonly | nontemporal | devicecoherent
            | queuefamilycoherent | workgroupcoherent | subgroupcoherent | shadercallcoherent | nonprivate
            | nonuniformEXT | __explicitInterpAMD | pervertexNV | pervertexEXT | perprimitiveNV
            | perprimitiveEXT | perviewNV | taskNV | taskPayloadSharedEXT | rayPayloadNV | rayPayloadEXT
            | rayPayloadInNV | rayPayloadInEXT | hitAttributeNV | hitAttributeEXT | callableDataNV
            | callableDataEXT | callableDataInNV | callableDataInEXT | hitObjectAttributeNV
            | hitObjectAttributeEXT | tileImageEXT | spirv_by_reference | spirv_literal
            | resourceheap | samplerheap
    )
}

/// Whether a word is a qualifier when arguments follow it.
#[rustfmt::skip]
fn takes_arguments(word: Symbol) -> bool {
    use sym::*;
    matches!(
        word,
        layout | subroutine | spirv_instruction | spirv_execution_mode | spirv_execution_mode_id | spirv_decorate
            | spirv_decorate_id | spirv_decorate_string | spirv_storage_class | spirv_extension | spirv_capability
    )
}

impl Grammar for Glsl {
    const IS_HLSL: bool = false;

    #[inline]
    fn starts_declaration(p: &Parser<Self>) -> bool {
        let word = p.token.text;
        let after_type = match p.peek(1).kind {
            _ if !p.is(TokenKind::Name) => return false,
            _ if is_keyword(word) => return word == sym::r#struct || is_qualifier(word),
            TokenKind::OpenBrace => return p.opens_unnamed_block(p.at),
            TokenKind::Name => return !p.lacks_semicolon(),
            TokenKind::OpenParen => return takes_arguments(word) || word == sym::spirv_type,
            TokenKind::OpenBracket => p.at + 1,
            LESS => p.after_type_arguments().unwrap_or(p.at + 1),
            _ => return false,
        };
        p.token_at(p.after_dimensions(after_type)).kind == TokenKind::Name
    }

    fn declaration(p: &mut Parser<Self>, mark: Mark) -> Parsed<StmtId> {
        let span = p.token.span;
        if p.token.text == sym::precision && p.peek(1).kind == TokenKind::Name {
            p.bump();
            if !matches!(p.token.text, sym::highp | sym::mediump | sym::lowp) {
                return Err(p.expected("`highp`, `mediump` or `lowp`"));
            }
            let (qualifier, ty) = (p.bump().text, Self::ty(p)?);
            p.semicolon();
            return Ok(p.stmt(StmtKind::Precision { qualifier, ty }, span));
        }
        Self::qualifiers(p)?;
        if p.qualifiers.len() > mark.0 {
            if p.eat(TokenKind::Semicolon) {
                let qualifiers = p.finish_qualifiers(mark);
                return Ok(p.stmt(StmtKind::Qualifiers { qualifiers, names: List::EMPTY }, span));
            }
            match p.peek(1).kind {
                _ if p.is(TokenKind::OpenBrace) => return p.interface(mark),
                TokenKind::OpenBrace if p.is_name() => return p.interface(mark),
                TokenKind::Semicolon | TokenKind::Comma => {
                    let (qualifiers, first) = (p.finish_qualifiers(mark), p.name()?);
                    let names = p.declarators(first)?;
                    return Ok(p.stmt(StmtKind::Qualifiers { qualifiers, names }, span));
                }
                _ => {}
            }
        }
        let ty = Self::ty(p)?;
        p.variables_or_function(mark, ty)
    }

    fn qualifiers(p: &mut Parser<Self>) -> Parsed<()> {
        let start = p.at;
        loop {
            let (word, next) = (p.token.text, p.peek(1).kind);
            let ends_defaults = next == TokenKind::Semicolon && p.at > start;
            if next == TokenKind::OpenParen && word == sym::layout {
                p.layout()?;
            } else if next == TokenKind::OpenParen && takes_arguments(word) {
                p.with_bracket_lists(Parser::applied_qualifier)?;
            } else if is_qualifier(word)
                && (next == TokenKind::Name
                    || ends_defaults
                    || is_keyword(word)
                    || p.opens_unnamed_block(start))
            {
                p.word_qualifier();
            } else if !(p.is(TokenKind::OpenBracket) && p.attributes()?) {
                return Ok(());
            }
        }
    }

    /// Casts come with `GL_NV_explicit_typecast`.
    fn starts_cast(p: &Parser<Self>) -> bool {
        let is_one_name = p.peek(2).kind == TokenKind::CloseParen && p.peek(1).kind == TokenKind::Name;
        let operand = p.peek(3);
        is_one_name
            && operand.spacing != Spacing::Line
            && matches!(operand.kind, TokenKind::Name | TokenKind::Number | TokenKind::OpenParen)
    }

    fn trailing_qualifiers(_: &mut Parser<Self>) -> Parsed<()> {
        Ok(())
    }

    fn ty(p: &mut Parser<Self>) -> Parsed<ExprId> {
        let token = p.token;
        p.deepest = p.depth;
        let ty = if p.eat_word(sym::r#struct) {
            let name = p.is_name().then(|| p.bump()).map(|name| p.name_expr(name));
            let members = Some(p.block(Parser::item)?);
            let span = name.map_or(token.span, |name| p.module[name].span);
            p.expr(ExprKind::Struct { name, bases: List::EMPTY, members }, span)
        } else if p.is_name() {
            p.bump();
            let name = p.name_expr(token);
            match p.token.kind {
                LESS => p.generic(name, Parser::conditional)?,
                TokenKind::OpenParen if token.text == sym::spirv_type => {
                    p.with_bracket_lists(|p| p.call(name))?
                }
                _ => name,
            }
        } else {
            return Err(p.expected("a type"));
        };
        p.array_of(ty)
    }

    #[inline]
    fn starts_operand(word: Symbol) -> bool {
        matches!(word, sym::spirv_type | sym::spirv_id)
    }

    #[inline]
    fn operand(p: &mut Parser<Self>) -> Parsed<Option<ExprId>> {
        if (p.peek(1).kind == LESS && p.after_type_arguments().is_some()) || p.token.text == sym::spirv_type {
            Self::ty(p).map(Some)
        } else if p.grammar.has_bracket_lists && p.is(TokenKind::OpenBracket) {
            p.braces(TokenKind::OpenBracket, TokenKind::CloseBracket).map(Some)
        } else if p.grammar.has_bracket_lists && p.token.text == sym::spirv_id {
            // `spirv_id x` is one more named argument, as `id = 1` is.
            let word = p.bump();
            let (target, value) = (p.name_expr(word), p.nested(Parser::conditional)?);
            Ok(Some(p.expr(ExprKind::Assign { target, value, op: None }, word.span)))
        } else {
            Ok(None)
        }
    }
}

impl Parser<'_, Glsl> {
    /// The index after a type with arguments, if one is next.
    #[inline]
    fn after_type_arguments(&self) -> Option<usize> {
        use sym::*;
        let is_generic = match self.token.text {
            coopmat | fcoopmatNV | icoopmatNV | ucoopmatNV | coopvecNV | tensorARM => true,
            tensorLayoutNV | tensorViewNV => true,
            // This one is a common name for a variable.
            vector => self.peek(3).kind == TokenKind::Comma,
            _ => false,
        };
        if is_generic { self.after_angles(self.at + 1) } else { None }
    }

    /// Whether the next two names are the end of one statement and the keyword that starts another.
    fn lacks_semicolon(&self) -> bool {
        let second = self.peek(1).text;
        is_keyword(second) && !is_qualifier(self.token.text)
    }

    /// Whether a storage qualifier and the `{` of a block without a name are next, as in a descriptor heap. After
    /// another storage qualifier among those from `start`, the word is the block's name.
    fn opens_unnamed_block(&self, start: usize) -> bool {
        let is_storage = |word| matches!(word, sym::buffer | sym::resourceheap | sym::samplerheap);
        let is_other =
            |at| matches!(self.token_at(at).text, sym::uniform | sym::r#in | sym::out | sym::buffer);
        self.peek(1).kind == TokenKind::OpenBrace
            && is_storage(self.token.text)
            && !(start..self.at).any(is_other)
    }

    fn with_bracket_lists<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.grammar.has_bracket_lists, true);
        let result = parse(self);
        self.grammar.has_bracket_lists = outer;
        result
    }

    /// `Name { members } instance;`
    fn interface(&mut self, mark: Mark) -> Parsed<StmtId> {
        // A `{` has no text.
        let (qualifiers, name) = (self.finish_qualifiers(mark), self.token);
        self.eat(TokenKind::Name);
        let members = self.braced(Self::item)?;
        let mut instance = List::EMPTY;
        if self.is_name() && !matches!(self.peek(1).kind, TokenKind::Name | TokenKind::OpenParen) {
            let name = self.bump();
            let declarator = self.declarator(name)?;
            instance = self.module.declarators.add([declarator]);
        }
        self.semicolon();
        Ok(self.stmt(StmtKind::Interface { name: name.text, qualifiers, instance, members }, name.span))
    }
}
