# Linked into each shim that tare generates.
static_library('tare-calls',
  'binding.c', 'buffer.c', 'capture.c', 'objects.c', 'printf.c', 'recorder.c', 'site.c',
  'variadic.c', 'walk.c', 'walker.c',
  c_args: ['-U_FORTIFY_SOURCE', '-fno-plt'], gnu_symbol_visibility: 'hidden', pic: true,
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
  install: true, install_dir: companion_dir)
