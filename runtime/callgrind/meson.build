executable('tare-callgrind', 'launcher.c',
  override_options: ['optimization=2', 'b_sanitize=none'],
  install: true, install_dir: companion_dir)
