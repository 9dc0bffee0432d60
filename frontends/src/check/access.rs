//! Members, swizzles and indices. Each gives a load if its base is one, so that it can be assigned to.

use nanoshade_ir::typed::{ExprId, ExprKind, PlaceKind, Swizzle};
use nanoshade_ir::{Const, Op, Scalar, Shape, Symbol, Type};

use super::{Checker, Language};

impl<L: Language> Checker<'_, L> {
    /// A member of a struct, or a swizzle in one of the `alphabets` of component names.
    pub fn member(&mut self, base: ExprId, name: Symbol, alphabets: &[&[u8; 4]]) -> ExprId {
        let ty = self.b.ty(base);
        if let Some(shape @ (Shape::Scalar | Shape::Vector { .. })) = ty.shape() {
            return match parse_swizzle(self.b.cx.symbols.bytes(name), alphabets) {
                Some(components) if components.iter().all(|&index| index < shape.count()) => {
                    self.b.swizzle(base, components)
                }
                Some(_) => self.fail(format!(
                    "`{}` names a component that `{}` lacks",
                    self.text(name),
                    self.type_name(ty)
                )),
                None => {
                    let sets: Vec<_> =
                        alphabets.iter().map(|set| format!("`{}`", set.escape_ascii())).collect();
                    let help = format!("a swizzle is up to four letters from one of {}", sets.join(", "));
                    self.error_about(name, "is not a swizzle").help(help);
                    self.b.error()
                }
            };
        }
        let members = self.b.cx.types.as_struct(ty).map_or(&[][..], |id| &self.b.cx.types[id].members);
        if let Some(index) = members.iter().rposition(|member| member.name == name) {
            return self.b.part(base, index as u32);
        }
        let known: Vec<_> = members.iter().map(|member| member.name).collect();
        self.unknown(name, &format!("is not a member of `{}`", self.type_name(ty)), &known);
        self.b.error()
    }

    /// An element of an array, a column of a matrix or a component of a vector.
    pub fn index(&mut self, base: ExprId, index: ExprId) -> ExprId {
        let ty = self.b.ty(base);
        let Some(element) = self.b.cx.types.part(ty, u32::MAX) else {
            return self.fail(format!("`{}` cannot be indexed", self.type_name(ty)));
        };
        let index = L::integer(self, index);
        if self.is_error(index) {
            return index;
        }
        if let Some(known) =
            self.b.module.as_const(index).and_then(|index| self.b.cx.constants.integer(index))
        {
            if known < 0 || self.b.cx.part_count(ty).is_some_and(|count| known >= count.into()) {
                return self.fail(format!("index {known} is out of range for `{}`", self.type_name(ty)));
            }
            if let Ok(known @ ..=Const::MAX_LITERAL) = u32::try_from(known) {
                return self.b.part(base, known);
            }
        }
        match self.b.module[base].kind {
            ExprKind::Swizzle { base, components } if !self.b.ty(base).is_scalar() => {
                let index = self.unswizzled_index(components, index);
                self.index(base, index)
            }
            ExprKind::Load { .. } => self.indexed_place(base, index),
            _ if element.is_scalar() && ty.shape().is_some() => {
                self.b.op(Op::VectorExtractDynamic, element, &[base, index])
            }
            _ => self.indexed_place(base, index),
        }
    }

    fn indexed_place(&mut self, base: ExprId, index: ExprId) -> ExprId {
        let base = self.b.in_memory(base);
        let place = self.b.place(PlaceKind::Index { base, index });
        self.b.load(place)
    }

    /// The index into a vector that `index` into a swizzle of it means.
    fn unswizzled_index(&mut self, components: Swizzle, index: ExprId) -> ExprId {
        let constants = &mut self.b.cx.constants;
        let indices: Vec<_> = components.iter().map(|&component| constants.u32(component.into())).collect();
        let table = constants.composite(Type::vector(Scalar::U32, indices.len() as u8), &indices);
        let table = self.b.constant(table);
        self.b.op(Op::VectorExtractDynamic, Type::U32, &[table, index])
    }
}

fn parse_swizzle(letters: &[u8], alphabets: &[&[u8; 4]]) -> Option<Swizzle> {
    alphabets.iter().filter(|_| letters.len() <= 4).find_map(|alphabet| {
        let mut components = [0; 4];
        for (component, letter) in components.iter_mut().zip(letters) {
            *component = alphabet.iter().position(|each| each == letter)? as u8;
        }
        Some(Swizzle::new(components.into_iter().take(letters.len())))
    })
}
