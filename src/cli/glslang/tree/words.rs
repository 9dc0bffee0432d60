//! glslang's words for operators, builtins and qualifiers.

use nanoshade_ir::Op;
use nanoshade_ir::spv::{Decoration, StorageClass};

/// Ops, with their names in an expression and in a compound assignment.
const OPERATORS: &[(&[Op], &str, &str)] = &[
    (&[Op::FAdd, Op::IAdd], "add", "add"),
    (&[Op::FSub, Op::ISub], "subtract", "subtract"),
    (&[Op::FMul, Op::IMul], "component-wise multiply", "multiply"),
    (&[Op::FDiv, Op::SDiv, Op::UDiv], "divide", "divide"),
    (&[Op::FMod, Op::FRem, Op::SMod, Op::SRem, Op::UMod], "mod", "mod"),
    (&[Op::ShiftLeftLogical], "left-shift", "left shift"),
    (&[Op::ShiftRightLogical, Op::ShiftRightArithmetic], "right-shift", "right shift"),
    (&[Op::BitwiseAnd], "bitwise and", "and"),
    (&[Op::BitwiseOr], "inclusive-or", "or"),
    (&[Op::BitwiseXor], "exclusive-or", "exclusive or"),
    (&[Op::VectorTimesScalar], "vector-scale", "vector scale"),
    (&[Op::MatrixTimesScalar], "matrix-scale", "matrix scale"),
    (&[Op::VectorTimesMatrix], "vector-times-matrix", "matrix mult"),
    (&[Op::MatrixTimesMatrix], "matrix-multiply", "matrix mult"),
    (&[Op::MatrixTimesVector], "matrix-times-vector", ""),
    (&[Op::FNegate, Op::SNegate], "Negate value", ""),
    (&[Op::Not], "Bitwise not", ""),
    (&[Op::LogicalNot], "Negate conditional", ""),
    (&[Op::LogicalAnd], "logical-and", ""),
    (&[Op::LogicalOr], "logical-or", ""),
    (&[Op::FOrdEqual, Op::IEqual, Op::LogicalEqual], "Compare Equal", ""),
    (&[Op::FUnordNotEqual, Op::FOrdNotEqual, Op::INotEqual, Op::LogicalNotEqual], "Compare Not Equal", ""),
    (&[Op::FOrdLessThan, Op::SLessThan, Op::ULessThan], "Compare Less Than", ""),
    (&[Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan], "Compare Greater Than", ""),
    (&[Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual], "Compare Less Than or Equal", ""),
    (
        &[Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual],
        "Compare Greater Than or Equal",
        "",
    ),
    (&[Op::ArrayLength], "array length", ""),
    (&[Op::Kill], "Branch: Kill", ""),
    (&[Op::TerminateInvocation], "Branch: TerminateInvocation", ""),
    (&[Op::DemoteToHelperInvocation], "Demote", ""),
];

/// The builtins that glslang does not call by their own names, as `name=words`.
const BUILTINS: &str = "\
abs=Absolute value;sign=Sign;floor=Floor;ceil=Ceiling;fract=Fraction;frac=Fraction;lerp=mix;inversesqrt=inverse sqrt;\
rsqrt=inverse sqrt;sin=sine;cos=cosine;tan=tangent;asin=arc sine;acos=arc cosine;atan=arc tangent;sinh=hyp. sine;\
cosh=hyp. cosine;tanh=hyp. tangent;asinh=arc hyp. sine;acosh=arc hyp. cosine;atanh=arc hyp. tangent;dot=dot-product;\
cross=cross-product;faceforward=face-forward;outerProduct=outer product;matrixCompMult=component-wise multiply;\
lessThan=Compare Less Than;greaterThan=Compare Greater Than;lessThanEqual=Compare Less Than or Equal;\
greaterThanEqual=Compare Greater Than or Equal;equal=Equal;notEqual=NotEqual;not=Negate conditional;dFdx=dPdx;dFdy=dPdy;\
dFdxFine=dPdxFine;dFdyFine=dPdyFine;dFdxCoarse=dPdxCoarse;dFdyCoarse=dPdyCoarse;ddx=dPdx;ddy=dPdy;\
bitfieldReverse=bitFieldReverse;uaddCarry=addCarry;usubBorrow=subBorrow;umulExtended=uMulExtended;\
imulExtended=iMulExtended;texelFetch=textureFetch;texelFetchOffset=textureFetchOffset;imageSize=imageQuerySize;\
imageSamples=imageQuerySamples;textureSamples=imageQuerySamples;traceRayEXT=traceRayKHR;debugPrintfEXT=Debug printf;\
coopMatLoad=Load cooperative matrix KHR;coopMatStore=Store cooperative matrix KHR;texture2D=texture;textureCube=texture";

