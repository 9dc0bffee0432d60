//! `.` and `[]`.
//!
//! A bit-field and a swizzle of a matrix can be assigned to, but are no places. Each is read like any value, and
//! noted as a *view* of a place; an assignment goes to a local, which is then written back.

use nanoshade_ir::spv::Dim;
use nanoshade_ir::typed::{ExprId, ExprKind, PlaceId, PlaceKind, Steps};
use nanoshade_ir::{Op, Scalar, Shape, Symbol, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::Call;
use super::conversions::is_literal;
use super::objects::{BufferKind, Object};
use super::scope::HlslEntity;
use super::structs::{Bits, Field};
use super::{Checker, Entity, Hlsl};
use crate::check::Language;
use crate::sym;

#[derive(Clone)]
enum View {
    Bits(Bits),
    /// The row and the column of each element of a matrix.
    Elements(SmallVec<[[u8; 2]; 4]>),
}

#[derive(Default)]
pub struct Views {
    places: FxHashMap<ExprId, (PlaceId, View)>,
    /// The values that were cast, and whether to a narrow type. It is empty until one is.
    pub casts: FxHashMap<ExprId, bool>,
}

impl Views {
    pub fn has_narrow_casts(&self) -> bool {
        !self.casts.is_empty()
    }
}

/// `_m00_m12`, or `_11_23`, which counts from 1.
fn matrix_elements(text: &str) -> Option<SmallVec<[[u8; 2]; 4]>> {
    let element = |word: &str| match *word.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some([row - b'0', column - b'0']),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some([row - b'1', column - b'1']),
        _ => None,
    };
    text.strip_prefix('_')?
        .split('_')
        .map(element)
        .collect::<Option<SmallVec<_>>>()
        .filter(|all| all.len() <= 4)
}

