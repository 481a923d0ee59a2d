// A program with no C library, whose every instruction is known: it exits with status 7.
__asm__(".globl _start; _start: mov $60, %eax; mov $7, %edi; syscall");

__attribute__((used)) static char initialised[8] = "data", zeroed[8192];
