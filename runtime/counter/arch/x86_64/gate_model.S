// The way from a stub into the model of cycles; see emit_model.h. The stub has pushed its subject,
// and r11 holds the second argument.
#define TRAP_FLAG 0x100
#define DIRECTION_FLAG 0x400

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

.macro gate name, function
    .balign 32
    label \name
    push %rax
    lahf
    seto %al
    .irp saved, rax, rcx, rdx, rsi, rdi, r8, r9, r10
    push %\saved
    .endr
    mov 80(%rsp), %edi
    mov %r11, %rsi
    cmpb $0, encoding_may_set_direction(%rip)
    jne 2f
3:  call \function
1:  .irp saved, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\saved
    .endr
    add $127, %al
    sahf
    pop %rax
    mov gate_probe_value(%rip), %r11
    ret
2:  pushfq
    pop %rax
    test $DIRECTION_FLAG, %eax
    jz 3b
    cld
    call \function
    std
    jmp 1b
.endm

    .text
    gate gate_on_access, model_on_access
    gate gate_on_outcome, model_on_outcome
    gate gate_on_target, model_on_target
    gate gate_on_repeat, model_on_repeat

label gate_begin_stepping
    pushfq
    orl $TRAP_FLAG, (%rsp)
    popfq
    jmp *gate_model_way_back(%rip)

    .bss
    .balign 8
label gate_model_way_back
    .zero 8

    .section .note.GNU-stack, "", @progbits