/// The names of the others start with a capital if they start with one of these.
const CAPITALIZED: [&str; 4] = ["atomic", "barrier", "memoryBarrier", "groupMemoryBarrier"];

/// The qualifiers that precede a storage class, in order.
pub const QUALIFIERS: &[(Decoration, &str)] = &[
    (Decoration::Invariant, "invariant"),
    (Decoration::Precise, "noContraction"),
    (Decoration::Centroid, "centroid"),
    (Decoration::Smooth, "smooth"),
    (Decoration::Flat, "flat"),
    (Decoration::NoPerspective, "noperspective"),
    (Decoration::PerVertexKHR, "pervertexEXT"),
    (Decoration::PerPrimitiveEXT, "perprimitiveNV"),
    (Decoration::Patch, "patch"),
    (Decoration::Sample, "sample"),
    (Decoration::Coherent, "coherent"),
    (Decoration::Volatile, "volatile"),
    (Decoration::Restrict, "restrict"),
    (Decoration::NonWritable, "readonly"),
    (Decoration::NonReadable, "writeonly"),
    (Decoration::NonUniform, "nonuniform"),
];

/// The layout qualifiers with a number that precede the packing, in order.
pub const NUMBERS: &[(Decoration, &str)] = &[
    (Decoration::Location, "location"),
    (Decoration::Component, "component"),
    (Decoration::Index, "index"),
    (Decoration::DescriptorSet, "set"),
    (Decoration::Binding, "binding"),
    (Decoration::Stream, "stream"),
];

const STORAGE: &[(StorageClass, &str)] = &[
    (StorageClass::Function, "temp"),
    (StorageClass::Private, "global"),
    (StorageClass::Input, "in"),
    (StorageClass::Output, "out"),
    (StorageClass::StorageBuffer, "buffer"),
    (StorageClass::ShaderRecordBufferKHR, "buffer"),
    (StorageClass::Workgroup, "shared"),
    (StorageClass::RayPayloadKHR, "rayPayloadNV"),
    (StorageClass::IncomingRayPayloadKHR, "rayPayloadInNV"),
    (StorageClass::HitAttributeKHR, "hitAttributeNV"),
    (StorageClass::CallableDataKHR, "callableDataNV"),
    (StorageClass::IncomingCallableDataKHR, "callableDataInNV"),
    (StorageClass::TaskPayloadWorkgroupEXT, "taskPayloadSharedEXT"),
];

/// The builtin variables that are a storage class of their own.
pub const OWN_STORAGE: [&str; 5] =
    ["gl_Position", "gl_PointSize", "gl_FragCoord", "gl_FragDepth", "gl_FrontFacing"];

/// The names of an op in an expression and in a compound assignment.
pub fn operator(op: Op) -> Option<(&'static str, &'static str)> {
    OPERATORS.iter().find(|(ops, ..)| ops.contains(&op)).map(|&(_, plain, compound)| (plain, compound))
}

pub fn builtin(name: &str) -> String {
    let words = BUILTINS.split(';').find_map(|row| row.strip_prefix(name)?.strip_prefix('='));
    match words {
        None if CAPITALIZED.iter().any(|start| name.starts_with(start)) => {
            name[..1].to_uppercase() + &name[1..]
        }
        _ => words.unwrap_or(name).to_owned(),
    }
}

pub fn storage(class: StorageClass) -> &'static str {
    STORAGE.iter().find(|row| row.0 == class).map_or("uniform", |row| row.1)
}

/// glslang's name for the builtin variable that has this one in SPIR-V.
pub fn builtin_variable(name: &str) -> String {
    let name = name.replace("Workgroup", "WorkGroup").replace("SubgroupLocal", "Subgroup");
    let is_of_rays =
        ["Launch", "Ray", "Object", "Hit", "InstanceCustom"].iter().any(|word| name.contains(word));
    let name = if is_of_rays { name.replace("KHR", "NV") } else { name };
    match name.strip_suffix("Id") {
        Some(stem) if stem != "Instance" && stem != "Vertex" => format!("{stem}ID"),
        _ => name,
    }
}
