#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_cooperative_matrix_maintenance1 : require
#extension GL_NV_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_NV_cooperative_matrix_decode_vector : require
#extension GL_NV_cooperative_vector : require
#extension GL_QCOM_cooperative_matrix_conversion : require
#extension GL_ARM_tensors : require
#extension GL_EXT_long_vector : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e2m1 : require
#extension GL_EXT_float_e2m3 : require
#extension GL_EXT_float_e3m2 : require

layout(local_size_x = 32) in;

layout(binding = 0) buffer Data { uint count; float16_t halves[]; };
layout(binding = 1) uniform tensorARM<int, 2> tensor;
layout(buffer_reference, buffer_reference_align = 4) buffer Packed { f16vec2 pair; };

#define Matrix(use) coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>

float16_t larger(const in float16_t a, const in float16_t b) { return max(a, b); }
float16_t scaled(const in uint row, const in uint column, const in float16_t x, const in float16_t by) { return x * by; }
float16_t decode(const in Packed block, const in uint at[2], const in uint within[2]) { return block.pair.x; }
f16vec2 decodePair(const in Packed block, const in uint at[2], const in uint within[2]) { return block.pair; }

void main() {
    Matrix(A) a;
    Matrix(B) b;
    Matrix(Accumulator) c;
    coopMatLoad(a, halves, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    c = coopMatMulAdd(a, b, c);
    c = coopMatMulAdd(a, b, c, 0);
    coopMatStore(c, halves, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
    coopMatTransposeNV(b, c);
    coopMatTransposeEXT(b, c);
    coopMatReduceNV(c, c, gl_CooperativeMatrixReduceRowNV, larger);
    coopMatReduceEXT(c, c, gl_CooperativeMatrixReduceColumnEXT, larger);
    coopMatPerElementNV(c, c, scaled, 2.0hf);
    coopMatPerElementEXT(c, c, scaled, 2.0hf);
    count = coopMatGetCoordinateEXT(c, 1).x;

    tensorLayoutNV<2> shape = createTensorLayoutNV(2);
    shape = setTensorLayoutBlockSizeNV(shape, 1, 2);
    shape = setTensorLayoutDimensionNV(shape, 64, 64);
    shape = setTensorLayoutStrideNV(shape, 64, 1);
    shape = setTensorLayoutClampValueNV(shape, 0);
    shape = sliceTensorLayoutNV(shape, 0, 16, 0, 16);
    tensorViewNV<2, true, 1, 0> view = createTensorViewNV(2, true, 1, 0);
    view = setTensorViewDimensionsNV(view, 16, 16);
    view = setTensorViewStrideNV(view, 16, 1);
    view = setTensorViewClipNV(view, 0, 8, 0, 8);
    coopMatLoadTensorNV(c, halves, 0, shape);
    coopMatLoadTensorNV(c, halves, 0, shape, view);
    coopMatLoadTensorNV(c, halves, 0, shape, decode);
    coopMatLoadTensorNV(c, halves, 0, shape, view, decode);
    coopMatLoadTensorNV(c, halves, 0, shape, decode, decodePair);
    coopMatLoadTensorNV(c, halves, 0, shape, view, decode, decodePair);
    coopMatStoreTensorNV(c, halves, 0, shape);
    coopMatStoreTensorNV(c, halves, 0, shape, view);

    fcoopmatNV<16, gl_ScopeSubgroup, 8, 8> old;
    coopMatLoadNV(old, halves, 0, 8, false);
    old = coopMatMulAddNV(old, old, old);
    coopMatStoreNV(old, halves, 0, 8, true);

    float16_t row[16];
    uint words[8], some[4];
    vectorToCoopmatQCOM(row, a);
    coopmatToVectorQCOM(c, row);
    bitcastQCOM(row, words);
    extractSubArrayQCOM(words, count, some);

    const int type = gl_ComponentTypeFloat16NV, order = gl_CooperativeVectorMatrixLayoutTrainingOptimalNV;
    coopvecNV<float16_t, 8> v;
    coopVecLoadNV(v, halves, 0);
    coopVecMatMulNV(v, v, type, halves, 0, type, 8, 8, order, false, 16);
    coopVecMatMulAddNV(v, v, type, halves, 0, type, halves, 128, type, 8, 8, order, false, 16);
    coopVecOuterProductAccumulateNV(v, v, halves, 0, 16, order, type);
    coopVecReduceSumAccumulateNV(v, halves, 0);
    coopVecStoreNV(v, halves, 0);

    uint at[2] = {0, tensorSizeARM(tensor, 1)};
    int element;
    tensorReadARM(tensor, at, element);
    tensorReadARM(tensor, at, element, gl_TensorOperandsOutOfBoundsValueARM, 7);
    tensorWriteARM(tensor, at, element);
    tensorWriteARM(tensor, at, element, gl_TensorOperandsNonTemporalARM);

    floate4m3_t small;
    saturatedConvertEXT(small, halves[0]);
    count = packFloat8xfe2m1EXT(unpackFloat8xfe2m1EXT(count));
    count = packFloat16xfe2m1EXT(unpackFloat16xfe2m1EXT(uvec2(count))).x;
    count = packFloat8xfe2m3EXT(unpackFloat8xfe2m3EXT(u16vec3(count))).x;
    count = packFloat16xfe2m3EXT(unpackFloat16xfe2m3EXT(uvec3(count))).x;
    count = packFloat8xfe3m2EXT(unpackFloat8xfe3m2EXT(u16vec3(count))).x;
    count = packFloat16xfe3m2EXT(unpackFloat16xfe3m2EXT(uvec3(count))).x;

    debugPrintfEXT("%u", nonuniformEXT(count));
    if (count == 0) abortEXT("%u", count);

    vector<uint16_t, 5> fields = vector<uint16_t, 5>(uint16_t(count));
    fields = bitfieldInsert(fields, bitfieldExtract(fields, 1, 2), 3, 2);
    count += fields[0];
}
