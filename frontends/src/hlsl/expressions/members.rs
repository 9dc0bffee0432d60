//! `.` and `[]`.

use nanoshade_ir::spv::Dim;
use nanoshade_ir::typed::{ExprId, PlaceKind, Swizzle};
use nanoshade_ir::{Image, Scalar, Shape, Symbol, Type};

use super::calls::Call;
use super::literals::is_literal;
use crate::check::Language;
use crate::hlsl::scope::HlslEntity;
use crate::hlsl::types::buffers::BufferKind;
use crate::hlsl::types::objects::Object;
use crate::hlsl::types::structs::Field;
use crate::hlsl::{Checker, Entity, Hlsl};
use crate::sym;

/// The rows and the columns that `_m00_m12` names, or `_11_23`, which counts from 1.
fn parse_matrix_swizzle(text: &str) -> Option<[Swizzle; 2]> {
    let element = |word: &str| match *word.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some([row - b'0', column - b'0']),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some([row - b'1', column - b'1']),
        _ => None,
    };
    let (mut elements, mut count) = ([[0; 2]; 4], 0);
    for word in text.strip_prefix('_')?.split('_') {
        *elements.get_mut(count)? = element(word)?;
        count += 1;
    }
    Some([0, 1].map(|axis| Swizzle::new(elements[..count].iter().map(|element| element[axis]))))
}

