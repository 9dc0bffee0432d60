//! Spells out the parts of a variable that one use of it may reach, down to arrays of basic types (OpenGL 4.6, 7.3.1.1).

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::{Context, Type};

use super::{Query, Row, gl_types};

/// How many parts the listing of one stage may spell out. Nested arrays and structs multiply them.
pub const MOST_PARTS: u32 = 1 << 22;

#[derive(Clone, Copy)]
pub enum Step {
    Member(u32),
    /// By an index, if that is constant.
    Element(Option<u32>),
}

/// A variable, or something in one.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub ty: Type,
    pub rules: Rules,
    /// Where it starts in its block.
    pub offset: Option<u32>,
    /// The stride of the outermost array that it is in.
    pub top_level_stride: Option<u32>,
}

pub struct Walker<'a> {
    pub cx: &'a Context,
    pub query: Query,
    pub is_buffer: bool,
    pub layouts: &'a mut Layouts,
    /// How many more parts may be visited.
    pub budget: &'a mut u32,
    pub found: &'a mut dyn FnMut(Row),
}

/// The default length of an array, or 0 if it has none.
pub fn length(cx: &Context, ty: Type) -> u32 {
    let length = cx.types.as_array(ty).and_then(|(_, length)| cx.constants.default_integer(length?));
    length.unwrap_or(0) as u32
}

/// How many members a type counts as in its block. Counting stops soon after [`MOST_PARTS`].
pub fn count(cx: &Context, ty: Type) -> u64 {
    match (cx.types.innermost_struct(ty), cx.types.as_array(ty)) {
        (None, _) => 1,
        (_, Some((element, _))) => count(cx, element).saturating_mul(length(cx, ty).max(1).into()),
        (Some(id), _) => cx.types[id].members.iter().fold(0, |sum, member| {
            if sum > MOST_PARTS.into() { sum } else { sum.saturating_add(count(cx, member.ty)) }
        }),
    }
}

impl Walker<'_> {
    /// Finds what `steps` lead to from `part`, and all that is inside that.
    pub fn follow(&mut self, part: Part, steps: &[Step]) {
        let Some(left) = self.budget.checked_sub(1) else { return };
        *self.budget = left;
        let (types, step, rest) =
            (&self.cx.types, steps.first().copied(), steps.get(1..).unwrap_or_default());
        if let Some(id) = types.as_struct(part.ty) {
            let placements = self.layouts.members(self.cx, id, part.rules).unwrap_or_default();
            for (index, (member, placement)) in (0..).zip(types[id].members.iter().zip(placements)) {
                if step.is_none_or(|step| matches!(step, Step::Member(taken) if taken == index)) {
                    let dot = if part.name.is_empty() { "" } else { "." };
                    let name = format!("{}{dot}{}", part.name, &self.cx.symbols[member.name]);
                    let offset = part.offset.map(|start| start.saturating_add(placement.offset));
                    self.follow(
                        Part { name, ty: member.ty, rules: part.rules.within(member), offset, ..part },
                        rest,
                    );
                }
            }
            return;
        }
        let Some((element, _)) = types.as_array(part.ty) else { return self.leaf(part, 1, None) };
        let stride =
            self.layouts.of(self.cx, part.ty, part.rules).ok().and_then(|layout| layout.array_stride);
        let is_top_of_block = part.offset.is_some() && part.top_level_stride.is_none();
        let part = Part { top_level_stride: part.top_level_stride.or(stride), ..part };
        let (length, index) =
            (length(self.cx, part.ty), if let Some(Step::Element(index)) = step { index } else { None });
        if types.as_array(element).is_none() && types.as_struct(element).is_none() {
            return self.leaf(part, index.map_or(length, |index| index.saturating_add(1)), stride);
        }
        let elements = match index {
            // Unless it is told to be strict, glslang leaves out the first index that is used in a block.
            _ if is_top_of_block && step.is_some() && !self.query.strict_array_suffix => {
                return self.follow(Part { ty: element, ..part }, rest);
            }
            _ if is_top_of_block && self.is_buffer && self.query.strict_array_suffix => 0..=0,
            Some(index) => index..=index,
            None => 0..=length.saturating_sub(1),
        };
        for index in elements.take(*self.budget as usize) {
            let offset =
                part.offset.map(|start| start.saturating_add(index.saturating_mul(stride.unwrap_or(0))));
            self.follow(Part { name: format!("{}[{index}]", part.name), ty: element, offset, ..part }, rest);
        }
    }

    fn leaf(
        &mut self,
        Part { mut name, ty, offset, top_level_stride, .. }: Part,
        size: u32,
        array_stride: Option<u32>,
    ) {
        if array_stride.is_some() && self.query.basic_array_suffix {
            name += "[0]";
        }
        let ty = gl_types::number(self.cx, ty);
        (self.found)(Row { name, offset, ty, size, array_stride, top_level_stride, ..Row::default() });
    }
}
