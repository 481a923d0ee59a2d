core_sources += files(
  'api.c',
  'call.c',
  'compiler.c',
  'constants.c',
  'declarations.c',
  'decoder.c',
  'description.c',
  'expectation.c',
  'foreground.c',
  'handles.c',
  'infer.c',
  'keywords.c',
  'latency.c',
  'listing.c',
  'literal.c',
  'mapping.c',
  'mention.c',
  'names.c',
  'ownership.c',
  'parser.c',
  'recording.c',
  'render.c',
  'shim.c',
  'shim_source.c',
  'stream.c',
  'tally.c',
  'tokens.c',
  'tracer.c',
  'type.c',
  'writer.c',
)

foreach name : ['opencl', 'sqlite', 'zlib']
  core_sources += custom_target(input: 'mappings' / name + '.yml',
    output: 'mapping_' + name + '.c', command: embed)
endforeach
core_sources += custom_target(input: meson.project_source_root() / 'runtime/calls/shim.h',
  output: 'shim_prologue.c', command: embed)
