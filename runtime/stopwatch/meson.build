shared_library('tare-stopwatch',
  'catch2.c', 'criterion.c', 'google_benchmark.c', 'jmh.c', 'libtest.c', 'node.c',
  'stopwatch.c', 'timer_site.c', 'window.c',
  c_args: ['-fasynchronous-unwind-tables'],
  link_args: ['-Wl,-z,now', '-Wl,-Bsymbolic-functions'],
  include_directories: [runtime_includes, public_includes],
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2', 'b_sanitize=none'],
  install: true, install_dir: companion_dir)
