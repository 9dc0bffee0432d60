//! Where the parts of a type lie in memory under each [`Packing`], and how many locations a type takes.
//!
//! An array whose length is specialisable counts at its default length, and one without a length as empty.

use rustc_hash::FxHashMap;

use crate::spv::Decoration;
use crate::{Context, Member, Packing, Scalar, Shape, Sort, Span, StructId, Symbol, Type, TypeKind};

/// The size of a four-component vector of 32 bits, which is also that of a DirectX register.
const REGISTER: u32 = 16;

/// Everything besides a type that decides its layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The rules of the enclosing block.
    pub packing: Packing,
    /// Whether matrices are `RowMajor`, in SPIR-V's sense, where no member says otherwise.
    pub row_major: bool,
    /// Whether a vector lies as an array of its scalars does.
    pub is_spread: bool,
}

impl Rules {
    /// The rules at the top of a block.
    pub fn new(packing: Packing) -> Rules {
        Rules { packing, row_major: false, is_spread: false }
    }

    /// The rules inside `member`.
    pub fn within(self, member: &Member) -> Rules {
        let has = |decoration| member.decorations.has(decoration);
        Rules {
            row_major: has(Decoration::RowMajor) || (self.row_major && !has(Decoration::ColMajor)),
            is_spread: self.packing == Packing::DirectXConstant && has(Decoration::Spread),
            ..self
        }
    }

    /// The alignment of an array, matrix or struct whose parts have `alignment`.
    fn aggregate_alignment(self, alignment: u32) -> u32 {
        match self.packing {
            Packing::Std140 | Packing::RelaxedStd140 | Packing::DirectXConstant => alignment.max(REGISTER),
            _ => alignment,
        }
    }

    fn is_tight(self) -> bool {
        matches!(self.packing, Packing::Scalar | Packing::DirectXStructured)
    }

    /// Whether a vector member needs only its scalar's alignment, as long as it does not straddle registers.
    fn is_relaxed(self) -> bool {
        matches!(self.packing, Packing::RelaxedStd140 | Packing::RelaxedStd430 | Packing::DirectXConstant)
    }

    /// Whether what follows an array, matrix or struct may use the padding at its end.
    fn reuses_padding(self) -> bool {
        matches!(self.packing, Packing::Scalar | Packing::DirectXConstant)
    }
}

/// The layout of a type, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// How much room it takes.
    pub size: u32,
    /// What its offset must be a multiple of.
    pub alignment: u32,
    /// For an array, the distance between elements.
    pub array_stride: Option<u32>,
    /// For a matrix or an array of them, the distance between columns, or between rows if it is row-major.
    pub matrix_stride: Option<u32>,
}

/// A member's place in its struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Its distance from the start.
    pub offset: u32,
    /// The layout of its type.
    pub layout: Layout,
}

/// Why a type cannot be laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The member at fault, or [`Span::NONE`] if the type is in no struct.
    pub span: Span,
    /// What is wrong with it.
    pub message: String,
}

fn too_large() -> Error {
    Error { span: Span::NONE, message: "the data does not fit in 4 GiB".into() }
}

fn round_up(offset: u32, alignment: u32) -> Result<u32, Error> {
    offset.checked_next_multiple_of(alignment).ok_or_else(too_large)
}

/// The layout of `ty`. To ask about many types, keep a [`Layouts`].
pub fn of(cx: &Context, ty: Type, rules: Rules) -> Result<Layout, Error> {
    Layouts::default().of(cx, ty, rules)
}

/// The type and the offset of each scalar of a `ty` in a byte-address buffer, in the order that flattening gives them.
/// It must hold only numbers, and not too many.
pub fn in_byte_buffer(cx: &Context, ty: Type) -> Option<Vec<(Scalar, u32)>> {
    let mut scalars = Vec::with_capacity(cx.leaf_count(ty)? as usize);
    let by_rows = cx.options.hlsl.row_major_byte_buffers;
    add_scalars(cx, ty, 0, by_rows, &mut Layouts::default(), &mut scalars).map(|()| scalars)
}

