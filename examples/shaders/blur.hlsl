Texture2D<float4> source : register(t0);
RWTexture2D<float4> target : register(u1);

static const float WEIGHTS[3] = { 0.25, 0.5, 0.25 };

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    float4 sum = 0;
    [unroll]
    for (int tap = 0; tap < 3; tap++) {
        sum += WEIGHTS[tap] * source[pixel + int2(tap - 1, 0)];
    }
    target[pixel] = sum;
}
