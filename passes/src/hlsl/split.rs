//! Replaces a global with others that hold its parts.

use la_arena::ArenaMap;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, PlaceId, PlaceKind, Steps, Swizzle, VariableId};
use nanoshade_ir::{Context, Sort, Stage, Type, Variable};

use crate::desugar::{copy_out_arguments, expand_compound_assignments};

/// Where the parts of a value are kept.
pub(super) enum Tree {
    /// In a variable, or in one `element` of it. That may have other scalars, or be the block of a buffer.
    Leaf {
        variable: VariableId,
        element: Option<u32>,
    },
    Parts(Vec<Tree>),
}

impl Tree {
    pub fn whole(variable: VariableId) -> Tree {
        Tree::Leaf { variable, element: None }
    }
}

/// The type of `variable` without its array of vertices or primitives, which each of its leaves will have too.
pub(super) fn own_type(cx: &Context, variable: &Variable) -> Type {
    let element = cx.types.as_array(variable.ty).filter(|_| variable.decorations.has(Decoration::Arrayed));
    element.map_or(variable.ty, |(element, _)| element)
}

/// The inverse of [`own_type`]: the type that `variable` would have, were its own one `ty`.
pub(super) fn with_own_type(cx: &mut Context, variable: &Variable, ty: Type) -> Type {
    let array = cx.types.as_array(variable.ty).filter(|_| variable.decorations.has(Decoration::Arrayed));
    array.map_or(ty, |(_, length)| cx.types.array(ty, length))
}

/// What a place of a split variable stands for.
#[derive(Clone, Copy)]
enum Position<'a> {
    /// The array of all vertices.
    Vertices(&'a Tree),
    /// A part, at some vertex.
    At(&'a Tree, Option<ExprId>),
    Components(&'a Tree, Option<ExprId>, Swizzle),
    /// Something that an index picks at run time.
    Unknown,
}

/// Makes all code use the `trees` instead of their variables, which must have left the interface.
pub(super) fn redirect(b: &mut Builder, trees: &ArenaMap<VariableId, Tree>) {
    // Only a mesh shader does more with its variables than to load and store them.
    if b.module.entry_points.iter().any(|entry_point| entry_point.stage == Stage::Mesh) {
        b.rewrite_exprs(copy_out_arguments::expand);
        b.rewrite_exprs(expand_compound_assignments::expand);
    }
    let mut positions = ArenaMap::<PlaceId, Position>::new();
    let mut places: Vec<_> = b
        .module
        .place_ids()
        .filter(|&place| b.module.root_variable(place).is_some_and(|root| trees.contains_idx(root)))
        .collect();
    places.order_by(|&place| b.module.enclosing(place).count());
    for place in places {
        let Some(position) = position(b, place, trees, &positions) else { continue };
        let leaf = match position {
            Position::At(&Tree::Leaf { variable, element }, vertex) => {
                Some(leaf_place(b, variable, element, vertex))
            }
            Position::Vertices(&Tree::Leaf { variable, element: None }) => Some(b.whole(variable)),
            _ => None,
        };
        match leaf.filter(|&leaf| b.module[leaf].ty == b.module[place].ty) {
            Some(leaf) => b.module[place] = b.module[leaf],
            None => positions.insert(place, position).map_or((), drop),
        }
    }
    let is_split = |_: &_, kind: &ExprKind| match *kind {
        ExprKind::Load { place } | ExprKind::Assign { place, .. } | ExprKind::Address { place } => {
            positions.contains_idx(place)
        }
        _ => false,
    };
    b.rewrite_exprs_where(is_split, |b, expr| access(b, expr, &positions));
}

fn position<'a>(
    b: &mut Builder,
    place: PlaceId,
    trees: &'a ArenaMap<VariableId, Tree>,
    positions: &ArenaMap<PlaceId, Position<'a>>,
) -> Option<Position<'a>> {
    let (base, index) = match b.module[place].kind {
        PlaceKind::Variable { variable } if b.module[variable].decorations.has(Decoration::Arrayed) => {
            return trees.get(variable).map(Position::Vertices);
        }
        PlaceKind::Variable { variable } => return Some(Position::At(trees.get(variable)?, None)),
        PlaceKind::Member { base, field } => (base, Some(i64::from(field.index))),
        PlaceKind::Index { base, index } => match *positions.get(base)? {
            Position::Vertices(tree) => return Some(Position::At(tree, Some(index))),
            _ => (base, b.module.as_const(index).and_then(|index| b.cx.constants.integer(index))),
        },
        PlaceKind::Components { base, components } => match *positions.get(base)? {
            Position::At(tree @ Tree::Parts(_), vertex) => {
                return Some(Position::Components(tree, vertex, components));
            }
            _ => (base, None),
        },
        PlaceKind::Elements { base, .. } | PlaceKind::Bits { base, .. } => (base, None),
        _ => return None,
    };
    Some(match (*positions.get(base)?, index) {
        (Position::At(Tree::Parts(parts), vertex), Some(index)) => {
            Position::At(parts.get(index as usize)?, vertex)
        }
        (Position::Unknown, _) => Position::Unknown,
        (whole, _) => {
            let value = read(b, whole, b.module[base].ty)?;
            let copy = b.place(PlaceKind::Copy { value });
            *b.module[place].kind.base_mut()? = copy;
            Position::Unknown
        }
    })
}

