zydis = cc.find_library('Zydis', has_headers: ['Zydis/Zydis.h'], required: false)
if (host_machine.cpu_family() != 'x86_64' or not zydis.found()
    or not cc.has_header_symbol('Zydis/Zydis.h', 'ZydisDecoderDecodeFull'))
  subdir_done()
endif

counter_sources = files(
  'arch/x86_64/block.c',
  'arch/x86_64/branch.c',
  'arch/x86_64/cpu.c',
  'arch/x86_64/decode.c',
  'arch/x86_64/describe.c',
  'arch/x86_64/emit.c',
  'arch/x86_64/gate.S',
  'arch/x86_64/recover.c',
  'arch/x86_64/repeat.c',
  'arch/x86_64/run.c',
  'arch/x86_64/sigframe.c',
  'arch/x86_64/translate.c',
  'core/cache.c',
  'core/directory.c',
  'core/dispatch.c',
  'core/host.c',
  'core/output.c',
  'core/string.c',
  'core/tally.c',
  'core/watch.c',
  'core/windows.c',
  'probes/counts.c',
  'probes/modules.c',
  'probes/places.c',
  'probes/prune.c',
  'probes/questions.c',
  'probes/returns.c',
  'probes/stacks.c',
  'probes/tree.c',
  'probes/tree_output.c',
)
subdir('linux')

counter_sources += custom_target('decode_table.c', output: 'decode_table.c', capture: true,
  command: executable('make-decode-table',
    'arch/x86_64/describe.c', 'arch/x86_64/make_decode_table.c',
    dependencies: zydis,
    override_options: ['optimization=2', 'b_sanitize=none', 'b_coverage=false']))

# The guest's vector registers and fs stay in place while the engine runs, so the engine's own code
# uses neither. It is linked low so that translated code reaches its data with 32-bit addresses.
executable('tare-counter', counter_sources,
  # Only quoted includes may look here, or linux/futex.h would hide the kernel's.
  implicit_include_directories: false,
  c_args: ['-iquote' + meson.current_source_dir(),
    '-ffreestanding', '-mgeneral-regs-only', '-mno-red-zone', '-fno-pie',
    '-fno-stack-protector', '-fcf-protection=none', '-fvisibility=hidden', '-U_FORTIFY_SOURCE'],
  link_args: ['-no-pie', '-Wl,-Ttext-segment=0x58000000', '-Wl,-z,now', '-Wl,-z,noexecstack'],
  dependencies: zydis,
  override_options: ['optimization=2', 'b_sanitize=none', 'b_pie=false', 'b_lto=false',
    'b_coverage=false'],
  install: true, install_dir: companion_dir)
