//! GLSL and HLSL in, SPIR-V out.
