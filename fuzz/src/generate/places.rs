//! Variables and their parts.

use super::types::{Ty, UINT};
use super::{Generator, Variable};

impl Generator<'_> {
    pub(super) fn can_write(&self, variable: &Variable) -> bool {
        variable.is_writable && (variable.is_local || !self.function.is_pure)
    }

    /// Part of some variable, to read.
    pub(super) fn readable(&mut self, wanted: &Ty, depth: usize) -> Option<String> {
        let fitting: Vec<_> =
            (0..self.scope.len()).rev().filter(|&at| self.holds(&self.scope[at].ty, wanted, false)).collect();
        let index = self.choices.try_pick(&fitting)?;
        Some(self.part_of(&self.scope[index].clone(), wanted, false, depth))
    }

    /// Part of some variable that is not `taken`, to write. The variable is then taken.
    pub(super) fn writable(&mut self, wanted: &Ty, taken: &mut Vec<String>) -> Option<String> {
        let fits = |it: &&Variable| {
            self.can_write(it) && !taken.contains(&it.name) && self.holds(&it.ty, wanted, true)
        };
        let variable =
            self.choices.try_pick(&self.scope.iter().rev().filter(fits).cloned().collect::<Vec<_>>())?;
        taken.push(variable.name.clone());
        Some(self.part_of(&variable, wanted, true, 1))
    }

    /// The type of `ty` or of something in it.
    pub(super) fn type_within(&mut self, ty: &Ty, may_be_aggregate: bool) -> Ty {
        match *ty {
            Ty::Vector(scalar, size) => Ty::Vector(scalar, size - self.choices.below(size)),
            _ if may_be_aggregate && self.choices.one_in(4) => ty.clone(),
            _ => {
                let part = self.choices.pick(&self.parts(ty));
                self.type_within(&part, may_be_aggregate)
            }
        }
    }

    fn holds(&self, ty: &Ty, wanted: &Ty, is_written: bool) -> bool {
        match (ty, wanted) {
            _ if ty == wanted => true,
            (&Ty::Vector(scalar, size), &Ty::Vector(other, count)) => {
                scalar == other && size > 1 && (count <= size || !is_written)
            }
            (&Ty::Struct(index), _) => {
                self.structs[index].iter().any(|it| self.holds(it, wanted, is_written))
            }
            _ => self.parts(ty).first().is_some_and(|part| self.holds(part, wanted, is_written)),
        }
    }

    pub(super) fn part_of(
        &mut self,
        variable: &Variable,
        wanted: &Ty,
        is_written: bool,
        depth: usize,
    ) -> String {
        let (mut text, mut ty) = (variable.name.clone(), variable.ty.clone());
        loop {
            match (&ty, wanted) {
                (&Ty::Vector(_, size @ 2..), &Ty::Vector(_, count))
                    if count != size || self.choices.one_in(3) =>
                {
                    return text + &self.components(size, count, is_written, depth);
                }
                _ if ty == *wanted => return text,
                _ => {}
            }
            let parts = self.parts(&ty);
            let fitting: Vec<_> =
                (0..parts.len()).filter(|&at| self.holds(&parts[at], wanted, is_written)).collect();
            let index = self.choices.pick(&fitting);
            text += &match ty {
                Ty::Struct(_) => format!(".m{index}"),
                _ => self.subscript(index, parts.len(), depth),
            };
            ty = parts[index].clone();
        }
    }

    /// `[index]`, or any other below `count`.
    fn subscript(&mut self, index: usize, count: usize, depth: usize) -> String {
        if depth > 0 && self.choices.one_in(3) {
            return format!("[{} % {count}u]", self.expr(&UINT, depth - 1));
        }
        format!("[{index}]")
    }

    /// Picks `count` components of a vector of `size`.
    fn components(&mut self, size: usize, count: usize, are_distinct: bool, depth: usize) -> String {
        if count == 1 && self.choices.one_in(3) {
            return self.subscript(size - 1, size, depth);
        }
        let (mut left, mut text) = (['x', 'y', 'z', 'w'][..size].to_vec(), String::from("."));
        for _ in 0..count {
            let index = self.choices.below(left.len());
            text.push(if are_distinct { left.remove(index) } else { left[index] });
        }
        text
    }
}
