//! Precision qualifiers and their defaults (4.7). `mediump` and `lowp` are both `RelaxedPrecision`.

use nanoshade_ir::spv::{Decoration, Dim};
use nanoshade_ir::{Decorations, Image, Scalar, Stage, Symbol, Type, TypeKind, hir};

use crate::check::Entity;
use crate::glsl::{Checker, GlslEntity};
use crate::{Extension, sym};

#[derive(Default)]
pub struct State {
    has_warned: bool,
}

impl Checker<'_> {
    /// The type whose default precision `ty` takes, if it can have a precision.
    fn precision_class(&mut self, ty: Type) -> Option<Type> {
        let types = &mut self.b.cx.types;
        let ty = types.innermost(ty);
        match types.kind(ty) {
            TypeKind::Numeric { scalar: Scalar::F32, .. } => Some(Type::F32),
            TypeKind::Numeric { scalar: Scalar::I32 | Scalar::U32, .. } => Some(Type::I32),
            TypeKind::Image { image } => Some(
                types.intern(TypeKind::Image { image: Image { format: Image::default().format, ..image } }),
            ),
            TypeKind::SampledImage { .. } | TypeKind::Sampler { .. } => Some(ty),
            _ => None,
        }
    }

    fn declared_default(&self, class: Type) -> Option<bool> {
        self.scopes.get_all(sym::precision).find_map(|entity| match entity {
            Entity::Language(GlslEntity::DefaultPrecision(ty, is_relaxed)) if ty == class => Some(is_relaxed),
            _ => None,
        })
    }

    /// Whether a type is relaxed by default in GLSL ES, if it has a default at all.
    fn predeclared_es_default(&self, class: Type) -> Option<bool> {
        let is_fragment = self.dialect.stage == Some(Stage::Fragment);
        match self.b.cx.types.kind(class) {
            _ if class == Type::I32 => Some(is_fragment),
            _ if class == Type::F32 => (!is_fragment).then_some(false),
            TypeKind::SampledImage { image } => {
                [Dim::Dim2D, Dim::DimCube, Dim::DimExternal, Dim::DimExternalYuv]
                    .map(|dim| Image { dim, ..Image::default() })
                    .contains(&image)
                    .then_some(true)
            }
            _ => None,
        }
    }

    /// Marks a declaration of `ty` as relaxed if its qualifier, or else the default, says so.
    pub fn apply_precision(&mut self, qualifier: Option<bool>, ty: Type, decorations: &mut Decorations) {
        let is_es = self.dialect.is_es();
        if !is_es && qualifier.is_none() && self.scopes.get(sym::precision).is_none() {
            return;
        }
        let Some(class) = self.precision_class(ty) else {
            let is_exempt =
                self.b.cx.types.innermost(ty).scalar().is_some_and(|scalar| scalar != Scalar::Bool);
            if qualifier.is_some() && ty != Type::ERROR && !is_exempt && self.obeys_precision() {
                self.error(format!("`{}` cannot have a precision qualifier", self.type_name(ty)));
            }
            return;
        };
        let predeclared = if is_es { self.predeclared_es_default(class) } else { Some(false) };
        match qualifier.or(self.declared_default(class)).or(predeclared) {
            Some(true) if self.obeys_precision() => decorations.add(Decoration::RelaxedPrecision),
            Some(_) => {}
            None => {
                let name = self.type_name(class);
                self.b
                    .cx
                    .relaxable_error(self.b.span, format!("`{name}` has no default precision"))
                    .help(format!("declare `precision highp {name};`"));
                self.scopes.bind(
                    sym::precision,
                    Entity::Language(GlslEntity::DefaultPrecision(class, true)),
                    self.b.span,
                );
                decorations.add(Decoration::RelaxedPrecision);
            }
        }
    }

    /// Desktop OpenGL accepts precision qualifiers, and gives them no meaning.
    fn obeys_precision(&self) -> bool {
        self.dialect.is_es()
            || self.dialect.is_vulkan()
            || self.dialect.enabled.contains(Extension::NV_desktop_lowp_mediump)
    }

    /// `precision qualifier ty;`
    pub fn default_precision(&mut self, qualifier: Symbol, ty: hir::ExprId) {
        let (is_relaxed, is_counter, ty) =
            (self.precision_word(qualifier), self.is_atomic_counter(ty), self.resolve_type(ty));
        if self.precision_class(ty) == Some(ty) || ty == Type::U32 && is_counter {
            self.scopes.bind(
                sym::precision,
                Entity::Language(GlslEntity::DefaultPrecision(ty, is_relaxed)),
                self.b.span,
            );
        } else if ty != Type::ERROR {
            self.error("only `float`, `int` and the opaque types have a default precision");
        }
    }

    /// Someone who writes a precision qualifier in a desktop fragment shader may expect the defaults of GLSL ES.
    pub fn note_precision_qualifier(&mut self) {
        let is_in_doubt =
            self.dialect.is_vulkan() && !self.dialect.is_es() && self.dialect.stage == Some(Stage::Fragment);
        let has_defaults =
            [Type::I32, Type::F32].into_iter().all(|class| self.declared_default(class).is_some());
        if is_in_doubt && !has_defaults && !std::mem::replace(&mut self.lang.precision.has_warned, true) {
            let message = "all default precisions are highp; use precision statements to quiet warning";
            self.b
                .cx
                .warning("default-precision", self.b.span, message)
                .help("e.g. `precision mediump int; precision highp float;`");
        }
    }
}
