// nanoshade's declaration of shaderc's C++ classes. Each method is the function of shaderc.h that it calls.
#ifndef SHADERC_SHADERC_HPP_
#define SHADERC_SHADERC_HPP_

#include <memory>
#include <string>
#include <vector>

#include "shaderc.h"

namespace shaderc {

namespace detail {
struct Release {
    void operator()(shaderc_compiler_t compiler) const { shaderc_compiler_release(compiler); }
    void operator()(shaderc_compile_options_t options) const { shaderc_compile_options_release(options); }
    void operator()(shaderc_compilation_result_t result) const { shaderc_result_release(result); }
};
}

// A range of the words or the characters that a compile made.
template <typename Element>
class CompilationResult {
public:
    using element_type = Element;
    using const_iterator = const Element *;

    CompilationResult() = default;
    explicit CompilationResult(shaderc_compilation_result_t result) : result_(result) {}

    shaderc_compilation_status GetCompilationStatus() const {
        return result_ ? shaderc_result_get_compilation_status(handle()) : shaderc_compilation_status_null_result_object;
    }
    std::string GetErrorMessage() const { return result_ ? shaderc_result_get_error_message(handle()) : ""; }
    size_t GetNumErrors() const { return result_ ? shaderc_result_get_num_errors(handle()) : 0; }
    size_t GetNumWarnings() const { return result_ ? shaderc_result_get_num_warnings(handle()) : 0; }

    const_iterator begin() const {
        return result_ ? reinterpret_cast<const_iterator>(shaderc_result_get_bytes(handle())) : nullptr;
    }
    const_iterator end() const { return begin() + (result_ ? shaderc_result_get_length(handle()) / sizeof(Element) : 0); }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }

private:
    shaderc_compilation_result_t handle() const { return result_.get(); }
    std::unique_ptr<shaderc_compilation_result, detail::Release> result_;
};

using SpvCompilationResult = CompilationResult<uint32_t>;
using AssemblyCompilationResult = CompilationResult<char>;
using PreprocessedSourceCompilationResult = CompilationResult<char>;

class CompileOptions {
    using Text = const std::string &;

public:
    // The two include callbacks. Copies of the options share one.
    class IncluderInterface {
    public:
        virtual ~IncluderInterface() = default;
        virtual shaderc_include_result *GetInclude(const char *path, shaderc_include_type, const char *includer,
                                                   size_t depth) = 0;
        virtual void ReleaseInclude(shaderc_include_result *) = 0;
    };

    CompileOptions() : options_(shaderc_compile_options_initialize()) {}
    CompileOptions(const CompileOptions &other)
        : options_(shaderc_compile_options_clone(other.handle())), includer_(other.includer_) {}
    CompileOptions(CompileOptions &&) = default;

    void SetIncluder(std::unique_ptr<IncluderInterface> &&includer) {
        auto resolve = [](void *self, const char *path, int type, const char *from, size_t depth) {
            return static_cast<IncluderInterface *>(self)->GetInclude(path, shaderc_include_type(type), from, depth);
        };
        auto release = [](void *self, shaderc_include_result *answer) {
            static_cast<IncluderInterface *>(self)->ReleaseInclude(answer);
        };
        includer_ = std::move(includer);
        shaderc_compile_options_set_include_callbacks(handle(), resolve, release, includer_.get());
    }

    void AddMacroDefinition(const char *name, size_t name_length, const char *value, size_t value_length) {
        shaderc_compile_options_add_macro_definition(handle(), name, name_length, value, value_length);
    }
    void AddMacroDefinition(Text name, Text value = "") {
        AddMacroDefinition(name.data(), name.size(), value.data(), value.size());
    }

