#version 450

layout(binding = 0) uniform Light {
    vec3 direction;
    float ambient;
} light;
layout(binding = 1) uniform sampler2D albedo;

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float diffuse = max(dot(normalize(normal), -light.direction), 0.0);
    vec4 base = texture(albedo, uv);
    color = vec4(base.rgb * (light.ambient + diffuse), base.a);
}
