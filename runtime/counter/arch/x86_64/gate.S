// The routines and words that gate.h describes.
#include <sys/syscall.h>

#define HELPER_STACK_BYTES 16384

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

.macro word name, size=8
    label \name
    .zero \size
.endm

    .bss
    .balign 64
    word gate_totals, 512
    word gate_probe_value
    word gate_displaced
    word gate_spill
    word gate_second_spill
    word gate_target
    word gate_former_sp
    word gate_guest_sp
    word gate_site, 4
    word gate_exit, 4
    word gate_frame
resume_address:
    .zero 8
    .balign 16
helper_stack:
    .zero HELPER_STACK_BYTES

    .text
label gate_missed_jump
    movl $DISPATCH_MISSED_JUMP, gate_exit(%rip)
    jmp gate_leave
label gate_missed_call
    movl $DISPATCH_MISSED_CALL, gate_exit(%rip)
    jmp gate_leave
label gate_missed_return
    movl $DISPATCH_MISSED_RETURN, gate_exit(%rip)
label gate_leave
    mov %rsp, gate_guest_sp(%rip)
    mov gate_frame(%rip), %rsp
    pushfq
    .irp name, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp
    push %\name
    .endr
    push gate_guest_sp(%rip)
    .irp name, rbx, rdx, rcx, rax
    push %\name
    .endr
    // The guest may have set the direction or the alignment check flag.
    testl $0x40400, 128(%rsp)
    jz 1f
    push $2
    popfq
1:  mov %rsp, %rdi
    call dispatch_exit
resume:
    mov %rax, resume_address(%rip)
    .irp name, rax, rcx, rdx, rbx
    pop %\name
    .endr
    pop gate_guest_sp(%rip)
    .irp name, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    pop %\name
    .endr
    popfq
    mov gate_guest_sp(%rip), %rsp
    jmp *resume_address(%rip)

    .balign 32
label gate_ask
    mov %rsp, gate_guest_sp(%rip)
    mov $helper_stack + HELPER_STACK_BYTES - 8, %esp
    push %rax
    lahf
    seto %al
    .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10
    push %\name
    .endr
    call dispatch_quickly
    mov %rax, resume_address(%rip)
    .irp name, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\name
    .endr
    add $127, %al
    sahf
    pop %rax
    mov gate_probe_value(%rip), %r11
    mov gate_guest_sp(%rip), %rsp
    jmp *resume_address(%rip)

label gate_start
    mov %rdi, %rsp
begin:
    mov %rsp, %rdi
    call dispatch_begin
    jmp resume

label gate_clone
    mov %rcx, %r10
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz begin
    ret

label gate_syscall
    mov %rdi, %r11
    mov (%rsi), %rax
    mov 8(%rsi), %rdi
    mov 24(%rsi), %rdx
    mov 32(%rsi), %r10
    mov 40(%rsi), %r8
    mov 48(%rsi), %r9
    mov 16(%rsi), %rsi
label gate_syscall_check
    cmpl $0, (%r11)
    jne gate_syscall_abandon
label gate_syscall_instruction
    syscall
    ret
label gate_syscall_abandon
    mov $-512, %rax
    ret

label gate_copy
    mov %rdx, %rcx
label gate_copy_instruction
    rep movsb
    mov $1, %eax
    ret
label gate_copy_failed
    xor %eax, %eax
    ret

label gate_signal_return
    mov $SYS_rt_sigreturn, %eax
    syscall

    .section .note.GNU-stack, "", @progbits
