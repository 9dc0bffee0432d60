//! Type specifiers and structs (4.1).

use nanoshade_ir::hir::{self, ExprKind as Hir, StmtKind};
use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Dim, StorageClass};
use nanoshade_ir::{
    Contents, Image, List, Member, Op, Scalar, ScalarKind, Shape, Span, Struct, Symbol, Type, TypeKind,
};
use rustc_hash::FxHashMap;

use super::generics::Family;
use super::qualifiers::{Qualifiers, Sites};
use super::{Checker, Glsl, features};
use crate::check::{Entity, Language};
use crate::sym;
use crate::table::{Table, include_table};

/// What a type's keyword stands for.
#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Plain(Type),
    Combined(Image),
    Separate(Image),
    Sampler(bool),
    Opaque(Op),
    /// The builtin struct of the same name.
    Struct,
    Generic(Family),
    /// A `uint` in the storage class of its own.
    AtomicCounter,
}

static KEYWORDS: Table<Keyword> = {
    use Keyword::*;
    use Scalar::*;
    const fn vector(scalar: Scalar, size: u8) -> Keyword {
        Plain(Type::vector(scalar, size))
    }
    const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Keyword {
        Plain(Type::numeric(scalar, Shape::Matrix { columns, rows }))
    }
    /// An image with these of its flags set.
    macro_rules! image {
        ($texel:ident $dim:ident $($flag:ident)*) => {
            Image { texel: $texel, dim: Dim::$dim, $($flag: true,)* ..Image::DEFAULT }
        };
    }
    include_table!("glsl_types")
};

