/* A client of the whole C API, on eight threads. All that it expects is as true of shaderc as of nanoshade. */
#include <pthread.h>
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 8
#define CHECK(truth) ((truth) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #truth), exit(1)))
#define SET(option, ...) shaderc_compile_options_set_##option(options, ##__VA_ARGS__)
#define STATUS(name) shaderc_compilation_status_##name
#define V450 "#version 450\n"

static shaderc_compiler_t compiler;
static shaderc_compile_options_t shared_options;

static const char FRAGMENT[] = V450
    "layout(binding = 1) uniform sampler2D image;\n"
    "layout(binding = 2) uniform Constants { float scale; vec3 tint; };\n"
    "layout(binding = 3) uniform sampler2D unused;\n"
    "layout(location = 0) out vec4 color;\n"
    "void main() { color = texture(image, tint.xy) * max(scale, gl_MaxLights); }\n";

static const char PIXEL[] =
    "Texture2D image : register(t4); SamplerState filtering : register(s5); RWBuffer<float4> storage : register(u6);\n"
    "float4 shade(float2 at : PLACE) : SV_Target { half h = half(at.x); return image.Sample(filtering, at) * h + storage[0]; }\n";

static shaderc_include_result *resolve(void *user_data, const char *path, int type, const char *includer, size_t depth) {
    shaderc_include_result *answer = calloc(1, sizeof *answer);
    CHECK(user_data == &compiler);
    answer->source_name = "", answer->content = "nothing by that name";
    if (!strcmp(path, "outer.h")) {
        CHECK(type == shaderc_include_type_relative && depth == 1 && !strcmp(includer, "name"));
        answer->source_name = "found/outer.h", answer->content = "#include <inner.h>\n";
    } else if (!strcmp(path, "inner.h")) {
        CHECK(type == shaderc_include_type_standard && depth == 2 && !strcmp(includer, "found/outer.h"));
        answer->source_name = "found/inner.h", answer->content = "layout(local_size_x = SIZE) in;\n";
    }
    answer->source_name_length = strlen(answer->source_name), answer->content_length = strlen(answer->content);
    return answer;
}

static void release(void *user_data, shaderc_include_result *answer) {
    CHECK(user_data == &compiler);
    free(answer);
}

/* Checks that the product, or after a failure the messages, have `text`; or lack it, if it starts with `!`. */
static void expect(shaderc_compilation_result_t result, shaderc_compilation_status status, const char *text) {
    const char *messages = shaderc_result_get_error_message(result);
    char *found = status == STATUS(success) && shaderc_result_get_length(result)
                      ? strndup(shaderc_result_get_bytes(result), shaderc_result_get_length(result))
                      : strdup(messages);
    bool is_negated = *text == '!';
    if (shaderc_result_get_compilation_status(result) != status || !strstr(found, text + is_negated) != is_negated) {
        fprintf(stderr, "expected status %d and `%s`, found %d:\n%s\n", status, text,
                shaderc_result_get_compilation_status(result), found);
        exit(1);
    }
    free(found);
    shaderc_result_release(result);
}

static shaderc_compilation_result_t listing(const char *source, shaderc_shader_kind kind, shaderc_compile_options_t options) {
    return shaderc_compile_into_spv_assembly(compiler, source, strlen(source), kind, "name", "shade", options);
}

