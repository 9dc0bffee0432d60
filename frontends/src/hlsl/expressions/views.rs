//! Bit-fields and swizzles of matrices, which can be assigned to but are no places.
//!
//! Each is read like any value, and noted as a *view* of a place. An assignment goes to a local, which is then
//! written back.

use nanoshade_ir::typed::{ExprId, ExprKind, PlaceId, Steps, Swizzle};
use nanoshade_ir::{Op, Shape, Symbol, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::hlsl::Checker;
use crate::hlsl::types::structs::Bits;

#[derive(Clone)]
pub enum View {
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
    pub fn matrix_swizzle(&mut self, matrix: ExprId, name: Symbol, sizes: [u8; 2]) -> ExprId {
        let is_inside = |&[row, column]: &[u8; 2]| row < sizes[0] && column < sizes[1];
        match matrix_elements(self.text(name)).filter(|elements| elements.iter().all(is_inside)) {
            Some(elements) if elements.iter().all(|element| element[0] == elements[0][0]) => {
                let row = self.b.part(matrix, elements[0][0].into());
                self.b.swizzle(row, Swizzle::new(elements.iter().map(|element| element[1])))
            }
            Some(elements) => self.view(matrix, View::Elements(elements)),
            None => {
                self.fail(format!("`{}` is not a swizzle of `{}`", self.text(name), self.type_of(matrix)))
            }
        }
    }

    pub fn view(&mut self, whole: ExprId, view: View) -> ExprId {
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
    pub fn is_view(&self, value: ExprId) -> bool {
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

    pub fn through_view(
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
        self.write_view(place, view, local, &mut steps);
        self.b.sequence(steps, result)
    }

    /// Copies `local` to the `view` of `place`, among `steps`.
    fn write_view(&mut self, place: PlaceId, view: View, local: PlaceId, steps: &mut Steps) {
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
    }

    /// Shifts serve for integers of any width, and Vulkan's bit-field instructions do not.
    pub fn extract_bits(&mut self, word: ExprId, Bits { scalar, offset, width }: Bits) -> ExprId {
        let (ty, spare) = (Type::of(scalar), u64::from(scalar.bits()) - u64::from(width));
        let [up, down] = [spare - u64::from(offset), spare].map(|count| self.scalar(scalar, count));
        let top = self.b.op(Op::ShiftLeftLogical, ty, &[word, up]);
        self.b.op(
            if scalar.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical },
            ty,
            &[top, down],
        )
    }

    pub fn insert_bits(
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
}
