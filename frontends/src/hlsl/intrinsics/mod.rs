//! Intrinsics, and the methods of builtin objects. Most are rows in `tables/hlsl`; these are the rest.

mod buffers;
pub mod globals;
mod irregular;
mod methods;
mod quads;
mod specials;

use nanoshade_ir::typed::{ExprId, PlaceKind, Steps};
use nanoshade_ir::{Scalar, Symbol};

use super::expressions::calls::Call;
use super::{Checker, Hlsl};
use crate::check::{Arguments, Language};

impl Checker<'_> {
    pub fn intrinsic(&mut self, call: Call) -> ExprId {
        let Call { name, arguments, .. } = call;
        if Hlsl::functions().signatures.get(name).is_empty() {
            return self.irregular_intrinsic(call);
        } else if call.explicit.is_some() {
            return self.fail(format!("`{}` is not a template", self.text(name)));
        }
        match *arguments {
            [matrix, ref rest @ ..]
                if self.b.ty(matrix).is_matrix()
                    && matches!(self.text(name).get(..4), Some("Wave" | "Quad")) =>
            {
                self.map_parts(name, matrix, rest)
            }
            [target, ..] if self.text(name).starts_with("Interlocked") && self.writable(target).is_none() => {
                self.b.error()
            }
            [target, ..] if self.text(name).starts_with("Interlocked") && self.is_part_of_texel(target) => {
                self.fail("an atomic operation needs a whole texel of one component")
            }
            [condition, then, otherwise] if self.text(name) == "select" => self
                .with_twin([then, otherwise], |c, [then, otherwise]| {
                    c.call_builtin(Hlsl::functions(), name, &[condition, then, otherwise])
                }),
            _ => self.call_builtin(Hlsl::functions(), name, arguments),
        }
    }

    fn is_part_of_texel(&self, value: ExprId) -> bool {
        let module = &*self.b.module;
        let is_texel = |kind| matches!(kind, PlaceKind::Texel { .. });
        module
            .as_load(value)
            .is_some_and(|place| is_texel(module.root(place)) && !is_texel(module[place].kind))
    }

    /// Applies an intrinsic to each row or component of `whole`, and puts the results together likewise.
    pub fn map_parts(&mut self, name: Symbol, whole: ExprId, rest: &[ExprId]) -> ExprId {
        let (ty, mut steps) = (self.b.ty(whole), Steps::new());
        let whole = self.b.share(whole, &mut steps);
        let mut arguments: Arguments =
            [whole].iter().chain(rest).map(|&each| self.b.share(each, &mut steps)).collect();
        let mut parts = Arguments::new();
        for index in 0..self.b.cx.part_count(ty).unwrap_or(0) {
            arguments[0] = self.b.part(whole, index);
            let part = self.call_builtin(Hlsl::functions(), name, &arguments);
            let Some(scalar) = self.b.ty(part).scalar() else { return part };
            parts.push(self.b.convert(part, self.b.ty(arguments[0]).with_scalar(scalar)));
        }
        let result =
            self.b.construct(ty.with_scalar(self.b.ty(parts[0]).scalar().unwrap_or(Scalar::Bool)), &parts);
        self.b.sequence(steps, result)
    }
}
