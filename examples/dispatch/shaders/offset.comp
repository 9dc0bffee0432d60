#version 450
#include "group.h"

layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };

void main() {
    numbers[gl_GlobalInvocationID.x] += OFFSET;
}
