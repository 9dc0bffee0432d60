//! The types that nodes get from their children. The builder, the verifier and the text form share these rules.

use smallvec::SmallVec;

use super::{ExprKind, Module, PlaceId, PlaceKind, Swizzle};
use crate::spv::StorageClass;
use crate::{Context, Shape, Type};

impl Module {
    /// The type that an expression of this kind must have, where its fields settle that.
    pub fn expr_type(&self, cx: &Context, kind: ExprKind) -> Option<Type> {
        Some(match kind {
            ExprKind::Error => Type::ERROR,
            ExprKind::Const { value } => cx.constants.ty(value),
            ExprKind::Load { place } | ExprKind::Assign { place, .. } | ExprKind::Update { place, .. } => {
                self[place].ty
            }
            ExprKind::Swizzle { base, components } => swizzled(self[base].ty, components),
            ExprKind::Equal { .. } | ExprKind::And { .. } | ExprKind::Or { .. } => Type::BOOL,
            ExprKind::Conditional { then, .. } => self[then].ty,
            ExprKind::Sequence { steps } => self[steps].last().map_or(Type::VOID, |&last| self[last].ty),
            ExprKind::Let { .. }
            | ExprKind::Declare { .. }
            | ExprKind::Initialize { .. }
            | ExprKind::Function { .. } => Type::VOID,
            ExprKind::Call { function, .. } => self[function].result,
            ExprKind::Address { .. }
            | ExprKind::Op { .. }
            | ExprKind::Temp { .. }
            | ExprKind::CopyOut { .. } => return None,
        })
    }

    /// The type that a place of this kind must have. It is [`Type::ERROR`] if the fields make no sense.
    pub fn place_type(&self, cx: &Context, kind: PlaceKind) -> Option<Type> {
        let ty = match kind {
            PlaceKind::This => return None,
            PlaceKind::Variable { variable } => Some(self[variable].ty),
            PlaceKind::Member { base, field } => {
                let is_owner = cx.types.as_struct(self[base].ty) == Some(field.owner);
                cx.types.part(self[base].ty, field.index).filter(|_| is_owner)
            }
            PlaceKind::Index { base, .. } => cx.types.part(self[base].ty, u32::MAX),
            PlaceKind::Components { base, components } => Some(swizzled(self[base].ty, components)),
            PlaceKind::Elements { base, columns, rows } => self[base].ty.shape().and_then(|shape| {
                let Shape::Matrix { columns: width, rows: height } = shape else { return None };
                let is_inside = columns.iter().all(|&at| at < width) && rows.iter().all(|&at| at < height);
                (is_inside && columns.len() == rows.len())
                    .then(|| self[base].ty.with_shape(Shape::of_size(rows.len() as u8)))
            }),
            PlaceKind::Bits { base, offset, width } => Some(self[base].ty).filter(|ty| {
                let bits =
                    ty.scalar().filter(|it| ty.is_scalar() && it.is_integer()).map_or(0, |it| it.bits());
                width > 0 && u32::from(offset) + u32::from(width) <= bits
            }),
            PlaceKind::Pointee { pointer } => {
                cx.types.as_pointer(self[pointer].ty).map(|(_, pointee)| pointee)
            }
            PlaceKind::Texel { image, .. } => {
                cx.types.as_image(self[image].ty).map(|image| Type::vector(image.texel, image.components))
            }
            PlaceKind::Copy { value } => Some(self[value].ty),
        };
        Some(ty.unwrap_or(Type::ERROR))
    }

    /// Brings the types of places and loads up to date, after an array in a variable has been given its size.
    pub fn refresh_array_types(&mut self, cx: &Context) {
        let is_array = |ty| cx.types.as_array(ty).is_some();
        let arrays: Vec<_> =
            self.places.iter().filter(|(_, place)| is_array(place.ty)).map(|(id, _)| id).collect();
        for place in arrays {
            let outwards: SmallVec<[_; 4]> = self.enclosing(place).collect();
            for part in outwards.into_iter().rev() {
                self[part].ty = self.place_type(cx, self[part].kind).unwrap_or(self[part].ty);
            }
        }
        for expr in self.exprs.values_mut() {
            if let ExprKind::Load { place } = expr.kind {
                expr.ty = self.places[place].ty;
            }
        }
    }

    /// The memory that `place` is in.
    pub fn class_of(&self, cx: &Context, place: PlaceId) -> StorageClass {
        match self.root(place) {
            PlaceKind::Variable { variable } => self[variable].class,
            PlaceKind::Pointee { pointer }
                if let Some((class, _)) = cx.types.as_pointer(self[pointer].ty) =>
            {
                class
            }
            PlaceKind::Texel { .. } => StorageClass::Image,
            _ => StorageClass::Function,
        }
    }
}

fn swizzled(base: Type, components: Swizzle) -> Type {
    match base.shape() {
        Some(shape) if !base.is_matrix() && components.iter().all(|&index| index < shape.count()) => {
            base.with_shape(Shape::of_size(components.len() as u8))
        }
        _ => Type::ERROR,
    }
}
