generated_sources += custom_target(input: 'workflow.yml', output: 'workflow_template.c',
  command: embed)
