//! Constants.

use nanoshade_ir::typed::Swizzle;
use nanoshade_ir::{Const, ConstKind, Scalar, Span, Type};

use super::types::scalar_name;
use super::{Item, Printer, line, words};

/// How many scalars of a constant that is all zeros are spelled out.
const MAX_ZEROS: usize = 1 << 12;

impl Printer<'_> {
    pub fn constant(&self, value: Const, span: Span) -> Item {
        let constants = &self.cx.constants;
        let ty = self.value_type(
            "specialization-constant const",
            constants.ty(value),
            self.declared_precision(&Default::default()),
        );
        let title = match constants.kind(value) {
            ConstKind::Specialization { name, .. } => format!("'{}' ({ty})", &self.cx.symbols[name]),
            // Its operands may be shared, or make a chain of any length, so it shows as its default.
            ConstKind::Operation { op, .. } => {
                format!("{} ({ty})", words::operator(op).map_or(op.name(), |it| it.0))
            }
            _ => "Constant:".into(),
        };
        let mut scalars = Vec::new();
        self.scalars(value, &mut scalars);
        line(span, title, scalars.into_iter().map(|text| line(span, text, Vec::new())).collect())
    }

    fn scalars(&self, value: Const, lines: &mut Vec<String>) {
        let constants = &self.cx.constants;
        match (constants.kind(value), constants.ty(value).scalar()) {
            (ConstKind::Scalar(bits), Some(scalar)) => lines.push(scalar_text(scalar, bits)),
            (ConstKind::Composite(parts), _) => parts.iter().for_each(|&part| self.scalars(part, lines)),
            (ConstKind::Specialization { default, .. } | ConstKind::Operation { default, .. }, _) => {
                self.scalars(default, lines)
            }
            (ConstKind::Literal(number), _) => lines.push(scalar_text(Scalar::I32, number.into())),
            (ConstKind::String(text), _) => lines.push(format!("{:?}", &self.cx.symbols[text])),
            _ => self.zeros(constants.ty(value), lines),
        }
    }

    fn zeros(&self, ty: Type, lines: &mut Vec<String>) {
        lines.extend(ty.scalar().filter(|_| ty.is_scalar()).map(|scalar| scalar_text(scalar, 0)));
        for part in (0..self.cx.part_count(ty).unwrap_or(0)).filter_map(|index| self.cx.types.part(ty, index))
        {
            if lines.len() >= MAX_ZEROS {
                return;
            }
            self.zeros(part, lines);
        }
    }
}

pub fn index_item(index: u32, ty: &str, span: Span) -> Item {
    line(span, "Constant:", vec![line(span, format!("{index} (const {ty})"), Vec::new())])
}

pub fn components_item(components: Swizzle, span: Span) -> Item {
    line(span, "Sequence", components.iter().map(|&index| index_item(index.into(), "int", span)).collect())
}

fn scalar_text(scalar: Scalar, bits: u64) -> String {
    let name = scalar_name(scalar);
    match scalar {
        Scalar::Bool => format!("{} (const {name})", bits != 0),
        _ if scalar.is_signed() => format!("{} (const {name})", scalar.sign_extend(bits)),
        _ if scalar.is_integer() => format!("{bits} (const {name})"),
        _ => match scalar.to_f64(bits) {
            value if value.is_nan() => "1.#IND".into(),
            value if value.is_infinite() => format!("{:+}.#INF", value.signum()),
            value if value == 0.0 || (1e-5..=1e12).contains(&value.abs()) => format!("{value:.6}"),
            value => {
                let text = format!("{value:.13e}");
                let (digits, exponent) = text.split_once('e').unwrap_or_default();
                format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
            }
        },
    }
}
