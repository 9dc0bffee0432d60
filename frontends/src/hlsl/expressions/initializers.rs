//! Initialisers, and the lists in braces that they may be ([Decl.Init.Agg]).

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{List, Type};

use crate::hlsl::Checker;

/// An item of an initialiser list.
enum Item {
    Value(ExprId),
    List(Vec<Item>),
}

impl Item {
    fn values(&self, all: &mut Vec<ExprId>) {
        match self {
            Item::Value(value) => all.push(*value),
            Item::List(items) => items.iter().for_each(|item| item.values(all)),
        }
    }
}

impl Checker<'_> {
    /// Checks the first value of something of type `ty`. The result's type has every array size.
    pub fn initializer(&mut self, value: hir::ExprId, ty: Type) -> ExprId {
        let Hir::Braces { items } = self.hir[value].kind else {
            let (span, value) = (self.b.span, self.expr(value));
            self.b.span = span;
            let element =
                |ty| self.b.cx.types.as_array(ty).map(|(element, length)| (element, length.is_some()));
            let completes = matches!((element(self.b.ty(value)), element(ty)), (Some((a, true)), Some((b, false))) if a == b);
            return if completes { value } else { self.coerce(value, ty) };
        };
        let (list, mut values) = (self.checked_list(items), Vec::new());
        self.b.span = self.hir[value].span;
        list.values(&mut values);
        if ty == Type::ERROR || values.iter().any(|&value| self.is_error(value)) {
            return self.b.error();
        }
        let given = values.iter().map(|&value| self.flat_count(self.b.ty(value))).sum::<Option<u64>>();
        let ty = match (self.b.cx.types.as_array(ty), given) {
            (Some((element, None)), Some(given @ 1..)) if let Some(each @ 1..) = self.flat_count(element) => {
                self.b.cx.array_of(element, given.div_ceil(each) as u32)
            }
            _ => ty,
        };
        if self.follows_glslang() && self.flat_count(ty) > given {
            return self.padded(Some(&list), ty);
        }
        self.build(ty, &values)
    }

    fn checked_list(&mut self, items: List<hir::ExprId>) -> Item {
        let hir = self.hir;
        let item = |&item: &hir::ExprId| match hir[item].kind {
            Hir::Braces { items } => self.checked_list(items),
            _ => Item::Value(self.expr(item)),
        };
        Item::List(hir[items].iter().map(item).collect())
    }

    /// glslang fills with zeros whatever each list leaves out.
    fn padded(&mut self, item: Option<&Item>, ty: Type) -> ExprId {
        match (item, self.b.cx.part_count(ty)) {
            (Some(Item::Value(value)), _) => self.cast(*value, ty.into()),
            (Some(Item::List(items)), Some(count)) if items.len() <= count as usize => {
                let part = |index| {
                    self.padded(
                        items.get(index as usize),
                        self.b.cx.types.part(ty, index).unwrap_or(Type::ERROR),
                    )
                };
                let parts: Vec<_> = (0..count).map(part).collect();
                self.b.construct(ty, &parts)
            }
            (Some(Item::List(items)), _) if items.len() > 1 => {
                self.fail(format!("this list does not fit `{}`", self.type_name(ty)))
            }
            (Some(Item::List(items)), _) => self.padded(items.first(), ty),
            (None, _) => {
                let zero = self.b.number(Type::I32, 0.0);
                self.cast(zero, ty.into())
            }
        }
    }
}
