/* nanoshade's declaration of shaderc's C API: what a module is for. */
#ifndef SHADERC_ENV_H_
#define SHADERC_ENV_H_

#include <stdint.h>

typedef enum {
    shaderc_target_env_vulkan = 0,
    shaderc_target_env_opengl = 1,
    shaderc_target_env_opengl_compat = 2, /* Refused. */
    shaderc_target_env_webgpu = 3,        /* Refused. */
    shaderc_target_env_default = 0
} shaderc_target_env;

/* Vulkan's are the values of VK_API_VERSION_1_0 and its like. */
typedef enum {
    shaderc_env_version_vulkan_1_0 = 0x400000,
    shaderc_env_version_vulkan_1_1 = 0x401000,
    shaderc_env_version_vulkan_1_2 = 0x402000,
    shaderc_env_version_vulkan_1_3 = 0x403000,
    shaderc_env_version_vulkan_1_4 = 0x404000,
    shaderc_env_version_opengl_4_5 = 450,
    shaderc_env_version_webgpu = 451
} shaderc_env_version;

/* As the second word of a module has it. */
typedef enum {
    shaderc_spirv_version_1_0 = 0x10000,
    shaderc_spirv_version_1_1 = 0x10100,
    shaderc_spirv_version_1_2 = 0x10200,
    shaderc_spirv_version_1_3 = 0x10300,
    shaderc_spirv_version_1_4 = 0x10400,
    shaderc_spirv_version_1_5 = 0x10500,
    shaderc_spirv_version_1_6 = 0x10600
} shaderc_spirv_version;

#endif
