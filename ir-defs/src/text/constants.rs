//! The text of constants.
//!
//! `true`, `-1`, `1u` and `1.0` are 32-bit scalars, and `#3` is a literal. Other numeric constants are headed by
//! their type, as in `(f16 1.0)` and `(f32x2 0.0 1.0)`. A specialisation constant, and an array or struct, is
//! defined once ahead of the module and then goes by a `'name`, since such constants can share parts.

use super::types::{numeric_name, numeric_type};
use super::{Field, Reader, Result, Writer};
use crate::{Const, ConstKind, Context, Op, Scalar, ScalarKind, Symbol, Type};

const SIGIL: &str = "'";

fn is_defined_ahead(cx: &Context, constant: Const) -> bool {
    let ty = cx.constants.ty(constant);
    match cx.constants.kind(constant) {
        ConstKind::Composite(_) => ty.scalar().is_none() && ty != Type::VOID,
        kind => matches!(kind, ConstKind::Specialization { .. } | ConstKind::Operation { .. }),
    }
}

fn number_text(scalar: Scalar, bits: u64) -> String {
    let value = scalar.to_f64(bits);
    match scalar.kind() {
        ScalarKind::Bool => (bits != 0).to_string(),
        ScalarKind::Signed => scalar.sign_extend(bits).to_string(),
        ScalarKind::Unsigned => bits.to_string(),
        ScalarKind::Float if !value.is_finite() => format!("{bits:#x}"),
        ScalarKind::Float if scalar.bits() == 64 => format!("{value:?}"),
        ScalarKind::Float => format!("{:?}", value as f32),
    }
}

fn number_bits(scalar: Scalar, text: &str) -> Option<u64> {
    match (text.strip_prefix("0x"), scalar.kind()) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (_, ScalarKind::Bool) => text.parse::<bool>().ok().map(u64::from),
        (_, ScalarKind::Signed) => text.parse::<i64>().ok().map(|value| scalar.truncate(value as u64)),
        (_, ScalarKind::Unsigned) => text.parse().ok(),
        _ if scalar.bits() == 64 => text.parse().ok().map(f64::to_bits),
        _ => text.parse::<f32>().ok().map(|value| scalar.encode(value.into())),
    }
}

fn bare_scalar(text: &str) -> Option<(Scalar, u64)> {
    let typed = |scalar, text| Some((scalar, number_bits(scalar, text)?));
    match text.strip_suffix('u') {
        Some(digits) => typed(Scalar::U32, digits),
        None => [Scalar::Bool, Scalar::I32, Scalar::F32].into_iter().find_map(|scalar| typed(scalar, text)),
    }
}

impl Const {
    /// Whether a node with this head is a constant.
    pub(crate) fn starts_with(head: &str) -> bool {
        head.starts_with(['#', '\''])
            || ["null", "undefined", "type", "string", "composite"].contains(&head)
            || bare_scalar(head).is_some()
            || numeric_type(head).is_some()
    }
}

