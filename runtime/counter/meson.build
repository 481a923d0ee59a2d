zydis = cc.find_library('Zydis', has_headers: ['Zydis/Zydis.h'], required: false)
if (host_machine.cpu_family() != 'x86_64' or not zydis.found()
    or not cc.has_header_symbol('Zydis/Zydis.h', 'ZydisDecoderDecodeFull'))
  subdir_done()
endif

# The guest's vector registers and fs stay in place while the engine runs, so the engine's own code
# uses neither. It is linked low so that translated code reaches its data with 32-bit addresses.
executable('tare-counter',
  'block.c', 'branch.c', 'cache.c', 'callstack.c', 'clock.c', 'cpu.c', 'decode.c', 'dispatch.c',
  'emit.c', 'entropy.c', 'entry.c', 'exec.c', 'executable.c', 'files.c', 'futex.c', 'gate.S',
  'hooks.S', 'host.c', 'loader.c', 'main.c', 'mapping.c', 'memory.c', 'modules.c', 'output.c',
  'process.c', 'procfs.c', 'profile.c', 'recover.c', 'run.c', 'scheduler.c', 'sigframe.c',
  'signals.c', 'string.c', 'syscall.c', 'tally.c', 'thread.c', 'translate.c', 'waits.c', 'watch.c',
  c_args: ['-ffreestanding', '-mgeneral-regs-only', '-mno-red-zone', '-fno-pie',
    '-fno-stack-protector', '-fcf-protection=none', '-fvisibility=hidden', '-U_FORTIFY_SOURCE'],
  link_args: ['-no-pie', '-Wl,-Ttext-segment=0x58000000', '-Wl,-z,now', '-Wl,-z,noexecstack'],
  dependencies: zydis,
  override_options: ['optimization=2', 'b_sanitize=none', 'b_pie=false', 'b_lto=false',
    'b_coverage=false'],
  install: true, install_dir: companion_dir)