/* Each row sets some options on a copy of the shared ones, and says what the listing of a source then has. */
#define ROW(setup, source, kind, status, text)                                          \
    do {                                                                                \
        shaderc_compile_options_t options = shaderc_compile_options_clone(shared_options); \
        setup;                                                                          \
        expect(listing(source, shaderc_##kind, options), STATUS(status), text);         \
        shaderc_compile_options_release(options);                                       \
    } while (0)
#define GLSL(setup, text) ROW(setup, FRAGMENT, fragment_shader, success, text)
#define HLSL(setup, text) ROW((SET(source_language, shaderc_source_language_hlsl), setup), PIXEL, fragment_shader, success, text)

static void try_options(void) {
    GLSL(, "OpEntryPoint Fragment %main \"main\"");
    GLSL(SET(generate_debug_info), "OpLine");
    GLSL(SET(target_env, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2), "Version: 1.5");
    GLSL(SET(target_spirv, shaderc_spirv_version_1_3); SET(target_env, shaderc_target_env_vulkan, 0), "Version: 1.3");
    GLSL(SET(target_env, shaderc_target_env_opengl, shaderc_env_version_opengl_4_5), "OriginLowerLeft");
    GLSL(SET(forced_version_profile, 460, shaderc_profile_core), "OpSource GLSL 460");
    GLSL(SET(limit, shaderc_limit_max_lights, 77), "OpConstant %float 77");
    GLSL(SET(nan_clamp, true), "NMax");
    GLSL(SET(hlsl_offsets, true), "1 Offset 4");
    GLSL(SET(max_id_bound, 1000), "OpReturn");
    GLSL(SET(optimization_level, shaderc_optimization_level_size), "!Binding 3");
    GLSL(SET(optimization_level, shaderc_optimization_level_performance); SET(preserve_bindings, true), "Binding 3");
    GLSL(SET(binding_base, shaderc_uniform_kind_buffer, 10); SET(binding_base, shaderc_uniform_kind_buffer, 20), "Binding 22");
    GLSL(SET(binding_base, shaderc_uniform_kind_texture, 10), "!Binding 11");
    GLSL(SET(binding_base_for_stage, shaderc_fragment_shader, shaderc_uniform_kind_buffer, 30), "Binding 32");
    GLSL(SET(binding_base_for_stage, shaderc_vertex_shader, shaderc_uniform_kind_buffer, 30), "!Binding 32");

    HLSL(SET(hlsl_functionality1, true), "\"PLACE\"");
    HLSL(SET(hlsl_16bit_types, true), "OpCapability Float16");
    HLSL(SET(auto_combined_image_sampler, true), "!Binding 5");
    HLSL(SET(hlsl_register_set_and_binding, "t4", "2", "9"), "DescriptorSet 2");
    HLSL(SET(hlsl_register_set_and_binding_for_stage, shaderc_vertex_shader, "t4", "2", "9"), "!DescriptorSet 2");
    HLSL((SET(hlsl_io_mapping, true), SET(binding_base, shaderc_uniform_kind_unordered_access_view, 40)), "Binding 46");

    size_t lengths[2];
    for (int inverts = 0; inverts < 2; inverts++) {
        shaderc_compile_options_t options = shaderc_compile_options_initialize();
        SET(source_language, shaderc_source_language_hlsl), SET(invert_y, inverts);
        const char *source = "float4 shade(float4 at : AT) : SV_Position { return at; }";
        shaderc_compilation_result_t result = listing(source, shaderc_vertex_shader, options);
        lengths[inverts] = shaderc_result_get_length(result);
        shaderc_result_release(result), shaderc_compile_options_release(options);
    }
    CHECK(0 < lengths[0] && lengths[0] < lengths[1]);

    const char *unplaced = V450 "uniform sampler2D image; out vec4 color; void main() { color = texture(image, vec2(0)); }";
    ROW(, unplaced, fragment_shader, compilation_error, "name:2: error: ");
    ROW(SET(auto_bind_uniforms, true); SET(auto_map_locations, true), unplaced, fragment_shader, success, "Location 0");
    ROW(SET(vulkan_rules_relaxed, true); SET(auto_bind_uniforms, true),
        V450 "uniform float x; void main() { gl_PointSize = x; }", vertex_shader, success, "gl_DefaultUniformBlock");
}

static void try_stages(void) {
    const char *with_pragma = V450 "#pragma shader_stage(compute)\nvoid main() {}", *without = V450 "void main() {}";
    ROW(, with_pragma, vertex_shader, success, "OpEntryPoint Vertex");
    ROW(, with_pragma, glsl_default_vertex_shader, success, "OpEntryPoint GLCompute");
    ROW(, with_pragma, glsl_infer_from_source, success, "OpEntryPoint GLCompute");
    ROW(, without, glsl_default_fragment_shader, success, "OpEntryPoint Fragment");
    ROW(, without, glsl_infer_from_source, invalid_stage, "");
    ROW(SET(target_spirv, shaderc_spirv_version_1_4), "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}",
        miss_shader, success, "OpEntryPoint Miss");
}

static void try_messages(void) {
    const char *doubtful = V450 "#extension GL_EXT_unheard_of : warn\nvoid main() {}";
    shaderc_compilation_result_t result = listing(doubtful, shaderc_vertex_shader, NULL);
    CHECK(shaderc_result_get_num_warnings(result) == 1 && shaderc_result_get_num_errors(result) == 0);
    CHECK(strstr(shaderc_result_get_error_message(result), "name:2: warning: '#extension' : extension not supported"));
    shaderc_result_release(result);
    ROW(SET(warnings_as_errors), doubtful, vertex_shader, compilation_error, "name:2: error: ");
    ROW(SET(warnings_as_errors); SET(suppress_warnings), doubtful, vertex_shader, success, "OpReturn");

    result = listing(V450 "void main() { missing; }", shaderc_vertex_shader, NULL);
    CHECK(shaderc_result_get_num_errors(result) == 1 && shaderc_result_get_length(result) == 0);
    expect(result, STATUS(compilation_error), "name:2: error: 'missing' : ");
    ROW(, V450 "#include \"other.h\"\n", vertex_shader, compilation_error, "nothing by that name");
    expect(listing(V450 "#include \"outer.h\"\n", shaderc_vertex_shader, NULL), STATUS(compilation_error), "name:2: error: ");
}

static void try_products(void) {
    const char source[] = V450 "#include \"outer.h\"\nvoid main() {}\n";
    size_t length = strlen(source);
    shaderc_shader_kind kind = shaderc_compute_shader;
    expect(shaderc_compile_into_preprocessed_text(compiler, source, length, kind, "name", "main", shared_options),
           STATUS(success), "42");

    shaderc_compilation_result_t text = listing(source, kind, shared_options);
    shaderc_compilation_result_t modules[] = {
        shaderc_compile_into_spv(compiler, source, length, kind, "name", "main", shared_options),
        shaderc_assemble_into_spv(compiler, shaderc_result_get_bytes(text), shaderc_result_get_length(text), NULL),
    };
    CHECK(shaderc_result_get_length(modules[0]) == shaderc_result_get_length(modules[1]));
    for (int i = 0; i < 2; i++) {
        CHECK(((const uint32_t *)shaderc_result_get_bytes(modules[i]))[0] == 0x07230203);
        shaderc_result_release(modules[i]);
    }
    expect(text, STATUS(success), "LocalSize 42 1 1");
    expect(shaderc_assemble_into_spv(compiler, "OpUnheardOf", 11, NULL), STATUS(invalid_assembly), "OpUnheardOf");
}

static void *work(void *nothing) {
    try_options(), try_stages(), try_messages(), try_products();
    return nothing;
}

int main(void) {
    int version;
    unsigned spirv, revision;
    shaderc_profile profile;
    CHECK(shaderc_parse_version_profile("310es", &version, &profile) && version == 310 && profile == shaderc_profile_es);
    CHECK(shaderc_parse_version_profile("450", &version, &profile) && version == 450 && profile == shaderc_profile_none);
    CHECK(!shaderc_parse_version_profile("451core", &version, &profile));
    shaderc_get_spv_version(&spirv, &revision);
    CHECK(spirv == shaderc_spirv_version_1_6);

    compiler = shaderc_compiler_initialize();
    shared_options = shaderc_compile_options_initialize();
    shaderc_compile_options_add_macro_definition(shared_options, "SIZE", 4, NULL, 0);
    shaderc_compile_options_add_macro_definition(shared_options, "SIZE and more", 4, "4242", 2);
    shaderc_compile_options_set_include_callbacks(shared_options, resolve, release, &compiler);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, work, NULL));
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], NULL));

    shaderc_compile_options_release(shared_options);
    shaderc_compile_options_release(NULL);
    shaderc_compiler_release(compiler);
    return 0;
}