impl Checker<'_> {
    /// Every image type that has a keyword, and the op of every opaque type that takes no arguments.
    pub(super) fn handle_types(&mut self) -> (Vec<Type>, Vec<Op>) {
        let (mut images, mut opaques) = (Vec::new(), Vec::new());
        for (.., keyword) in KEYWORDS.iter() {
            match *keyword {
                Keyword::Combined(image) => {
                    images.push(self.b.cx.types.intern(TypeKind::SampledImage { image }))
                }
                Keyword::Separate(image) => images.push(self.b.cx.types.intern(TypeKind::Image { image })),
                Keyword::Opaque(op) => opaques.push(op),
                _ => {}
            }
        }
        (images, opaques)
    }

    /// Whether `name` is the keyword of a type here.
    pub(super) fn is_type_keyword(&self, name: Symbol) -> bool {
        KEYWORDS.get(name).iter().any(|(gate, _)| self.dialect.allows(gate))
    }

    /// Whether `name` is a type here, or would be with some extension and is no function instead, as `texture2D` is.
    fn is_meant_as_type(&self, name: Symbol) -> bool {
        !KEYWORDS.get(name).is_empty()
            && (self.is_type_keyword(name) || Glsl::functions().signatures.get(name).is_empty())
    }

    /// Whether an expression is a type rather than a value or a function.
    pub(super) fn names_type(&self, mut expr: hir::ExprId) -> bool {
        loop {
            match self.hir[expr].kind {
                Hir::Index { base, .. } | Hir::Generic { base, .. } => expr = base,
                Hir::Name { name } => {
                    return self.scopes.get(name).map_or_else(
                        || self.is_meant_as_type(name),
                        |entity| matches!(entity, Entity::Type(_)),
                    );
                }
                Hir::Call { callee, .. } => {
                    return matches!(self.hir[callee].kind, Hir::Name { name: sym::spirv_type });
                }
                kind => return matches!(kind, Hir::Struct { .. }),
            }
        }
    }

    #[inline]
    pub(super) fn resolve_type(&mut self, expr: hir::ExprId) -> Type {
        self.plain_type(expr).unwrap_or_else(|| self.resolve_any_type(expr))
    }

    /// The usual specifier: the keyword of a numeric type, or the name of a struct.
    fn plain_type(&self, expr: hir::ExprId) -> Option<Type> {
        let Hir::Name { name } = self.hir[expr].kind else { return None };
        match (self.scopes.get(name), KEYWORDS.get(name)) {
            (Some(Entity::Type(ty)), _) => Some(ty),
            (None, [(gate, Keyword::Plain(ty)), ..]) if self.dialect.allows(gate) => Some(*ty),
            _ => None,
        }
    }

    fn resolve_any_type(&mut self, mut expr: hir::ExprId) -> Type {
        let (span, mut dimensions) = (self.b.span, Vec::new());
        while let Hir::Index { base, index } = self.hir[expr].kind {
            dimensions.insert(0, index);
            expr = base;
        }
        self.b.span = self.hir[expr].span;
        let element = match self.hir[expr].kind {
            Hir::Name { name } => self.named_type(name),
            Hir::Struct { name, members: Some(members), .. } => self.struct_type(name, members),
            Hir::Generic { base, arguments }
                if let Hir::Name { name } = self.hir[base].kind
                    && let Some(&Keyword::Generic(family)) = self.look_up(&KEYWORDS, name) =>
            {
                self.generic_type(family, arguments).unwrap_or(Type::ERROR)
            }
            Hir::Call { arguments, .. } if self.names_type(expr) => {
                self.spirv_type(arguments).unwrap_or(Type::ERROR)
            }
            Hir::Error => Type::ERROR,
            _ => {
                self.error("expected a type");
                Type::ERROR
            }
        };
        let ty = self.with_dimensions(element, &dimensions);
        self.b.span = span;
        ty
    }

    fn named_type(&mut self, name: Symbol) -> Type {
        let keyword = match self.scopes.get(name) {
            Some(Entity::Type(ty)) => return ty,
            Some(Entity::Error) => return Type::ERROR,
            Some(_) => None,
            None => self.look_up(&KEYWORDS, name),
        };
        let kind = match keyword.copied() {
            Some(Keyword::Plain(ty)) => return ty,
            // SPIR-V 1.6 forbids a sampler on a texel buffer, where it never had an effect.
            Some(Keyword::Combined(image))
                if image.dim != Dim::DimBuffer || self.b.cx.options.spirv < Version::new(1, 6) =>
            {
                TypeKind::SampledImage { image }
            }
            Some(Keyword::Combined(image) | Keyword::Separate(image)) => TypeKind::Image { image },
            Some(Keyword::Sampler(comparison)) => TypeKind::Sampler { comparison },
            Some(Keyword::Opaque(op)) => return self.opaque(op, &[]),
            Some(Keyword::AtomicCounter) => return Type::U32,
            Some(Keyword::Struct) => return self.builtin_struct(name),
            Some(Keyword::Generic(_)) => {
                self.error_about(name, "needs arguments in angle brackets");
                TypeKind::Error
            }
            None => {
                let structs = self
                    .scopes
                    .iter()
                    .filter(|(_, entity)| matches!(entity, Entity::Type(_)))
                    .map(|(name, _)| name);
                self.unknown(
                    name,
                    "is not a type",
                    &structs.chain(self.names_in(&KEYWORDS)).collect::<Vec<_>>(),
                );
                TypeKind::Error
            }
        };
        self.b.cx.types.intern(kind)
    }

    /// Whether a type specifier is `atomic_uint`, or an array of it.
    pub(super) fn is_atomic_counter(&self, expr: hir::ExprId) -> bool {
        match self.hir[expr].kind {
            Hir::Index { base, .. } => self.is_atomic_counter(base),
            kind => {
                matches!(kind, Hir::Name { name: sym::atomic_uint } if self.scopes.get(sym::atomic_uint).is_none())
            }
        }
    }

    /// `element` with these array dimensions, the outermost first.
    #[inline]
    pub(super) fn with_dimensions(&mut self, element: Type, dimensions: &[hir::ExprId]) -> Type {
        if dimensions.is_empty() { element } else { self.array_of(element, dimensions) }
    }

    fn array_of(&mut self, element: Type, dimensions: &[hir::ExprId]) -> Type {
        let span = self.b.span;
        if dimensions.len() > 1 || self.b.cx.types.as_array(element).is_some() {
            self.require(&features::ARRAYS_OF_ARRAYS, "an array of arrays");
        }
        let ty = self.array_type(element, dimensions);
        self.b.span = span;
        ty
    }

    /// A declaration's type specifier, with any image format that its qualifiers give.
    pub(super) fn qualified_type(&mut self, expr: hir::ExprId, qualifiers: &Qualifiers) -> Type {
        let ty = self.resolve_type(expr);
        let Some((format, texel)) = qualifiers.format.filter(|_| ty != Type::ERROR) else { return ty };
        let types = &mut self.b.cx.types;
        match types.kind(types.innermost(ty)) {
            TypeKind::Image { image }
                if image.storage
                    && (image.texel == texel || (image.texel, texel) == (Scalar::F16, Scalar::F32)) =>
            {
                let formatted = types.intern(TypeKind::Image { image: Image { format, ..image } });
                return types.with_innermost(ty, formatted);
            }
            TypeKind::Image { image } if image.storage => {
                self.error("this format does not match the image's type of texel")
            }
            _ => self.error("only an image can have a format"),
        };
        ty
    }

    fn struct_type(&mut self, name: Option<hir::ExprId>, body: hir::StmtId) -> Type {
        let name = match name.map(|name| self.hir[name].kind) {
            Some(Hir::Name { name }) => name,
            _ => Symbol::EMPTY,
        };
        let (span, StmtKind::Block { body }) = (self.b.span, self.hir[body].kind) else { return Type::ERROR };
        let members = self.members(body, Sites::FIELD, None);
        for member in &members {
            if self.b.cx.types.contents(member.ty).contains(Contents::UNSIZED) {
                self.b.cx.error(member.span, "an array in a struct needs a size");
            }
        }
        self.b.span = span;
        let linked = self.linked_struct(name, &members);
        let ty = linked.unwrap_or_else(|| {
            self.b.cx.types.add_struct(Struct { name, members, span, ..Struct::default() })
        });
        let ty = self.within_nesting_limit(ty);
        self.declare_name(name, Entity::Type(ty), span);
        ty
    }

    /// The members of a struct, or of a block with the storage `class`.
    pub(super) fn members(
        &mut self,
        body: List<hir::StmtId>,
        site: Sites,
        class: Option<StorageClass>,
    ) -> Vec<Member> {
        let (hir, mut members) = (self.hir, Vec::with_capacity(body.len()));
        self.check(!body.is_empty(), "a struct or a block needs at least one member");
        for &stmt in &hir[body] {
            self.b.span = hir[stmt].span;
            match hir[stmt].kind {
                StmtKind::Variables { qualifiers, ty, declarators } => {
                    let qualifiers = self.qualifiers(qualifiers, site);
                    self.check(
                        qualifiers.class.is_none() || qualifiers.class == class || site == Sites::HEAP_MEMBER,
                        "a member cannot have storage of its own",
                    );
                    self.check(
                        !matches!(hir[ty].kind, Hir::Struct { .. }),
                        "a struct cannot be defined inside a struct or a block",
                    );
                    let base = self.qualified_type(ty, &qualifiers);
                    members.extend(
                        hir[declarators]
                            .iter()
                            .map(|declarator| self.member_of(declarator, base, &qualifiers)),
                    );
                }
                StmtKind::Interface { name, qualifiers, instance, members: body }
                    if site == Sites::HEAP_MEMBER && !self.is_heap(qualifiers) =>
                {
                    let base = self.interface_block(name, qualifiers, List::EMPTY, body, true);
                    self.check(!instance.is_empty(), "a block in a heap needs an instance name");
                    members.extend(
                        hir[instance].iter().map(|each| self.member_of(each, base, &Qualifiers::default())),
                    );
                }
                StmtKind::Directive { directive } => self.directive(directive),
                StmtKind::Error | StmtKind::Empty => {}
                _ => _ = self.error("expected a member"),
            }
        }
        self.check_distinct_names(&members);
        members
    }

    fn member_of(&mut self, declarator: &hir::Declarator, base: Type, qualifiers: &Qualifiers) -> Member {
        self.b.span = declarator.span;
        let (ty, mut decorations) =
            (self.with_dimensions(base, &self.hir[declarator.dimensions]), qualifiers.decorations.clone());
        self.check(declarator.initializer.is_none(), "a member cannot have an initializer");
        let ty = if self.check(ty != Type::VOID, "a member cannot be `void`") { ty } else { Type::ERROR };
        self.apply_precision(qualifiers.is_relaxed, ty, &mut decorations);

        Member { name: declarator.name, ty, decorations, span: declarator.span }
    }

    /// Reports each member that has the name of an earlier one.
    fn check_distinct_names(&mut self, members: &[Member]) {
        let mut seen = FxHashMap::<Symbol, Span>::with_capacity_and_hasher(members.len(), Default::default());
        for member in members {
            if let Some(earlier) = seen.insert(member.name, member.span) {
                self.redefinition(member.name, member.span, earlier);
            }
        }
    }

    pub(super) fn spell_type(&self, ty: Type) -> String {
        let (types, mut dimensions, mut element) = (&self.b.cx.types, String::new(), ty);
        while let Some((inner, length)) = types.as_array(element) {
            let length = length.and_then(|length| self.b.cx.constants.default_integer(length));
            dimensions += &format!("[{}]", length.map_or(String::new(), |length| length.to_string()));
            element = inner;
        }
        let keyword = match types.kind(element) {
            TypeKind::Struct { id } => return self.text(types[id].name).to_owned() + &dimensions,
            TypeKind::Pointer { pointee, .. } => return self.spell_type(pointee) + &dimensions,
            TypeKind::SampledImage { image } => Keyword::Combined(image),
            TypeKind::Image { image } => Keyword::Separate(Image { format: Image::DEFAULT.format, ..image }),
            TypeKind::Sampler { comparison } => Keyword::Sampler(comparison),
            TypeKind::Parametric { op, scalar, parameters } => {
                let sizes = self
                    .b
                    .cx
                    .constants
                    .parts(parameters)
                    .iter()
                    .filter_map(|&size| self.b.cx.constants.default_integer(size));
                let sizes: String = sizes.map(|size| format!(", {size}")).collect();
                let name = if op == Op::TypeVectorIdEXT { "vector" } else { "coopmat" };
                return format!("{name}<{}{sizes}>{dimensions}", self.spell_type(Type::of(scalar)));
            }
            TypeKind::Opaque { op: Op::TypeTensorARM, .. } => Keyword::Generic(Family::Tensor),
            TypeKind::Opaque { op: Op::TypeTensorLayoutNV, .. } => Keyword::Generic(Family::TensorLayout),
            TypeKind::Opaque { op: Op::TypeTensorViewNV, .. } => Keyword::Generic(Family::TensorView),
            TypeKind::Opaque { op, .. } => Keyword::Opaque(op),
            _ => Keyword::Plain(element),
        };
        let names = KEYWORDS.iter().filter(|(.., row)| **row == keyword);
        let shortest = names
            .map(|(name, gate, _)| (!self.dialect.allows(&gate), self.text(name).len(), name.index()))
            .min();
        shortest.map_or("spirv_type", |(.., name)| self.text(Symbol::from_index(name))).to_owned()
            + &dimensions
    }
}