fn add_scalars(
    cx: &Context,
    ty: Type,
    start: u32,
    by_rows: bool,
    layouts: &mut Layouts,
    scalars: &mut Vec<(Scalar, u32)>,
) -> Option<()> {
    let rules = Rules::new(Packing::DirectXStructured);
    match cx.types.kind(ty) {
        TypeKind::Numeric { scalar, shape } => {
            for index in 0..shape.count() {
                let position = match shape {
                    Shape::Matrix { columns, rows } if !by_rows => index % rows * columns + index / rows,
                    _ => index,
                };
                scalars.push((scalar, start + u32::from(position) * scalar.bits() / 8));
            }
        }
        TypeKind::Array { element, .. } => {
            let stride = layouts.of(cx, ty, rules).ok()?.array_stride?;
            for index in 0..cx.part_count(ty)? {
                add_scalars(cx, element, start + index * stride, by_rows, layouts, scalars)?;
            }
        }
        TypeKind::Struct { id } => {
            for (member, placement) in cx.types[id].members.iter().zip(layouts.members(cx, id, rules).ok()?) {
                // HLSL's `row_major` is SPIR-V's `ColMajor`.
                let by_rows = by_rows || member.decorations.has(Decoration::ColMajor);
                add_scalars(cx, member.ty, start + placement.offset, by_rows, layouts, scalars)?;
            }
        }
        _ => return None,
    }
    Some(())
}

/// Computes layouts, and remembers those of structs so that nesting costs no more than it takes to declare.
#[derive(Default)]
pub struct Layouts {
    structs: FxHashMap<(StructId, Rules), Layout>,
}

impl Layouts {
    /// The layout of `ty`. A pointer or a handle takes 64 bits.
    pub fn of(&mut self, cx: &Context, ty: Type, rules: Rules) -> Result<Layout, Error> {
        match cx.types.kind(ty) {
            TypeKind::Numeric { scalar, shape } => match vector_size(shape) {
                Ok(size) if rules.is_spread => array(vector(scalar, 1, rules), size.into(), rules),
                Ok(size) => Ok(vector(scalar, size, rules)),
                Err((columns, rows)) => {
                    // DXC makes a matrix of integers an array of its HLSL rows, whatever its declared order.
                    let is_flipped = rules.row_major && scalar.is_float();
                    let (count, size) = if is_flipped { (rows, columns) } else { (columns, rows) };
                    let vectors = array(vector(scalar, size, rules), count.into(), rules)?;
                    Ok(Layout { array_stride: None, matrix_stride: vectors.array_stride, ..vectors })
                }
            },
            TypeKind::Array { element, length, .. } => {
                let length = length.and_then(|length| cx.constants.default_integer(length)).unwrap_or(0);
                array(self.of(cx, element, rules)?, length.try_into().map_err(|_| too_large())?, rules)
            }
            TypeKind::Struct { id } => {
                if let Some(&known) = self.structs.get(&(id, rules)) {
                    return Ok(known);
                }
                let layout = enclose(&self.members(cx, id, rules)?, rules)?;
                self.structs.insert((id, rules), layout);
                Ok(layout)
            }
            TypeKind::Parametric { scalar, .. } => {
                let length = cx
                    .long_vector_length(ty)
                    .and_then(|length| cx.constants.default_integer(length))
                    .unwrap_or(1);
                let size =
                    u32::try_from(length * i64::from(scalar.bits().div_ceil(8))).map_err(|_| too_large())?;
                Ok(Layout { size, ..vector(scalar, length.clamp(1, 4) as u8, rules) })
            }
            _ => Ok(vector(Scalar::U64, 1, rules)),
        }
    }

    /// Where each member of a struct lies. `Offset` and `Align` decorations are honoured, and checked.
    pub fn members(&mut self, cx: &Context, id: StructId, rules: Rules) -> Result<Vec<Placement>, Error> {
        let members = &cx.types[id].members;
        let mut placements = Vec::with_capacity(members.len());
        let mut end = 0;
        for member in members {
            let placement = self.place(cx, member, end, rules.within(member)).map_err(|error| Error {
                span: if error.span == Span::NONE { member.span } else { error.span },
                ..error
            })?;
            end = placement.offset + placement.layout.size;
            placements.push(placement);
        }
        if !placements.is_sorted_by(|a, b| a.offset + a.layout.size <= b.offset) {
            check_overlap(cx, members, &placements)?;
        }
        Ok(placements)
    }

