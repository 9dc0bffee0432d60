//! Keeps a system value in a builtin variable of the type that Vulkan demands.

use nanoshade_ir::spv::{BuiltIn, Decoration};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Scalar, Sort, Type, Variable};

use super::{INTERPOLATION, Mapper, PLACEMENT};
use crate::hlsl::split::{self, Tree};
use crate::hlsl::stages::semantics::{self, Demand};

impl Mapper<'_> {
    pub(super) fn make_builtin(&mut self, id: VariableId, mut builtin: BuiltIn, demand: Demand, index: u32) {
        let decorations = &mut self.b.module[id].decorations;
        if builtin == BuiltIn::BaryCoordKHR && decorations.remove(Decoration::NoPerspective) {
            builtin = BuiltIn::BaryCoordNoPerspKHR;
        }
        decorations.retain(|kind| {
            !PLACEMENT.contains(&kind) && (kind != Decoration::Patch || matches!(demand, Demand::Array(..)))
        });
        decorations.set_number(Decoration::BuiltIn, builtin.0);
        let declared = split::own_type(self.b.cx, &self.b.module[id]);
        let own = self.b.cx.types.innermost(declared).scalar().unwrap_or(Scalar::F32);
        if builtin == BuiltIn::FullyCoveredEXT && own.is_float() && self.b.cx.options.follows_dxc() {
            self.b.cx.error(self.b.span, "`SV_InnerCoverage` must be a `uint`");
        }
        if semantics::is_index(builtin) && matches!(demand, Demand::Declared) && !own.is_integer() {
            self.b.cx.error(self.b.span, format!("`{builtin:?}` must be an `int` or a `uint`"));
        }
        // An integer builtin may have either sign.
        let like_own = |scalar: Scalar| if scalar.is_integer() && own == Scalar::I32 { own } else { scalar };
        let demanded = match demand {
            Demand::Vector(scalar, size) => Type::vector(like_own(scalar), size),
            Demand::Array(scalar, length) => self.b.cx.array_of(Type::of(like_own(scalar)), length),
            Demand::Distances => return self.distances.push((index, id)),
            Demand::Declared => declared,
        };
        if demanded == Type::BOOL {
            self.b.module[id].decorations.retain(|kind| !INTERPOLATION.contains(&kind));
        }
        let variable =
            match self.b.module.globals.iter().copied().find(|&other| self.is_same_builtin(id, other)) {
                Some(other) => other,
                None if demanded == declared => return self.b.module.globals.push(id),
                None => self.retyped(id, demanded),
            };
        self.keep_in_builtin(id, declared, variable, builtin);
    }

    /// Keeps `id`, which is `declared` with a type of its own, in the `variable` for `builtin`.
    fn keep_in_builtin(&mut self, id: VariableId, declared: Type, variable: VariableId, builtin: BuiltIn) {
        let demanded = split::own_type(self.b.cx, &self.b.module[variable]);
        let mut used = 0;
        let tree = match self.b.cx.part_count(demanded) {
            _ if demanded == declared
                || (declared.shape().is_some() && declared.shape() == demanded.shape()) =>
            {
                Some(Tree::whole(variable))
            }
            room => self
                .scalars(declared, variable, room.map(|_| &mut used))
                .filter(|_| self.b.cx.leaf_count(declared) <= Some(room.unwrap_or(1).into())),
        };
        match tree {
            Some(tree) => _ = self.trees.insert(id, tree),
            None => {
                _ = self.b.cx.error(self.b.span, format!("this type does not suit the builtin {builtin:?}"))
            }
        }
    }

    fn is_same_builtin(&self, id: VariableId, other: VariableId) -> bool {
        let [own, other] = [id, other].map(|id| &self.b.module[id]);
        let entry = |variable: &Variable| variable.decorations.number(Decoration::Entry);
        (own.builtin(), own.class) == (other.builtin(), other.class)
            && entry(other).is_none_or(|_| entry(other) == entry(own))
    }

    /// Keeps the scalars of a `ty` in the elements of `variable` from `next` on, or without that in all of it.
    fn scalars(&self, ty: Type, variable: VariableId, mut next: Option<&mut u32>) -> Option<Tree> {
        let Some(count) = self.b.cx.part_count(ty).filter(|&count| count <= 64) else {
            return ty.is_scalar().then(|| Tree::Leaf {
                variable,
                element: next.map(|next| std::mem::replace(next, *next + 1)),
            });
        };
        let part = |index| self.scalars(self.b.cx.types.part(ty, index)?, variable, next.as_deref_mut());
        (0..count).map(part).collect::<Option<_>>().map(Tree::Parts)
    }

    /// Puts the distances of each side in one array, in the order of their semantics.
    pub(super) fn pack_distances(&mut self) {
        let mut waiting = std::mem::take(&mut self.distances);
        waiting.order_by(|&(index, _)| index);
        while let Some(&(_, first)) = waiting.first() {
            let group: Vec<_> =
                waiting.extract_if(.., |&mut (_, id)| self.is_same_builtin(first, id)).collect();
            let types: Vec<_> =
                group.iter().map(|&(_, id)| split::own_type(self.b.cx, &self.b.module[id])).collect();
            let count: u64 = types.iter().filter_map(|&ty| self.b.cx.leaf_count(ty)).sum();
            let array = self.b.cx.array_of(Type::F32, count.clamp(1, 1 << 16) as u32);
            let (variable, mut next) = (self.retyped(first, array), 0);
            for (&(_, id), ty) in group.iter().zip(types) {
                let is_float = self.b.cx.types.innermost(ty).scalar().is_some_and(Scalar::is_float);
                match self.scalars(ty, variable, Some(&mut next)).filter(|_| is_float && count <= 64) {
                    Some(_) if ty == array => _ = self.trees.insert(id, Tree::whole(variable)),
                    Some(tree) => _ = self.trees.insert(id, tree),
                    None => {
                        _ = self
                            .b
                            .cx
                            .error(self.b.module[id].span, "clip and cull distances must be a few `float`s")
                    }
                }
            }
        }
    }
}
