shared_library('tare-alloc',
  'exec.c', 'frame_rule.c', 'jvm.c', 'malloc.c', 'mappings.c', 'new.c', 'recorder.c', 'stacks.c',
  'unwind.c',
  c_args: ['-fasynchronous-unwind-tables', '-fno-builtin', '-fno-plt', '-U_FORTIFY_SOURCE',
           '-U_FILE_OFFSET_BITS'],
  link_args: ['-Wl,-z,now'],
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2', 'b_sanitize=none'],
  install: true, install_dir: companion_dir)
