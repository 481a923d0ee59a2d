core_sources += files(
  'command.c',
  'harness.c',
  'hooks/attendant.c',
  'hooks/client_results.c',
  'hooks/client_windows.c',
  'hooks/clients.c',
  'hooks/conversation.c',
  'hooks/fifos.c',
  'hooks/harness_report.c',
  'hooks/hooks.c',
  'hooks/libtare.c',
  'hooks/node_flags.c',
)
