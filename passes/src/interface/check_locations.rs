//! Refuses stage variables that claim the same components of a location (GLSL 4.60, 4.4.1).
//!
//! ```text
//! layout(location = 0) in mat2 a;
//! layout(location = 1) in vec4 b;   =>   error: overlapping use of location 1
//! ```

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Pass, Run, Scalar, Shape, Span, Stage, Variable};
use smallvec::SmallVec;

use super::stage_io::{self, Side};

/// The pass.
pub const PASS: Pass =
    Pass::new("check-locations", "Refuses stage variables whose locations overlap.", Run::Typed(run));

const ALL_COMPONENTS: u32 = 0b1111;

/// What all that share a location must agree on, besides their scalar.
const INTERPOLATION: [Decoration; 5] = [
    Decoration::Flat,
    Decoration::NoPerspective,
    Decoration::Centroid,
    Decoration::Sample,
    Decoration::Patch,
];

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
    interpolation: [bool; INTERPOLATION.len()],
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
    for stage_io::Run { start, end, ty, decorations, span } in side.runs(cx, variable) {
        let innermost = cx.types.innermost(ty);
        let (index, scalar) = (decorations.number(Decoration::Index).unwrap_or(0), innermost.scalar());
        let components = match innermost.as_numeric() {
            Some((scalar, shape @ (Shape::Scalar | Shape::Vector { .. }))) => {
                let count = u32::from(shape.count()) * scalar.bits().div_ceil(32);
                ((1u32 << count) - 1).unbounded_shl(decorations.number(Decoration::Component).unwrap_or(0))
            }
            _ => ALL_COMPONENTS,
        };
        let interpolation = INTERPOLATION.map(|kind| decorations.has(kind));
        let mut claim =
            Claim { order: claims.len(), index, start, end, components, scalar, interpolation, span };
        // A long vector of doubles spills into its second location.
        if components > ALL_COMPONENTS && innermost == ty {
            claim.end = start.saturating_add(1);
            claims.push(Claim { start: claim.end, end, components: components >> 4, ..claim });
        }
        claims.push(claim);
    }
}

fn report_overlaps(cx: &mut Context, mut claims: Claims) {
    claims.sort_unstable_by_key(|claim| (claim.index, claim.start, claim.order));
    // The claims on the location in hand, which are four at most since none of them clash.
    let mut open = Claims::new();
    for claim in claims {
        open.retain(|other| other.index == claim.index && other.end > claim.start);
        let kind = |claim: &Claim| {
            (claim.scalar.map(|scalar| (scalar.is_float(), scalar.bits())), claim.interpolation)
        };
        match open
            .iter()
            .find(|other| other.components & claim.components != 0 || kind(other) != kind(&claim))
        {
            Some(other) => {
                let [earlier, later] =
                    if other.order < claim.order { [other, &claim] } else { [&claim, other] };
                let message = match other.components & claim.components {
                    0 => format!(
                        "all that share location {} must have one type of component and one interpolation",
                        claim.start
                    ),
                    _ => format!("overlapping use of location {}", claim.start),
                };
                cx.error(later.span, message).label(earlier.span, "it is also used here");
            }
            None => open.push(claim),
        }
    }
}