    /// Places `member` after one that ends at `end`.
    fn place(&mut self, cx: &Context, member: &Member, end: u32, rules: Rules) -> Result<Placement, Error> {
        let layout = self.of(cx, member.ty, rules)?;
        let explicit = member.decorations.number(Decoration::Offset);
        let vector = member.ty.as_numeric().filter(|&(_, shape)| vector_size(shape).is_ok());
        let start = explicit.unwrap_or(end);
        let mut offset = round_up(start, layout.alignment)?;
        if let Some((scalar, _)) =
            vector.filter(|_| rules.is_relaxed() && !rules.is_spread && layout.alignment <= REGISTER)
        {
            offset = round_up(start, scalar.bits().div_ceil(8))?;
            if offset % REGISTER + layout.size > REGISTER {
                offset = round_up(offset, REGISTER)?;
            }
        }
        if explicit.is_some_and(|explicit| explicit != offset) {
            let name = name(cx, member.name);
            let message =
                format!("the offset {start} of `{name}` is misaligned; the next that fits is {offset}");
            return Err(Error { span: member.span, message });
        }
        offset = round_up(offset, member.decorations.number(Decoration::Align).unwrap_or(1).max(1))?;
        offset.checked_add(layout.size).ok_or_else(too_large)?;
        Ok(Placement { offset, layout })
    }
}

fn name(cx: &Context, symbol: Symbol) -> &str {
    &cx.symbols[symbol]
}

/// How many components a shape has if it lies as a scalar or a vector, and otherwise its columns and rows.
fn vector_size(shape: Shape) -> Result<u8, (u8, u8)> {
    match shape {
        Shape::Matrix { columns, rows } if columns > 1 && rows > 1 => Err((columns, rows)),
        _ => Ok(shape.count()),
    }
}

fn vector(scalar: Scalar, size: u8, rules: Rules) -> Layout {
    let (width, size) = (scalar.bits().div_ceil(8), u32::from(size));
    let alignment = match rules.packing {
        _ if rules.is_tight() => width,
        Packing::DirectXConstant => width,
        _ => width * size.next_power_of_two(),
    };
    Layout { size: width * size, alignment, ..Layout::default() }
}

fn array(element: Layout, length: u32, rules: Rules) -> Result<Layout, Error> {
    let alignment = rules.aggregate_alignment(element.alignment);
    let stride = round_up(element.size, alignment)?;
    let padded = stride.checked_mul(length).ok_or_else(too_large)?;
    let size = if rules.reuses_padding() { padded.saturating_sub(stride - element.size) } else { padded };
    // SPIR-V forbids a stride of zero, which an empty struct would have.
    Ok(Layout { size, alignment, array_stride: Some(stride.max(alignment)), ..element })
}

fn enclose(members: &[Placement], rules: Rules) -> Result<Layout, Error> {
    let alignment = members.iter().map(|member| member.layout.alignment).max();
    let alignment = rules.aggregate_alignment(alignment.unwrap_or(1));
    let end = members.iter().map(|member| member.offset + member.layout.size).max().unwrap_or(0);
    let size = if rules.reuses_padding() { end } else { round_up(end, alignment)? };
    Ok(Layout { size, alignment, ..Layout::default() })
}

fn check_overlap(cx: &Context, members: &[Member], placements: &[Placement]) -> Result<(), Error> {
    let mut order: Vec<usize> = (0..members.len()).collect();
    order.order_by(|&index| placements[index].offset);
    let overlap =
        |&&[a, b]: &&[usize; 2]| placements[a].offset + placements[a].layout.size > placements[b].offset;
    let Some(&[a, b]) = order.array_windows().find(overlap) else { return Ok(()) };
    let (earlier, later) = (&members[a.min(b)], &members[a.max(b)]);
    let message = format!("`{}` overlaps `{}`", name(cx, later.name), name(cx, earlier.name));
    Err(Error { span: later.span, message })
}

