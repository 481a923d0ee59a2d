zydis = cc.find_library('Zydis', has_headers: ['Zydis/Zydis.h'], required: false)
if (host_machine.cpu_family() != 'x86_64' or not zydis.found()
    or not cc.has_header_symbol('Zydis/Zydis.h', 'ZydisDecoderDecodeFull'))
  subdir_done()
endif

port = 'arch' / host_machine.cpu_family()
# Only quoted includes may look here, or a file in linux/ could hide one of the kernel's.
quoted_includes = ['-iquote' + meson.current_source_dir(),
  '-iquote' + meson.current_source_dir() / port]
counter_sources = []
foreach layer : ['base', port, 'core', 'probes', 'linux']
  subdir(layer)
endforeach

decode_table = custom_target('decode_table.c', output: 'decode_table.c', capture: true,
  command: executable('make-decode-table',
    'arch/x86_64/describe.c', 'arch/x86_64/make_decode_table.c',
    implicit_include_directories: false, c_args: quoted_includes, dependencies: zydis,
    override_options: ['optimization=2', 'b_sanitize=none', 'b_coverage=false']))

# The guest's vector registers and fs stay in place while the engine runs, so the engine's own code
# uses neither. It is linked low so that translated code reaches its data with 32-bit addresses.
executable('tare-counter', counter_sources, decode_table,
  implicit_include_directories: false,
  c_args: quoted_includes + [
    '-ffreestanding', '-mgeneral-regs-only', '-mno-red-zone', '-fno-pie',
    '-fno-stack-protector', '-fcf-protection=none', '-fvisibility=hidden', '-U_FORTIFY_SOURCE'],
  link_args: ['-no-pie', '-Wl,-Ttext-segment=0x44000000', '-Wl,-z,now', '-Wl,-z,noexecstack'],
  dependencies: zydis,
  override_options: ['optimization=2', 'b_sanitize=none', 'b_pie=false', 'b_lto=true',
    'b_coverage=false'],
  install: true, install_dir: companion_dir)
