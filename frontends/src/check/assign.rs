//! Assignments, and what can be assigned to.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, PlaceId, PlaceKind};
use nanoshade_ir::{BinaryOp, Scalar, Symbol, Type, hir};

use super::{Checker, Language, Operation};

impl<L: Language> Checker<'_, L> {
    pub(super) fn assignment(
        &mut self,
        target: hir::ExprId,
        value: hir::ExprId,
        op: Option<BinaryOp>,
    ) -> ExprId {
        let Some(op) = op else {
            let span = self.b.span;
            let target = self.expr(target);
            self.b.span = span;
            return L::modify(self, target, |c, target| {
                let place = c.writable(target);
                let value = L::value_of_type(c, value, c.b.ty(target));
                c.b.span = span;
                match place {
                    Some(place) if !c.is_error(value) => c.b.assign(place, value),
                    _ => c.b.error(),
                }
            });
        };
        self.with_operands([target, value], |c, [target, value]| c.update(target, op, value, false))
    }

    /// `++` or `--`.
    pub(super) fn increment(&mut self, target: ExprId, op: BinaryOp, postfix: bool) -> ExprId {
        let one =
            self.b.number(Type::of(self.b.cx.types.scalar_of(self.b.ty(target)).unwrap_or(Scalar::I32)), 1.0);
        self.update(target, op, one, postfix)
    }

    fn update(&mut self, target: ExprId, op: BinaryOp, value: ExprId, postfix: bool) -> ExprId {
        L::modify(self, target, |c, target| c.update_place(target, op, value, postfix))
    }

    fn update_place(&mut self, target: ExprId, op: BinaryOp, value: ExprId, postfix: bool) -> ExprId {
        let Some(place) = self.writable(target) else { return self.b.error() };
        let ty = self.b.ty(target);
        match L::compound(self, op, ty, value) {
            Some(Operation { op, domain, right: value }) => {
                self.b.expr(ExprKind::Update { op, place, value, domain, postfix }, ty)
            }
            None => self.bad_operands(&format!("{}=", op.spelling()), target, value),
        }
    }

    #[cold]
    pub fn bad_operands(&mut self, operator: &str, left: ExprId, right: ExprId) -> ExprId {
        self.fail(format!("`{operator}` cannot take `{}` and `{}`", self.type_of(left), self.type_of(right)))
    }

    #[cold]
    pub fn bad_operand(&mut self, operator: &str, operand: ExprId) -> ExprId {
        self.fail(format!("`{operator}` cannot take a `{}`", self.type_of(operand)))
    }

    /// The place that `target` reads, if it can be written. Otherwise reports why not.
    pub fn writable(&mut self, target: ExprId) -> Option<PlaceId> {
        if self.is_error(target) {
            return None;
        }
        let Some(place) = self.b.as_place(target) else {
            let what = if self.are_constant(&[target]) { "a constant" } else { "a temporary value" };
            self.error(format!("cannot assign to {what}"));
            return None;
        };
        let obstacle = self.b.module.enclosing(place).find_map(|part| self.why_read_only(part));
        match obstacle {
            Some((Symbol::EMPTY, what)) => self.error(format!("cannot assign to {what}")),
            Some((name, what)) => {
                self.error_about(name, &format!("cannot be assigned to, since it is {what}"))
            }
            None => return Some(place),
        };
        None
    }

    /// Whether `place` can be assigned to.
    pub fn is_writable(&self, place: PlaceId) -> bool {
        self.b.module.enclosing(place).all(|part| self.why_read_only(part).is_none())
    }

    /// The name and the description of `place`, if it makes all that is in it read-only.
    fn why_read_only(&self, place: PlaceId) -> Option<(Symbol, &'static str)> {
        let (cx, module) = (&*self.b.cx, &*self.b.module);
        let (name, decorations) = match module[place].kind {
            PlaceKind::Variable { variable } => (module[variable].name, Some(&module[variable].decorations)),
            PlaceKind::Member { field, .. } => {
                let member = &cx.types[field.owner].members[field.index as usize];
                let what = if member.name == Symbol::EMPTY { "a read-only buffer" } else { "read-only" };
                return member.decorations.has(Decoration::NonWritable).then_some((member.name, what));
            }
            PlaceKind::Components { components: columns @ rows, .. }
            | PlaceKind::Elements { columns, rows, .. } => {
                let are_same = |a: usize, b: usize| (columns[a], rows[a]) == (columns[b], rows[b]);
                let repeats = (1..rows.len()).any(|later| (0..later).any(|earlier| are_same(earlier, later)));
                return repeats.then_some((Symbol::EMPTY, "a swizzle that repeats a component"));
            }
            PlaceKind::Copy { .. } => return Some((Symbol::EMPTY, "a constant or a temporary value")),
            PlaceKind::Pointee { .. } => (Symbol::EMPTY, None),
            _ => return None,
        };
        let what = match module.class_of(cx, place) {
            StorageClass::Input => "a shader input",
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::PushConstant => "a uniform",
            StorageClass::ShaderRecordBufferKHR => "a shader record",
            StorageClass::ResourceHeap | StorageClass::SamplerHeap => "in a descriptor heap",
            _ if decorations?.has(Decoration::NonWritable) => "read-only",
            _ => return None,
        };
        Some((name, what))
    }
}