/// How many locations a stage variable of type `ty` takes, or `u32::MAX` if it is more.
pub fn locations(cx: &Context, ty: Type) -> u32 {
    let of_numbers = |scalar: Scalar, shape| {
        let (columns, rows) = vector_size(shape).map_or_else(|matrix| matrix, |size| (1, size));
        u32::from(columns) * (u32::from(rows) * scalar.bits()).div_ceil(8 * REGISTER)
    };
    count_locations(cx, ty, of_numbers, &mut FxHashMap::default())
}

/// Likewise for an OpenGL uniform, where even a matrix takes one.
pub fn uniform_locations(cx: &Context, ty: Type) -> u32 {
    count_locations(cx, ty, |_, _| 1, &mut FxHashMap::default())
}

fn count_locations(
    cx: &Context,
    ty: Type,
    of_numbers: fn(Scalar, Shape) -> u32,
    structs: &mut FxHashMap<StructId, u32>,
) -> u32 {
    match cx.types.kind(ty) {
        TypeKind::Numeric { scalar, shape } => of_numbers(scalar, shape),
        TypeKind::Array { element, length, .. } => {
            let length = length.and_then(|length| cx.constants.default_integer(length)).unwrap_or(1);
            count_locations(cx, element, of_numbers, structs)
                .saturating_mul(length.try_into().unwrap_or(u32::MAX))
        }
        TypeKind::Struct { id } => structs.get(&id).copied().unwrap_or_else(|| {
            let members =
                cx.types[id].members.iter().map(|member| count_locations(cx, member.ty, of_numbers, structs));
            let count = members.fold(0, u32::saturating_add);
            structs.insert(id, count);
            count
        }),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Decorations, Struct};

    const VEC2: Type = Type::vector(Scalar::F32, 2);
    const VEC3: Type = Type::vector(Scalar::F32, 3);
    const MAT2X3: Type = Type::numeric(Scalar::F32, Shape::Matrix { columns: 2, rows: 3 });

    fn structure(cx: &mut Context, types: &[Type]) -> Type {
        let member =
            |&ty| Member { name: Symbol::EMPTY, ty, decorations: Decorations::default(), span: Span::NONE };
        cx.types.add_struct(Struct { members: types.iter().map(member).collect(), ..Struct::default() })
    }

    #[test]
    fn each_packing_gives_its_own_offsets() {
        let cx = &mut Context::default();
        let (inner, pair) = (structure(cx, &[Type::F32]), cx.array_of(VEC2, 2));
        let ty = structure(cx, &[Type::F32, VEC3, inner, MAT2X3, Type::F32, pair, Type::F32]);
        for (packing, expected) in [
            (Packing::Std140, [0, 16, 32, 48, 80, 96, 128]),
            (Packing::Std430, [0, 16, 28, 32, 64, 72, 88]),
            (Packing::RelaxedStd140, [0, 4, 16, 32, 64, 80, 112]),
            (Packing::RelaxedStd430, [0, 4, 16, 32, 64, 72, 88]),
            (Packing::Scalar, [0, 4, 16, 20, 44, 48, 64]),
            (Packing::DirectXConstant, [0, 4, 16, 32, 60, 64, 88]),
            (Packing::DirectXStructured, [0, 4, 16, 20, 44, 48, 64]),
        ] {
            let members =
                Layouts::default().members(cx, cx.types.as_struct(ty).unwrap(), Rules::new(packing));
            let offsets: Vec<_> = members.unwrap().iter().map(|member| member.offset).collect();
            assert_eq!(offsets, expected, "{packing:?}");
        }
    }

    #[test]
    fn a_doubling_struct_overflows_quickly() {
        let cx = &mut Context::default();
        let ty = (0..100).fold(Type::F32, |inner, _| structure(cx, &[inner, inner]));
        assert_eq!(of(cx, ty, Rules::new(Packing::Std430)), Err(too_large()));
        assert_eq!(locations(cx, ty), u32::MAX);
    }
}
