//! Implicit conversions and their ranks ([Conv], [Overload.ICS]).

use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Contents, Scalar, ScalarKind, Shape, Type};

use super::literals::{is_literal, settled_scalar};
use crate::check::Rank;
use crate::hlsl::Checker;
use crate::hlsl::types::objects::Object;

// What each change adds to a rank. The gaps are such that the arguments of an intrinsic meet in the type that an
// operator would give them.
const SPLAT: u16 = 1;
const PROMOTION: u16 = 32;
const TO_UNSIGNED: u16 = 40;
const NARROWING: u16 = 100;
const TO_FLOAT: u16 = 140;
const FROM_FLOAT: u16 = 600;
const RESHAPING: u16 = 2000;
const TRUNCATION: u16 = 8000;

/// The scalar that two operands meet in ([Expr.Conv]).
pub fn common_scalar(a: Scalar, b: Scalar) -> Scalar {
    let key = |scalar: Scalar| match scalar {
        Scalar::Bool => (false, 0, false),
        Scalar::LiteralInt | Scalar::LiteralFloat => (scalar.is_float(), 1, false),
        _ => (scalar.is_float(), scalar.bits(), !scalar.is_signed()),
    };
    let (lesser, greater) = if key(a) < key(b) { (a, b) } else { (b, a) };
    if is_literal(Type::of(lesser)) { greater } else { settled_scalar(greater) }
}

fn scalar_rank(from: Scalar, to: Scalar) -> u16 {
    use ScalarKind::{Bool, Float, Signed, Unsigned};
    // Among targets that are otherwise as good, 32 bits come first, then more, and a sign before none.
    let preference = [32, 64, 16].iter().position(|&bits| bits == to.bits()).unwrap_or(3) as u16 * 4
        + 2 * u16::from(to.kind() == Unsigned);
    let change = match (from.kind(), to.kind()) {
        _ if from == to => return 0,
        (_, Bool) => FROM_FLOAT + PROMOTION,
        (Float, Signed | Unsigned) => FROM_FLOAT,
        (_, Float) if from == Scalar::LiteralInt => 12,
        _ if is_literal(Type::of(from)) => 0,
        (Bool | Signed | Unsigned, Float) => TO_FLOAT,
        (Bool, _) => PROMOTION,
        _ if to.bits() < from.bits() => NARROWING,
        (Signed, Unsigned) => TO_UNSIGNED,
        (Unsigned, Signed) if to.bits() == from.bits() => NARROWING,
        (Unsigned, Signed) => TO_UNSIGNED,
        _ => PROMOTION,
    };
    change + preference
}

pub fn shape_rank(from: Shape, to: Shape) -> Option<u16> {
    let is_line = |shape| !matches!(shape, Shape::Matrix { columns: 2.., rows: 2.. });
    let lost = u16::from(from.count().saturating_sub(to.count()));
    Some(match (from, to) {
        _ if from == to => 0,
        _ if from.count() == 1 => SPLAT,
        _ if to.count() == 1 => TRUNCATION + RESHAPING,
        (Shape::Matrix { columns, rows }, Shape::Matrix { columns: fewer_columns, rows: fewer_rows }) => {
            (fewer_columns <= columns && fewer_rows <= rows).then_some(TRUNCATION + lost)?
        }
        _ if from.count() == to.count() => RESHAPING,
        _ if lost > 0 && is_line(from) && is_line(to) => TRUNCATION + lost,
        _ => return None,
    })
}

impl Checker<'_> {
    pub fn implicit_conversion(&self, from: Type, to: Type) -> Option<Rank> {
        if let (Some((from, from_shape)), Some((to, to_shape))) = (from.as_numeric(), to.as_numeric()) {
            return Some(Rank(scalar_rank(from, to) + shape_rank(from_shape, to_shape)?));
        }
        let types = &self.b.cx.types;
        let is_possible = match (
            self.lang.objects.get(from),
            self.as_buffer(from),
            types.as_array(from),
            types.as_array(to),
        ) {
            (Some(Object::Descriptor), ..) => {
                types.contents(to).contains(Contents::HANDLE) && self.b.cx.part_count(to).is_none()
            }
            (_, Some((kind, element)), ..) if kind.is_transparent() => {
                self.path_to_base(element, to).is_some()
            }
            // The blocks of a global array of buffers, to their addresses.
            (.., Some((block, length)), Some((element, wanted))) => {
                length.is_some()
                    && length == wanted
                    && types.as_pointer(element).is_some_and(|(_, pointee)| pointee == block)
            }
            _ if from.is_scalar() && self.follows_glslang() => types.as_struct(to).is_some(),
            _ => {
                self.path_to_base(from, to).is_some()
                    || (!self.is_version(2021) && self.are_laid_out_alike(from, to))
            }
        };
        is_possible.then_some(Rank(RESHAPING))
    }

    /// Before HLSL 2021, a struct converts to another that has members of the same types.
    fn are_laid_out_alike(&self, from: Type, to: Type) -> bool {
        let types = &self.b.cx.types;
        let members = |ty| {
            self.class(ty).and(types.as_struct(ty)).map(|id| types[id].members.iter().map(|member| member.ty))
        };
        members(from).zip(members(to)).is_some_and(|(from, to)| from.eq(to))
    }

    pub fn convert_implicitly(&mut self, value: ExprId, to: Type) -> ExprId {
        let from = self.b.ty(value);
        if let (Some(old), Some(new)) = (from.shape(), to.shape()) {
            if new.count() < old.count() {
                let message = format!("`{}` is truncated to `{}`", self.type_name(from), self.type_name(to));
                self.b.cx.warning("conversion", self.b.span, message);
            }
            return self.convert_numbers(value, to);
        } else if from.is_scalar() {
            return self.cast(value, to.into());
        } else if self.lang.objects.get(from) == Some(Object::Descriptor) {
            return self.heap_resource(value, to);
        } else if self.b.cx.types.as_array(from).is_some() {
            return self.map_struct(value, to, Self::as_handle);
        }
        if self.as_buffer(from).is_none() && self.path_to_base(from, to).is_none() {
            return self.map_struct(value, to, |_, part| part);
        }
        let whole = if self.as_buffer(from).is_some() { self.block_of(value) } else { value };
        let part = self.base_part(whole, to).unwrap_or(whole);
        self.struct_from_block(part, to)
    }

    /// The struct `ty`, from a value that is either that or the block of a buffer of it.
    pub fn struct_from_block(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.b.ty(value) == ty { value } else { self.map_struct(value, ty, |_, part| part) }
    }

    /// A `ty` whose parts are what `change` makes of those of `value`.
    fn map_struct(&mut self, value: ExprId, ty: Type, change: fn(&mut Self, ExprId) -> ExprId) -> ExprId {
        let (mut steps, whole) = (Steps::new(), self.b.in_memory(value));
        let (whole, mut parts) = (self.b.stabilize(whole, &mut steps), Vec::new());
        for index in 0..self.b.cx.part_count(ty).unwrap_or(0) {
            let part = self.b.part_place(whole, index);
            let part = self.b.load(part);
            parts.push(change(self, part));
        }
        let result = self.b.construct(ty, &parts);
        self.b.sequence(steps, result)
    }
}