impl Checker<'_> {
    /// The block of a buffer that is used as if it were a struct, and otherwise `value`.
    pub fn opened(&mut self, value: ExprId) -> ExprId {
        match self.as_buffer(self.b.ty(value)) {
            Some((kind, _)) if kind.is_transparent() => self.block_of(value),
            _ => value,
        }
    }

    /// What `name`, which may be written `Base::name`, means in a struct.
    pub fn class_member(&mut self, ty: Type, name: Symbol) -> Option<Entity> {
        let scope = self.class_scope(ty)?;
        self.check_unambiguous(Some(scope), name);
        let found = self.lang.names.members(scope, name).next();
        found.or_else(|| {
            let text = self.text(name).to_owned();
            let (path, name) = text.rsplit_once("::")?;
            let (scope, name) = (self.within(scope, |c| c.joined_scope(path))?, self.intern(name));
            self.lang.names.members(scope, name).next()
        })
    }

    pub fn member_of(&mut self, base: ExprId, name: Symbol) -> ExprId {
        let ty = self.b.ty(base);
        match ty.shape() {
            Some(Shape::Matrix { columns, rows }) => return self.matrix_swizzle(base, name, [columns, rows]),
            Some(_) => return self.member(base, name, &[b"xyzw", b"rgba"]),
            None if name == sym::Length && self.b.cx.types.as_array(ty).is_some() => {
                return match self.b.cx.types.as_array(ty).and_then(|(_, length)| length) {
                    Some(length) => self.b.constant(length),
                    None => self.fail("this array has no `Length`"),
                };
            }
            None => {}
        }
        if let Some(image) = self.b.cx.types.as_image(ty)
            && ((name == sym::mips && image.has_levels()) || (name == sym::sample && image.multisampled))
        {
            let levels = self.helper_type(Object::Levels(ty), name, &[ty]);
            return self.b.construct(levels, &[base]);
        }
        let base = self.opened(base);
        match self.class_member(self.b.ty(base), name) {
            Some(Entity::Language(HlslEntity::Field(field))) => self.field(Some(base), name, field),
            Some(entity) => {
                let is_idle = self.b.module.as_load(base).is_some() || self.are_constant(&[base]);
                let value = self.named_value(name, Some(entity));
                self.b.sequence((!is_idle).then_some(base).into_iter().collect(), value)
            }
            None => self.member(base, name, &[]),
        }
    }

    /// `sizes` are the matrix's rows and columns in HLSL's sense, as are those here.
    fn matrix_swizzle(&mut self, matrix: ExprId, name: Symbol, sizes: [u8; 2]) -> ExprId {
        let is_inside =
            |axes: &[Swizzle; 2]| (0..2).all(|axis| axes[axis].iter().all(|&at| at < sizes[axis]));
        let Some([rows, columns]) = parse_matrix_swizzle(self.text(name)).filter(is_inside) else {
            return self.fail(format!(
                "`{}` is not a swizzle of `{}`",
                self.text(name),
                self.type_of(matrix)
            ));
        };
        if rows.iter().all(|&row| row == rows[0]) {
            let row = self.b.part(matrix, rows[0].into());
            return self.b.swizzle(row, columns);
        }
        self.b.elements(matrix, rows, columns)
    }

    /// The object of the member function that is being checked.
    pub fn this(&mut self) -> Option<ExprId> {
        let this = self.b.place_of_type(PlaceKind::This, self.b.module[self.function?].receiver?);
        Some(self.b.load(this))
    }

    /// A member of `object`, or else of `this`.
    pub fn field(
        &mut self,
        object: Option<ExprId>,
        name: Symbol,
        Field { owner, index, bits }: Field,
    ) -> ExprId {
        let Some(object) = object.or_else(|| self.this()).and_then(|object| self.base_part(object, owner))
        else {
            return self.fail(format!(
                "`{}` is a member of `{}`, and needs such an object",
                self.text(name),
                self.type_name(owner)
            ));
        };
        let member = self.b.part(object, index);
        bits.map_or(member, |bits| self.bit_field(member, bits))
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId) -> ExprId {
        let base = if is_literal(self.b.ty(base)) { self.settled(base) } else { base };
        let ty = self.b.ty(base);
        if self.b.cx.types.part(ty, u32::MAX).is_some() {
            let element = self.index(base, index);
            return self.as_handle(element);
        } else if let Some(image) = self
            .b
            .cx
            .types
            .as_image(ty)
            .filter(|image| !matches!(image.dim, Dim::DimCube | Dim::DimSubpassData))
        {
            let zero = self.b.number(Type::I32, 0.0);
            return self.texel(base, image, index, zero);
        } else if let Some((BufferKind::Structured | BufferKind::WritableStructured, _)) = self.as_buffer(ty)
        {
            return self.element(base, index);
        }
        match self.lang.objects.get(ty) {
            Some(Object::Heap) => {
                let (ty, index) = (
                    self.helper_type(Object::Descriptor, sym::ResourceDescriptorHeap, &[Type::U32]),
                    self.coerce(index, Type::U32),
                );
                if self.is_error(index) { index } else { self.b.construct(ty, &[index]) }
            }
            Some(Object::Levels(texture)) => {
                let ty = self.helper_type(Object::Level(texture), sym::mips, &[texture, Type::I32]);
                let parts = [self.only_part(base, 0), self.coerce(index, Type::I32)];
                self.b.construct(ty, &parts)
            }
            Some(Object::Level(texture)) if let Some(image) = self.b.cx.types.as_image(texture) => {
                let [texture, level] = [0, 1].map(|index| self.only_part(base, index));
                self.texel(texture, image, index, level)
            }
            _ => self.overloaded("[]", &[base, index]).unwrap_or_else(|| self.index(base, index)),
        }
    }

    /// An element of the array that a structured or byte-address buffer holds.
    pub fn element(&mut self, buffer: ExprId, index: ExprId) -> ExprId {
        let (block, index) = (self.block_of(buffer), Hlsl::integer(self, index));
        if self.is_error(index) {
            return index;
        }
        let array = self.b.part(block, 0);
        let base = self.b.in_memory(array);
        let place = self.b.place(PlaceKind::Index { base, index });
        self.b.load(place)
    }

    /// The texel at `position` of a level, or of a sample. That of a storage image is a place.
    fn texel(&mut self, texture: ExprId, image: Image, position: ExprId, level: ExprId) -> ExprId {
        let size = image.dimensions() + u8::from(image.arrayed);
        let coordinate = self.coerce(position, Type::vector(Scalar::I32, size));
        if self.is_error(coordinate) {
            return coordinate;
        } else if image.storage {
            let place = self.b.place(PlaceKind::Texel { image: texture, coordinate });
            return self.b.load(place);
        }
        let arguments: &[ExprId] = match () {
            _ if image.multisampled => &[coordinate, level],
            _ if image.has_levels() => {
                &[self.b.construct(Type::vector(Scalar::I32, size + 1), &[coordinate, level])]
            }
            _ => &[coordinate],
        };
        self.method(texture, Call { name: sym::Load, explicit: None, arguments })
    }
}
