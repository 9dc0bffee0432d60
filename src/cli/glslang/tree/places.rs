//! Places.

use nanoshade_ir::Span;
use nanoshade_ir::typed::{PlaceId, PlaceKind};

use super::constants::{components_item, index_item};
use super::{Item, Printer, expr, line};

impl Printer<'_> {
    pub fn place(&self, id: PlaceId, span: Span) -> Item {
        let (module, place) = (self.module, |id| Item::Place(id, span));
        let (text, children) = match module[id].kind {
            PlaceKind::Variable { variable } => return self.variable(variable, span),
            PlaceKind::Copy { value } => return expr(value),
            PlaceKind::This => ("'@this'".into(), Vec::new()),
            PlaceKind::Member { base, field } => {
                let is_unnamed = match module[base].kind {
                    PlaceKind::Variable { variable } => {
                        matches!(&self.cx.symbols[module[variable].name], "" | "@this")
                    }
                    kind => matches!(kind, PlaceKind::This),
                };
                let name = &self.cx.symbols[self.cx.types[field.owner].members[field.index as usize].name];
                let index = index_item(field.index, if is_unnamed { "uint" } else { "int" }, span);
                (format!("{name}: direct index for structure"), vec![place(base), index])
            }
            PlaceKind::Pointee { pointer } => return expr(pointer),
            PlaceKind::Index { base, index } => {
                let is_known =
                    module.as_const(index).is_some_and(|index| !self.cx.constants.is_specializable(index));
                (
                    if is_known { "direct index" } else { "indirect index" }.into(),
                    vec![place(base), expr(index)],
                )
            }
            PlaceKind::Components { base, components } => {
                ("vector swizzle".into(), vec![place(base), components_item(components, span)])
            }
            PlaceKind::Elements { base, columns, rows } => (
                "matrix swizzle".into(),
                vec![place(base), components_item(columns, span), components_item(rows, span)],
            ),
            PlaceKind::Bits { base, offset, width } => {
                (format!("{width} bits from {offset}"), vec![place(base)])
            }
            PlaceKind::Texel { image, coordinate } => {
                ("imageLoad".into(), vec![expr(image), expr(coordinate)])
            }
        };
        line(
            span,
            format!("{text} ({})", self.qualified(module[id].ty, &self.place_qualifiers(id))),
            children,
        )
    }
}