impl Field for Const {
    fn write(&self, w: &mut Writer) {
        if !is_defined_ahead(w.cx, *self) {
            return w.constant_value(*self);
        }
        // Operations may form a chain of any length, so its definitions are found without recursion.
        let mut pending = vec![(*self, false)];
        while let Some((constant, are_parts_defined)) = pending.pop() {
            if w.is_named(SIGIL, constant.index()) {
                continue;
            } else if !are_parts_defined {
                pending.push((constant, true));
                pending.extend(w.cx.constants.parts(constant).iter().rev().map(|&part| (part, false)));
            } else if is_defined_ahead(w.cx, constant) {
                let name = w.constant_name(constant);
                w.definition(|w| {
                    w.list("constant", |w| {
                        w.atom(name);
                        w.constant_value(constant);
                    })
                });
            }
        }
        let name = w.constant_name(*self);
        w.atom(name);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let head = r.peek().ok_or_else(|| r.expected("a constant"))?;
        if head.starts_with(SIGIL) {
            let index = r.defined(head);
            return r.parse("a constant that is defined above", |_| index.map(Const));
        } else if let Some(digits) = head.strip_prefix('#') {
            let number = digits.parse().ok().filter(|&number| number <= Const::MAX_LITERAL);
            return r.parse("a literal", |_| number.map(Const::literal));
        } else if let Some((scalar, bits)) = bare_scalar(head) {
            return r.list(|r, _| Ok(r.cx.constants.scalar(scalar, bits)));
        }
        let ty = r.note(':')?.or(numeric_type(head)).unwrap_or(Type::VOID);
        let not_a_constant = r.expected("a constant");
        r.list(|r, _| {
            let parts;
            let kind = match (head, ty.scalar()) {
                ("null", _) => ConstKind::Null,
                ("undefined", _) => ConstKind::Undefined,
                ("type", _) => ConstKind::Type,
                ("string", _) => ConstKind::String(Symbol::read(r)?),
                ("specialization", _) => ConstKind::Specialization {
                    id: u32::read(r)?,
                    name: Symbol::read(r)?,
                    default: Const::read(r)?,
                },
                ("operation", _) => {
                    let op = Op::read(r)?;
                    parts = Vec::read(r)?;
                    ConstKind::Operation { op, operands: &parts, default: Const::read(r)? }
                }
                (_, Some(scalar)) if ty.is_scalar() => {
                    ConstKind::Scalar(scalar.truncate(r.parse("a number", |text| number_bits(scalar, text))?))
                }
                ("composite", _) | (_, Some(_)) => {
                    parts = Vec::read(r)?;
                    let fits =
                        |(index, &part)| r.cx.types.part(ty, index as u32) == Some(r.cx.constants.ty(part));
                    let is_whole = r.cx.part_count(ty).is_none_or(|count| count as usize == parts.len());
                    if r.cx.types.part(ty, 0).is_some() && !(is_whole && parts.iter().enumerate().all(fits)) {
                        return Err(r.error("the parts of this constant do not fit its type"));
                    }
                    ConstKind::Composite(&parts)
                }
                _ => return Err(not_a_constant),
            };
            Ok(r.cx.constants.intern(ty, kind))
        })
    }
}

impl Writer<'_> {
    fn constant_name(&mut self, constant: Const) -> String {
        let name = match self.cx.constants.kind(constant) {
            ConstKind::Specialization { name, .. } => name,
            _ => Symbol::EMPTY,
        };
        self.name(SIGIL, constant.index(), &self.cx.symbols[name]).0
    }

    fn constant_value(&mut self, constant: Const) {
        let ty = self.cx.constants.ty(constant);
        let typed = |w: &mut Self, head, write_fields: &dyn Fn(&mut Self)| {
            w.list(head, |w| {
                if ty != Type::VOID {
                    w.note(':', |w| ty.write(w));
                }
                write_fields(w);
            })
        };
        match (self.cx.constants.kind(constant), ty.as_numeric()) {
            (ConstKind::Scalar(bits), Some((scalar, _))) => {
                let number = number_text(scalar, bits);
                match [number.clone(), format!("{number}u")]
                    .into_iter()
                    .find(|text| bare_scalar(text) == Some((scalar, bits)))
                {
                    Some(bare) => self.atom(bare),
                    None => self.list(scalar.name(), |w| w.atom(number)),
                }
            }
            (ConstKind::Composite(parts), Some((scalar, shape))) => {
                self.list(numeric_name(scalar, shape), |w| parts.to_vec().write(w))
            }
            (ConstKind::Literal(number), _) => self.atom(format!("#{number}")),
            (ConstKind::Composite(parts), None) => typed(self, "composite", &|w| parts.to_vec().write(w)),
            (ConstKind::Null, _) => typed(self, "null", &|_| {}),
            (ConstKind::Undefined | ConstKind::Scalar(_), _) => typed(self, "undefined", &|_| {}),
            (ConstKind::Type, _) => typed(self, "type", &|_| {}),
            (ConstKind::String(text), _) => typed(self, "string", &|w| text.write(w)),
            (ConstKind::Specialization { id, name, default }, _) => typed(self, "specialization", &|w| {
                id.write(w);
                name.write(w);
                default.write(w);
            }),
            (ConstKind::Operation { op, operands, default }, _) => typed(self, "operation", &|w| {
                op.write(w);
                operands.to_vec().write(w);
                default.write(w);
            }),
        }
    }
}

impl Reader<'_> {
    pub(super) fn constant_definition(&mut self) -> Result<()> {
        self.list(|r, _| {
            let name = r.parse("a `'name`", |name| name.starts_with(SIGIL).then_some(name))?;
            let constant = Const::read(r)?;
            r.define(name, |_| constant.0).map(drop)
        })
    }
}
