#version 450
#extension GL_GOOGLE_include_directive : require
#include "water.h"

layout(location = 0) out vec4 color;

void main() {
    color = vec4(WATER, 1);
}
