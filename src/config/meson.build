core_sources += files(
  'codspeed.c',
  'config.c',
  'detect/cargo.c',
  'detect/cmake.c',
  'detect/detect.c',
  'detect/go.c',
  'detect/maven.c',
  'detect/meson.c',
  'detect/native.c',
  'detect/npm.c',
  'detect/python.c',
  'detect/survey.c',
  'edit.c',
  'gates.c',
  'keys.c',
  'shell.c',
  'shell_scanner.c',
  'starter.c',
  'words.c',
  'yaml.c',
)

core_sources += custom_target(input: 'workflow.yml', output: 'workflow_template.c',
  command: embed)
core_sources += custom_target(input: 'pipeline.yml', output: 'pipeline_template.c',
  command: embed)
