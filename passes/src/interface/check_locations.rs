//! Refuses stage variables that claim the same components of a location (GLSL 4.60, 4.4.1).
//!
//! ```text
//! layout(location = 0) in mat2 a;
//! layout(location = 1) in vec4 b;   =>   error: overlapping use of location 1
//! ```

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Decorations, Pass, Run, Scalar, Shape, Span, Stage, Type, Variable, layout};
use smallvec::SmallVec;

use super::stage_io::{self, Side};

/// The pass.
pub const PASS: Pass =
    Pass::new("check-locations", "Refuses stage variables whose locations overlap.", Run::Typed(run));

const ALL_COMPONENTS: u32 = 0b1111;

/// The same components of a run of locations.
#[derive(Clone, Copy)]
struct Claim {
    /// Its place among the declarations.
    order: usize,
    /// The input of dual-source blending, which has locations of its own.
    index: u32,
    start: u32,
    end: u32,
    components: u32,
    scalar: Option<Scalar>,
    span: Span,
}

type Claims = SmallVec<[Claim; 16]>;

fn run(cx: &mut Context, module: &mut Module) {
    for side in stage_io::sides(cx, module) {
        let is_attribute = (side.stage, side.class) == (Stage::Vertex, StorageClass::Input);
        if is_attribute && cx.options.api == Api::Opengl && !module.metadata.es {
            continue;
        }
        let mut claims = Claims::new();
        side.variables.iter().for_each(|&id| claim_variable(cx, &side, &module[id], &mut claims));
        report_overlaps(cx, claims);
    }
}

fn claim_variable(cx: &Context, side: &Side, variable: &Variable, claims: &mut Claims) {
    let ty = side.located_type(cx, variable);
    let mut next = variable.decorations.number(Decoration::Location);
    let mut claim = |ty: Type, decorations: &Decorations, span| {
        let Some(start) = decorations.number(Decoration::Location).or(next) else { return };
        let end = start.saturating_add(layout::locations(cx, ty));
        next = Some(end);
        let innermost = cx.types.innermost(ty);
        let (index, scalar) = (decorations.number(Decoration::Index).unwrap_or(0), innermost.scalar());
        let components = match innermost.as_numeric() {
            Some((scalar, shape @ (Shape::Scalar | Shape::Vector { .. }))) => {
                let count = u32::from(shape.count()) * scalar.bits().div_ceil(32);
                ((1u32 << count) - 1).unbounded_shl(decorations.number(Decoration::Component).unwrap_or(0))
            }
            _ => ALL_COMPONENTS,
        };
        let mut claim = Claim { order: claims.len(), index, start, end, components, scalar, span };
        // A long vector of doubles spills into its second location.
        if components > ALL_COMPONENTS && innermost == ty {
            claim.end = start.saturating_add(1);
            claims.push(Claim { start: claim.end, end, components: components >> 4, ..claim });
        }
        claims.push(claim);
    };
    match cx
        .types
        .as_struct(ty)
        .map(|id| &cx.types[id])
        .filter(|each| each.decorations.has(Decoration::Block))
    {
        Some(block) => {
            block.members.iter().for_each(|member| claim(member.ty, &member.decorations, member.span))
        }
        None => claim(ty, &variable.decorations, variable.span),
    }
}

fn report_overlaps(cx: &mut Context, mut claims: Claims) {
    claims.sort_unstable_by_key(|claim| (claim.index, claim.start, claim.order));
    // The claims on the location in hand, which are four at most since none of them clash.
    let mut open = Claims::new();
    for claim in claims {
        open.retain(|other| other.index == claim.index && other.end > claim.start);
        let kind = |claim: &Claim| claim.scalar.map(|scalar| (scalar.is_float(), scalar.bits()));
        match open
            .iter()
            .find(|other| other.components & claim.components != 0 || kind(other) != kind(&claim))
        {
            Some(other) => {
                let [earlier, later] =
                    if other.order < claim.order { [other, &claim] } else { [&claim, other] };
                cx.error(later.span, format!("overlapping use of location {}", claim.start))
                    .label(earlier.span, "it is also used here");
            }
            None => open.push(claim),
        }
    }
}