impl Checker<'_> {
    /// The block of a buffer that is used as if it were a struct, and otherwise `value`.
    pub(super) fn opened(&mut self, value: ExprId) -> ExprId {
        match self.as_buffer(self.b.ty(value)) {
            Some((kind, _)) if kind.is_transparent() => self.block_of(value),
            _ => value,
        }
    }

    /// What `name`, which may be written `Base::name`, means in a struct.
    pub(super) fn class_member(&mut self, ty: Type, name: Symbol) -> Option<Entity> {
        let scope = self.class_scope(ty)?;
        let found = self.lang.names.members(scope, name).next();
        found.or_else(|| {
            let text = self.text(name).to_owned();
            let (path, name) = text.rsplit_once("::")?;
            let (scope, name) = (self.within(scope, |c| c.scope_named(path))?, self.intern(name));
            self.lang.names.members(scope, name).next()
        })
    }

    pub(super) fn member_of(&mut self, base: ExprId, name: Symbol) -> ExprId {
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
            Some(Entity::Language(HlslEntity::Field(field))) => self.field(base, name, field),
            Some(entity) => self.named_value(name, Some(entity)),
            None => self.member(base, name, &[]),
        }
    }

    /// A member that a member function names without `this`.
    pub(super) fn own_field(&mut self, name: Symbol, field: Field) -> ExprId {
        let this = self.b.place_of_type(PlaceKind::This, self.receiver().unwrap_or(Type::VOID));
        let this = self.b.load(this);
        self.field(this, name, field)
    }

    fn field(&mut self, object: ExprId, name: Symbol, Field { owner, index, bits }: Field) -> ExprId {
        let Some(object) = self.base_part(object, owner) else {
            return self.fail(format!(
                "`{}` is a member of `{}`, and needs such an object",
                self.text(name),
                self.type_name(owner)
            ));
        };
        let member = self.b.part(object, index);
        bits.map_or(member, |bits| self.view(member, View::Bits(bits)))
    }

    fn matrix_swizzle(&mut self, matrix: ExprId, name: Symbol, sizes: [u8; 2]) -> ExprId {
        let is_inside = |&[row, column]: &[u8; 2]| row < sizes[0] && column < sizes[1];
        match matrix_elements(self.text(name)).filter(|elements| elements.iter().all(is_inside)) {
            Some(elements) if elements.iter().all(|element| element[0] == elements[0][0]) => {
                let row = self.b.part(matrix, elements[0][0].into());
                self.b.swizzle(
                    row,
                    nanoshade_ir::typed::Swizzle::new(elements.iter().map(|element| element[1])),
                )
            }
            Some(elements) => self.view(matrix, View::Elements(elements)),
            None => {
                self.fail(format!("`{}` is not a swizzle of `{}`", self.text(name), self.type_of(matrix)))
            }
        }
    }

    fn view(&mut self, whole: ExprId, view: View) -> ExprId {
        let value = self.read_view(whole, &view);
        if let Some(place) = self.b.module.as_load(whole) {
            self.lang.views.places.insert(value, (place, view));
        }
        value
    }

    fn read_view(&mut self, whole: ExprId, view: &View) -> ExprId {
        let elements = match view {
            View::Bits(bits) => return self.extract_bits(whole, *bits),
            View::Elements(elements) => elements,
        };
        let mut steps = Steps::new();
        let matrix = self.b.share(whole, &mut steps);
        let element =
            |indices: &[u8; 2]| indices.iter().fold(matrix, |value, &index| self.b.part(value, index.into()));
        let parts: Steps = elements.iter().map(element).collect();
        let vector = self.b.construct(self.b.ty(whole).with_shape(Shape::of_size(parts.len() as u8)), &parts);
        self.b.sequence(steps, vector)
    }

    /// Whether `value` can be assigned to, but only through [`Checker::through_view`].
    pub(super) fn is_view(&self, value: ExprId) -> bool {
        let is_assignment = matches!(
            self.b.module[value].kind,
            ExprKind::Assign { .. } | ExprKind::Update { postfix: false, .. }
        );
        is_assignment || self.lang.views.places.contains_key(&value)
    }

    /// As in C++, `++a` and `a = b` stand for `a`. Returns what evaluates one, and then a load of its target.
    fn assigned_place(&mut self, assignment: ExprId) -> Option<(Steps, ExprId)> {
        let (mut steps, mut kind) = (Steps::new(), self.b.module[assignment].kind);
        if let ExprKind::Sequence { steps: all } = kind {
            let (&last, earlier) = self.b.module[all].split_last()?;
            let (earlier, (later, target)) = (Steps::from_slice(earlier), self.assigned_place(last)?);
            return Some((earlier.into_iter().chain(later).collect(), target));
        }
        let (ExprKind::Assign { place, .. } | ExprKind::Update { place, postfix: false, .. }) = &mut kind
        else {
            return None;
        };
        *place = self.b.stabilize(*place, &mut steps);
        let target = self.b.load(*place);
        steps.push(self.b.expr(kind, self.b.ty(assignment)));
        Some((steps, target))
    }

    pub(super) fn through_view(
        &mut self,
        target: ExprId,
        change: impl FnOnce(&mut Checker, ExprId) -> ExprId,
    ) -> ExprId {
        if let Some((steps, target)) = self.assigned_place(target) {
            let result = change(self, target);
            return self.b.sequence(steps, result);
        }
        let Some((place, view)) = self.lang.views.places.get(&target).cloned() else {
            return change(self, target);
        };
        let (mut steps, ty) = (Steps::new(), self.b.ty(target));
        let place = self.b.stabilize(place, &mut steps);
        let whole = self.b.load(place);
        if self.writable(whole).is_none() {
            return self.b.error();
        }
        let old = self.read_view(whole, &view);
        let local = self.b.local(Symbol::EMPTY, ty, Some(old), &mut steps);
        let stand_in = self.b.load(local);
        let result = match change(self, stand_in) {
            result if self.b.ty(result) == Type::VOID => {
                steps.push(result);
                self.b.nothing()
            }
            result => self.b.share(result, &mut steps),
        };
        match view {
            View::Bits(bits) => {
                let (word, value) = (self.b.load(place), self.b.load(local));
                let word = self.insert_bits(word, bits, value);
                steps.push(self.b.assign(place, word));
            }
            View::Elements(elements) => {
                for (position, indices) in elements.into_iter().enumerate() {
                    let element =
                        indices.iter().fold(place, |place, &index| self.b.part_place(place, index.into()));
                    let value = self.b.part_place(local, position as u32);
                    let value = self.b.load(value);
                    steps.push(self.b.assign(element, value));
                }
            }
        }
        self.b.sequence(steps, result)
    }

    /// Shifts serve for integers of any width, and Vulkan's bit-field instructions do not.
    pub(super) fn extract_bits(&mut self, word: ExprId, Bits { scalar, offset, width }: Bits) -> ExprId {
        let (ty, spare) = (Type::of(scalar), u64::from(scalar.bits()) - u64::from(width));
        let [up, down] = [spare - u64::from(offset), spare].map(|count| self.scalar(scalar, count));
        let top = self.b.op(Op::ShiftLeftLogical, ty, &[word, up]);
        self.b.op(
            if scalar.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical },
            ty,
            &[top, down],
        )
    }

    pub(super) fn insert_bits(
        &mut self,
        word: ExprId,
        Bits { scalar, offset, width }: Bits,
        value: ExprId,
    ) -> ExprId {
        let (ty, mask) = (Type::of(scalar), u64::MAX >> (64 - width) << offset);
        let [count, own, others] = [offset.into(), mask, !mask].map(|bits| self.scalar(scalar, bits));
        let moved = self.b.op(Op::ShiftLeftLogical, ty, &[value, count]);
        let parts = [[word, others], [moved, own]].map(|operands| self.b.op(Op::BitwiseAnd, ty, &operands));
        self.b.op(Op::BitwiseOr, ty, &parts)
    }

    pub(super) fn subscript(&mut self, base: ExprId, index: ExprId) -> ExprId {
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
    pub(super) fn element(&mut self, buffer: ExprId, index: ExprId) -> ExprId {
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
    fn texel(
        &mut self,
        texture: ExprId,
        image: nanoshade_ir::Image,
        position: ExprId,
        level: ExprId,
    ) -> ExprId {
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
