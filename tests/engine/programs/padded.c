// Functions without unwinding tables that reach each other only by jumps, as V8's builtins do.
__asm__(".text\n"
        ".macro begin name; int3; int3; int3; .balign 32, 0xcc; \\name:; .endm\n"
        "begin first; jmp second; .size first, . - first\n"
        "begin second; lea third(%rip), %rax; jmp *%rax; .size second, . - second\n"
        "begin third; mov $100, %eax; 1: dec %eax; jnz 1b; ret; .size third, . - third\n");

int first(void);

int main(void)
{
    for (int i = 0; i < 10; i++)
        first();
    return 0;
}
