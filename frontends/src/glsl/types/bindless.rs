//! `GL_ARB_bindless_texture`, under which samplers and images are ordinary values. It is only for OpenGL's text.

use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Contents, Op, Scalar, Type, TypeKind};

use crate::glsl::{Checker, features};

impl Checker<'_> {
    /// Whether `ty` holds a sampler or the like, which here can only be a uniform or a parameter.
    pub fn is_bound(&self, ty: Type) -> bool {
        self.b.cx.types.contents(ty).contains(Contents::HANDLE) && !self.dialect.allows(&features::BINDLESS)
    }

    /// A sampler or an image from the two halves of its handle, or those from it.
    pub fn convert_handle(&mut self, value: ExprId, ty: Type) -> Option<ExprId> {
        let is_halves = |ty| [Scalar::I32, Scalar::U32].map(|half| Type::vector(half, 2)).contains(&ty);
        let (from, types) = (self.b.ty(value), &self.b.cx.types);
        let op = match (types.kind(from), types.kind(ty)) {
            (_, TypeKind::SampledImage { .. }) if is_halves(from) => Op::ConvertUToSampledImageNV,
            (_, TypeKind::Image { .. }) if is_halves(from) => Op::ConvertUToImageNV,
            (TypeKind::SampledImage { .. }, _) if is_halves(ty) => Op::ConvertSampledImageToUNV,
            (TypeKind::Image { .. }, _) if is_halves(ty) => Op::ConvertImageToUNV,
            _ => return None,
        };
        self.dialect.allows(&features::BINDLESS).then(|| self.b.op(op, ty, &[value]))
    }
}
