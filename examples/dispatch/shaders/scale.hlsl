#include "group.h"

RWStructuredBuffer<uint> numbers : register(u0);

[numthreads(GROUP_SIZE, 1, 1)]
void main(uint index : SV_DispatchThreadID) {
    numbers[index] *= FACTOR;
}