    void SetGenerateDebugInfo() { shaderc_compile_options_set_generate_debug_info(handle()); }
    void SetOptimizationLevel(shaderc_optimization_level level) {
        shaderc_compile_options_set_optimization_level(handle(), level);
    }
    void SetForcedVersionProfile(int version, shaderc_profile profile) {
        shaderc_compile_options_set_forced_version_profile(handle(), version, profile);
    }
    void SetSuppressWarnings() { shaderc_compile_options_set_suppress_warnings(handle()); }
    void SetWarningsAsErrors() { shaderc_compile_options_set_warnings_as_errors(handle()); }
    void SetSourceLanguage(shaderc_source_language language) {
        shaderc_compile_options_set_source_language(handle(), language);
    }
    void SetTargetEnvironment(shaderc_target_env target, uint32_t version) {
        shaderc_compile_options_set_target_env(handle(), target, version);
    }
    void SetTargetSpirv(shaderc_spirv_version version) { shaderc_compile_options_set_target_spirv(handle(), version); }
    void SetLimit(shaderc_limit limit, int value) { shaderc_compile_options_set_limit(handle(), limit, value); }
    void SetMaxIdBound(uint32_t bound) { shaderc_compile_options_set_max_id_bound(handle(), bound); }
    void SetBindingBase(shaderc_uniform_kind kind, uint32_t base) {
        shaderc_compile_options_set_binding_base(handle(), kind, base);
    }
    void SetBindingBaseForStage(shaderc_shader_kind stage, shaderc_uniform_kind kind, uint32_t base) {
        shaderc_compile_options_set_binding_base_for_stage(handle(), stage, kind, base);
    }
    void SetHlslRegisterSetAndBinding(Text reg, Text set, Text binding) {
        shaderc_compile_options_set_hlsl_register_set_and_binding(handle(), reg.c_str(), set.c_str(), binding.c_str());
    }
    void SetHlslRegisterSetAndBindingForStage(shaderc_shader_kind stage, Text reg, Text set, Text binding) {
        shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
            handle(), stage, reg.c_str(), set.c_str(), binding.c_str());
    }
    void SetAutoBindUniforms(bool on) { shaderc_compile_options_set_auto_bind_uniforms(handle(), on); }
    void SetAutoMapLocations(bool on) { shaderc_compile_options_set_auto_map_locations(handle(), on); }
    void SetAutoSampledTextures(bool on) { shaderc_compile_options_set_auto_combined_image_sampler(handle(), on); }
    void SetPreserveBindings(bool on) { shaderc_compile_options_set_preserve_bindings(handle(), on); }
    void SetHlslIoMapping(bool on) { shaderc_compile_options_set_hlsl_io_mapping(handle(), on); }
    void SetHlslOffsets(bool on) { shaderc_compile_options_set_hlsl_offsets(handle(), on); }
    void SetHlslFunctionality1(bool on) { shaderc_compile_options_set_hlsl_functionality1(handle(), on); }
    void SetHlsl16BitTypes(bool on) { shaderc_compile_options_set_hlsl_16bit_types(handle(), on); }
    void SetVulkanRulesRelaxed(bool on) { shaderc_compile_options_set_vulkan_rules_relaxed(handle(), on); }
    void SetInvertY(bool on) { shaderc_compile_options_set_invert_y(handle(), on); }
    void SetNanClamp(bool on) { shaderc_compile_options_set_nan_clamp(handle(), on); }

private:
    friend class Compiler;
    shaderc_compile_options_t handle() const { return options_.get(); }
    std::unique_ptr<shaderc_compile_options, detail::Release> options_;
    std::shared_ptr<IncluderInterface> includer_;
};

// Despite their names, these compile HLSL too. A source is a string, or a pointer and a length.
class Compiler {
    using Text = const std::string &;
    using Kind = shaderc_shader_kind;
    using Options = const CompileOptions &;

public:
    Compiler() : compiler_(shaderc_compiler_initialize()) {}
    bool IsValid() const { return bool(compiler_); }

    SpvCompilationResult CompileGlslToSpv(const char *source, size_t length, Kind kind, const char *name,
                                          const char *entry_point, Options options) const {
        return SpvCompilationResult(
            shaderc_compile_into_spv(compiler_.get(), source, length, kind, name, entry_point, options.handle()));
    }
    SpvCompilationResult CompileGlslToSpv(const char *source, size_t length, Kind kind, const char *name,
                                          Options options = {}) const {
        return CompileGlslToSpv(source, length, kind, name, "main", options);
    }
    SpvCompilationResult CompileGlslToSpv(Text source, Kind kind, const char *name, const char *entry_point,
                                          Options options) const {
        return CompileGlslToSpv(source.data(), source.size(), kind, name, entry_point, options);
    }
    SpvCompilationResult CompileGlslToSpv(Text source, Kind kind, const char *name,
                                          Options options = {}) const {
        return CompileGlslToSpv(source, kind, name, "main", options);
    }

    AssemblyCompilationResult CompileGlslToSpvAssembly(const char *source, size_t length, Kind kind, const char *name,
                                                       const char *entry_point, Options options) const {
        return AssemblyCompilationResult(
            shaderc_compile_into_spv_assembly(compiler_.get(), source, length, kind, name, entry_point, options.handle()));
    }
    AssemblyCompilationResult CompileGlslToSpvAssembly(const char *source, size_t length, Kind kind, const char *name,
                                                       Options options = {}) const {
        return CompileGlslToSpvAssembly(source, length, kind, name, "main", options);
    }
    AssemblyCompilationResult CompileGlslToSpvAssembly(Text source, Kind kind, const char *name, const char *entry_point,
                                                       Options options) const {
        return CompileGlslToSpvAssembly(source.data(), source.size(), kind, name, entry_point, options);
    }
    AssemblyCompilationResult CompileGlslToSpvAssembly(Text source, Kind kind, const char *name,
                                                       Options options = {}) const {
        return CompileGlslToSpvAssembly(source, kind, name, "main", options);
    }

    PreprocessedSourceCompilationResult PreprocessGlsl(const char *source, size_t length, Kind kind, const char *name,
                                                       Options options) const {
        return PreprocessedSourceCompilationResult(
            shaderc_compile_into_preprocessed_text(compiler_.get(), source, length, kind, name, "main", options.handle()));
    }
    PreprocessedSourceCompilationResult PreprocessGlsl(Text source, Kind kind, const char *name, Options options) const {
        return PreprocessGlsl(source.data(), source.size(), kind, name, options);
    }

    SpvCompilationResult AssembleToSpv(const char *source, size_t length, Options options = {}) const {
        return SpvCompilationResult(shaderc_assemble_into_spv(compiler_.get(), source, length, options.handle()));
    }
    SpvCompilationResult AssembleToSpv(Text source, Options options = {}) const {
        return AssembleToSpv(source.data(), source.size(), options);
    }

private:
    std::unique_ptr<shaderc_compiler, detail::Release> compiler_;
};

}

#endif
