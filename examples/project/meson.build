# The same build as in CMakeLists.txt.
project('shaders')
glslc = find_program('glslc')
glslang = find_program('glslang', 'glslangValidator')

foreach name : ['sky.frag', 'wet ground.frag', 'quad.vert']
  custom_target(
    input: 'shaders' / name, output: name + '.spv', depfile: name + '.spv.d', build_by_default: true,
    command: [glslc, '-O', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
  custom_target(
    input: 'shaders' / name, output: name + '.h', depfile: name + '.h.d', build_by_default: true,
    command: [glslang, '-V', '--quiet', '--vn', 'words', '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
endforeach
