# A build that knows nothing of nanoshade. With the folder of `nanoshade links` first on PATH, it uses it all the same.
cmake_minimum_required(VERSION 3.24)
project(shaders NONE)
find_package(Vulkan REQUIRED COMPONENTS glslc glslangValidator)

foreach(name sky.frag "wet ground.frag" quad.vert)
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    add_custom_command(
        OUTPUT "${output}.spv"
        COMMAND Vulkan::glslc -O -MD -MF "${output}.spv.d" -o "${output}.spv" "${source}"
        MAIN_DEPENDENCY "${source}" DEPFILE "${output}.spv.d" VERBATIM)
    add_custom_command(
        OUTPUT "${output}.h"
        COMMAND Vulkan::glslangValidator -V --quiet --vn words --depfile "${output}.h.d" -o "${output}.h" "${source}"
        DEPENDS "${source}" DEPFILE "${output}.h.d" VERBATIM)
    list(APPEND outputs "${output}.spv" "${output}.h")
endforeach()
add_custom_target(shaders ALL DEPENDS ${outputs})
