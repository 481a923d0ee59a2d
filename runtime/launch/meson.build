# Static, so that it is smaller than the commands it starts and ignores their LD_PRELOAD.
executable('tare-launch', 'launch.c', 'layout.c', 'watch.c',
  include_directories: runtime_includes,
  override_options: ['optimization=2', 'b_sanitize=none'],
  link_args: '-static',
  install: true, install_dir: companion_dir)
