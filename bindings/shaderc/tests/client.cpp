// A client of the C++ classes, which builds with shaderc's header and with ours.
#include <cassert>
#include <shaderc/shaderc.hpp>

struct Includer : shaderc::CompileOptions::IncluderInterface {
    shaderc_include_result *GetInclude(const char *, shaderc_include_type, const char *, size_t) override {
        return new shaderc_include_result{"size.h", 6, "layout(local_size_x = N) in;", 28, nullptr};
    }
    void ReleaseInclude(shaderc_include_result *answer) override { delete answer; }
};

int main() {
    const std::string source = "#version 450\n#include \"size.h\"\nvoid main() {}\n";
    const auto kind = shaderc_compute_shader;
    const shaderc::Compiler compiler;
    shaderc::CompileOptions first;
    first.SetIncluder(std::unique_ptr<Includer>(new Includer));
    first.AddMacroDefinition("N", "42");
    first.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
    const shaderc::CompileOptions options(first);

    shaderc::SpvCompilationResult module;
    assert(compiler.IsValid() && module.GetCompilationStatus() == shaderc_compilation_status_null_result_object);
    module = compiler.CompileGlslToSpv(source, kind, "a.comp", options);
    const std::vector<uint32_t> words(module.cbegin(), module.cend());
    assert(words.at(1) == shaderc_spirv_version_1_3);

    const auto listing = compiler.CompileGlslToSpvAssembly(source.data(), source.size(), kind, "a.comp", "main", options);
    const std::string text(listing.begin(), listing.end());
    assert(text.find("LocalSize 42 1 1") != std::string::npos);
    module = compiler.AssembleToSpv(text, options);
    assert(size_t(module.end() - module.begin()) == words.size());

    assert(compiler.PreprocessGlsl(source, kind, "a.comp", options).GetNumErrors() == 0);
    assert(compiler.CompileGlslToSpv(source, kind, "a.comp").GetErrorMessage().find("a.comp:2: error") == 0);
}
