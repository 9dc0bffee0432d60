//! OpenGL's numbers for types, as `glGetActiveUniform` gives them.

use nanoshade_ir::spv::Dim;
use nanoshade_ir::{Context, Image, Scalar, Shape, Type, TypeKind};

pub const ATOMIC_COUNTER: u32 = 0x92DB;

/// Each scalar's number, that of its vector of two, and that of its matrix of two by two.
const NUMERIC: [(Scalar, u32, u32, u32); 12] = [
    (Scalar::F32, 0x1406, 0x8B50, 0x8B5A),
    (Scalar::F64, 0x140A, 0x8FFC, 0x8F46),
    (Scalar::F16, 0x8FF8, 0x8FF9, 0x91C5),
    (Scalar::Bool, 0x8B56, 0x8B57, 0),
    (Scalar::I8, 0x8FE0, 0x8FE1, 0),
    (Scalar::I16, 0x8FE4, 0x8FE5, 0),
    (Scalar::I32, 0x1404, 0x8B53, 0),
    (Scalar::I64, 0x140E, 0x8FE9, 0),
    (Scalar::U8, 0x8FEC, 0x8FED, 0),
    (Scalar::U16, 0x8FF0, 0x8FF1, 0),
    (Scalar::U32, 0x1405, 0x8DC6, 0),
    (Scalar::U64, 0x140F, 0x8FF5, 0),
];

/// The columns and rows of matrices, in the order that each scalar's are numbered.
const MATRICES: [(u8, u8); 9] = [(2, 2), (3, 3), (4, 4), (2, 3), (2, 4), (3, 2), (3, 4), (4, 2), (4, 3)];
const FLOAT_MAT2X3: u32 = 0x8B65;

/// The shapes of images (dimensions, arrayed, multisampled) in the order that storage images are numbered, each with
/// its samplers of `float`, of `int`, of `uint` and for shadows.
const IMAGES: [((Dim, bool, bool), [u32; 4]); 11] = [
    ((Dim::Dim1D, false, false), [0x8B5D, 0x8DC9, 0x8DD1, 0x8B61]),
    ((Dim::Dim2D, false, false), [0x8B5E, 0x8DCA, 0x8DD2, 0x8B62]),
    ((Dim::Dim3D, false, false), [0x8B5F, 0x8DCB, 0x8DD3, 0]),
    ((Dim::DimRect, false, false), [0x8B63, 0x8DCD, 0x8DD5, 0x8B64]),
    ((Dim::DimCube, false, false), [0x8B60, 0x8DCC, 0x8DD4, 0x8DC5]),
    ((Dim::DimBuffer, false, false), [0x8DC2, 0x8DD0, 0x8DD8, 0]),
    ((Dim::Dim1D, true, false), [0x8DC0, 0x8DCE, 0x8DD6, 0x8DC3]),
    ((Dim::Dim2D, true, false), [0x8DC1, 0x8DCF, 0x8DD7, 0x8DC4]),
    ((Dim::DimCube, true, false), [0x900C, 0x900E, 0x900F, 0x900D]),
    ((Dim::Dim2D, false, true), [0x9108, 0x9109, 0x910A, 0]),
    ((Dim::Dim2D, true, true), [0x910B, 0x910C, 0x910D, 0]),
];
const IMAGE_1D: usize = 0x904C;

/// The number of the type inside any arrays, or 0 if OpenGL has none.
pub fn number(cx: &Context, ty: Type) -> u32 {
    match cx.types.kind(cx.types.innermost(ty)) {
        TypeKind::Numeric { scalar, shape } => of_numeric(scalar, shape),
        TypeKind::Image { image } | TypeKind::SampledImage { image } => of_image(image),
        _ => None,
    }
    .unwrap_or(0)
}

fn of_numeric(scalar: Scalar, shape: Shape) -> Option<u32> {
    let &(_, single, vector, matrix) = NUMERIC.iter().find(|row| row.0 == scalar)?;
    Some(match shape {
        Shape::Scalar | Shape::Vector { size: 1 } => single,
        Shape::Vector { size } => vector + u32::from(size) - 2,
        Shape::Matrix { columns, rows } => {
            match MATRICES.iter().position(|&each| each == (columns, rows) && matrix != 0)? as u32 {
                position @ 3.. if scalar == Scalar::F32 => FLOAT_MAT2X3 + position - 3,
                position => matrix + position,
            }
        }
    })
}

fn of_image(image: Image) -> Option<u32> {
    let shape = IMAGES.iter().position(|row| row.0 == (image.dim, image.arrayed, image.multisampled))?;
    let texel = [Scalar::F32, Scalar::I32, Scalar::U32].iter().position(|&each| each == image.texel)?;
    Some(match image.storage {
        true => (IMAGE_1D + texel * IMAGES.len() + shape) as u32,
        false => IMAGES[shape].1[if image.depth { 3 } else { texel }],
    })
}
