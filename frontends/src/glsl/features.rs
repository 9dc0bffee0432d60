//! The gates of those parts of the language that are rules, and not rows of a table.

use nanoshade_ir::Scalar;

use crate::Extension as E;
use crate::gate::Condition;

pub const ALWAYS: Condition = Condition::since(110, 100, &[]);
pub const ARRAYS_OF_ARRAYS: Condition = Condition::since(430, 310, &[E::ARB_arrays_of_arrays]);
pub const ARRAY_VALUES: Condition = Condition::since(120, 300, &[E::_3DL_array_objects]);
pub const BINDLESS: Condition = Condition::since(0, 0, &[E::ARB_bindless_texture]);
pub const ANY_QUALIFIER_ORDER: Condition = Condition::since(420, 310, &[E::ARB_shading_language_420pack]);
pub const CASTS: Condition = Condition::since(0, 0, &[E::NV_explicit_typecast]);
pub const DOUBLE_ATTRIBUTES: Condition =
    Condition::since(410, 0, &[E::ARB_vertex_attrib_64bit, E::NV_gpu_shader5]);
pub const DYNAMIC_RESOURCE_INDICES: Condition =
    Condition::since(400, 320, &[E::ARB_gpu_shader5, E::EXT_gpu_shader5, E::OES_gpu_shader5]);
pub const FLOAT_SUFFIX: Condition = Condition::since(120, 300, &[]);
pub const IMPLICIT_CONVERSIONS: Condition =
    Condition::since(120, 0, &[E::EXT_shader_implicit_conversions, E::EXT_shader_explicit_arithmetic_types]);
pub const INTEGER_OPERATORS: Condition = Condition::since(130, 300, &[]);
pub const INT_TO_UINT: Condition = Condition::since(
    400,
    0,
    &[E::ARB_gpu_shader5, E::EXT_shader_implicit_conversions, E::EXT_shader_explicit_arithmetic_types],
);
pub const INVARIANT_OUTPUTS_ONLY: Condition = Condition::since(420, 300, &[]);
pub const IO_BLOCKS: Condition =
    Condition::since(150, 320, &[E::EXT_shader_io_blocks, E::OES_shader_io_blocks]);
pub const MATRIX_FUNCTIONS: Condition =
    Condition::since(0, 0, &[E::EXT_cooperative_matrix_maintenance1, E::NV_cooperative_matrix2]);
pub const NON_CONSTANT_GLOBALS: Condition =
    Condition::since(110, 0, &[E::EXT_shader_non_constant_global_initializers]);
pub const NULL_INITIALIZERS: Condition = Condition::since(0, 0, &[E::EXT_null_initializer]);
pub const OPTIONAL_ATTACHMENT_INDEX: Condition =
    Condition::since(0, 0, &[E::EXT_optional_input_attachment_index]);
pub const REDECLARED_POSITION: Condition = Condition::since(150, 310, &[E::ARB_separate_shader_objects]);
pub const REFERENCE_ARITHMETIC: Condition = Condition::since(0, 0, &[E::EXT_buffer_reference2]);
pub const RUNTIME_DESCRIPTOR_ARRAYS: Condition = Condition::since(0, 0, &[E::EXT_nonuniform_qualifier]);
pub const SHADING_LANGUAGE_420: Condition = Condition::since(420, 0, &[E::ARB_shading_language_420pack]);
pub const SPIRV_INTRINSICS: Condition = Condition::since(0, 0, &[E::EXT_spirv_intrinsics]);
pub const STD430_UNIFORMS: Condition = Condition::since(0, 0, &[E::EXT_scalar_block_layout]);
pub const UNIFORM_BLOCKS: Condition = Condition::since(140, 300, &[E::ARB_uniform_buffer_object]);
pub const UNSIZED_UNIFORM_ARRAYS: Condition = Condition::since(0, 0, &[E::EXT_uniform_buffer_unsized_array]);
pub const VARIABLE_OFFSETS: Condition =
    Condition::since(0, 0, &[E::EXT_texture_offset_non_const, E::NV_gpu_shader5]);
pub const VARYING_STRUCTS: Condition = Condition::since(150, 300, &[]);
pub const WIDE_INDICES: Condition = Condition::since(0, 0, &[E::EXT_shader_64bit_indexing]);

/// What it takes to compute with `scalar`.
pub fn arithmetic(scalar: Scalar) -> &'static Condition {
    match scalar {
        Scalar::Bool | Scalar::I32 | Scalar::F32 => &ALWAYS,
        Scalar::U32 => &INTEGER_OPERATORS,
        Scalar::F64 => {
            &const {
                Condition::since(
                    400,
                    0,
                    &[
                        E::ARB_gpu_shader_fp64,
                        E::EXT_shader_explicit_arithmetic_types_float64,
                        E::NV_gpu_shader5,
                    ],
                )
            }
        }
        Scalar::F16 => {
            &const {
                Condition::since(
                    0,
                    0,
                    &[
                        E::EXT_shader_explicit_arithmetic_types_float16,
                        E::AMD_gpu_shader_half_float,
                        E::NV_gpu_shader5,
                    ],
                )
            }
        }
        Scalar::I8 | Scalar::U8 => {
            &const { Condition::since(0, 0, &[E::EXT_shader_explicit_arithmetic_types_int8, E::NV_gpu_shader5]) }
        }
        Scalar::I16 | Scalar::U16 => {
            &const {
                Condition::since(
                    0,
                    0,
                    &[
                        E::EXT_shader_explicit_arithmetic_types_int16,
                        E::AMD_gpu_shader_int16,
                        E::NV_gpu_shader5,
                    ],
                )
            }
        }
        Scalar::I64 | Scalar::U64 => {
            &const {
                Condition::since(
                    0,
                    0,
                    &[
                        E::EXT_shader_explicit_arithmetic_types_int64,
                        E::ARB_gpu_shader_int64,
                        E::NV_gpu_shader5,
                    ],
                )
            }
        }
        _ => &const { Condition::since(0, 0, &[]) },
    }
}

/// What it takes to write a literal of `scalar`.
pub fn literal(scalar: Scalar) -> &'static Condition {
    match scalar {
        Scalar::E2M1 => &const { Condition::since(0, 0, &[E::EXT_float_e2m1]) },
        Scalar::E2M3 => &const { Condition::since(0, 0, &[E::EXT_float_e2m3]) },
        Scalar::E3M2 => &const { Condition::since(0, 0, &[E::EXT_float_e3m2]) },
        Scalar::UE8M0 => &const { Condition::since(0, 0, &[E::EXT_float_ue8m0]) },
        Scalar::MI8 => &const { Condition::since(0, 0, &[E::EXT_float_mxint8]) },
        _ => arithmetic(scalar),
    }
}
