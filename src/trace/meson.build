foreach name : ['opencl', 'sqlite', 'zlib']
  generated_sources += custom_target(input: 'mappings' / name + '.yml',
    output: 'mapping_' + name + '.c', command: embed)
endforeach
generated_sources += custom_target(input: meson.project_source_root() / 'runtime/calls/shim.h',
  output: 'shim_prologue.c', command: embed)
