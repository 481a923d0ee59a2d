core_sources += files(
  'absolute_paths.c',
  'codspeed.c',
  'config.c',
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