fn leaf_place(
    b: &mut Builder,
    variable: VariableId,
    element: Option<u32>,
    vertex: Option<ExprId>,
) -> PlaceId {
    let mut place = b.whole(variable);
    if let Some(index) = vertex.filter(|_| b.module[variable].decorations.has(Decoration::Arrayed)) {
        place = b.place(PlaceKind::Index { base: place, index });
    }
    element.map_or(place, |element| b.part_place(place, element))
}

fn access(b: &mut Builder, expr: Expr, positions: &ArenaMap<PlaceId, Position>) -> Option<ExprId> {
    match expr.kind {
        ExprKind::Load { place } => read(b, *positions.get(place)?, expr.ty),
        ExprKind::Assign { place, value } if !matches!(positions.get(place)?, Position::Unknown) => {
            let mut steps = Steps::new();
            let (position, value) =
                (with_shared_vertex(b, positions[place], &mut steps), b.share(value, &mut steps));
            write(b, position, value, &mut steps);
            Some(b.sequence(steps, value))
        }
        ExprKind::Assign { place, .. } | ExprKind::Address { place } => {
            positions.get(place)?;
            b.cx.error(
                expr.span,
                "this is split into several variables, so the indices that pick a part of it must be constant",
            );
            None
        }
        _ => None,
    }
}

fn with_shared_vertex<'a>(b: &mut Builder, mut position: Position<'a>, steps: &mut Steps) -> Position<'a> {
    if let Position::At(_, Some(vertex)) | Position::Components(_, Some(vertex), _) = &mut position {
        *vertex = b.share(*vertex, steps);
    }
    position
}

/// The position of part `index` of what is at `position`.
fn part<'a>(b: &mut Builder, position: Position<'a>, index: u32) -> Position<'a> {
    match position {
        Position::Vertices(tree) => Position::At(tree, Some(b.number(Type::I32, index.into()))),
        Position::At(Tree::Parts(parts), vertex) => Position::At(&parts[index as usize], vertex),
        Position::Components(Tree::Parts(parts), vertex, components) => {
            Position::At(&parts[usize::from(components[index as usize])], vertex)
        }
        _ => Position::Unknown,
    }
}

fn read(b: &mut Builder, position: Position, ty: Type) -> Option<ExprId> {
    match position {
        Position::Unknown => None,
        Position::At(&Tree::Leaf { variable, element }, vertex) => {
            let place = leaf_place(b, variable, element, vertex);
            if b.module[place].ty != ty && b.cx.types.as_pointer(ty).is_some() {
                return Some(b.address(place));
            }
            let value = b.load(place);
            Some(b.convert(value, ty))
        }
        _ => {
            let (mut steps, count) = (Steps::new(), b.cx.part_count(ty)?);
            let position = with_shared_vertex(b, position, &mut steps);
            let read_part = |index| {
                let (position, ty) = (part(b, position, index), b.cx.types.part(ty, index)?);
                read(b, position, ty)
            };
            let parts: Steps = (0..count).map(read_part).collect::<Option<_>>()?;
            let whole = b.construct(ty, &parts);
            Some(b.sequence(steps, whole))
        }
    }
}

fn write(b: &mut Builder, position: Position, value: ExprId, steps: &mut Steps) {
    if let Position::At(&Tree::Leaf { variable, element }, vertex) = position {
        let place = leaf_place(b, variable, element, vertex);
        let value = b.convert(value, b.module[place].ty);
        return steps.push(b.assign(place, value));
    }
    let value = b.share(value, steps);
    for index in 0..b.cx.part_count(b.ty(value)).unwrap_or(0) {
        let (position, value) = (part(b, position, index), b.part(value, index));
        write(b, position, value, steps);
    }
}
