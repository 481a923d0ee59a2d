// The routines that hooks.h describes.
#include "arch/x86_64/hooks.h"

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

    .text
.macro leave_function
    mov (%rsp), %ecx
    movzwl %gs:(%rcx,%rcx), %ecx
    push cache_return_entries(,%rcx,8)
    mov gate_spill, %rcx
    ret $8
.endm

.macro restore_flags
    add $127, %al
    sahf
    mov gate_second_spill, %rax
.endm

    .balign 64
label hooks_return
    mov %rcx, gate_spill
    mov %rax, gate_second_spill
    lahf
    seto %al
    mov callstack_top, %rcx
    cmp FRAME_SP(%rcx), %rsp
    jne no_frame
    mov %rdx, gate_target
close_frame:
    movl $0, FRAME_OPENS(%rcx)
    mov gate_totals, %rdx
    sub FRAME_ENTERED_AT(%rcx), %rdx
    subq $FRAME_BYTES, callstack_top
    cmp FRAME_SP - FRAME_BYTES(%rcx), %rsp
    mov FRAME_EDGE(%rcx), %rcx
    je close_tail_call
    add %rdx, EDGE_INCLUSIVE(%rcx)
    mov gate_target, %rdx
    restore_flags
    leave_function

close_tail_call:
    add %rdx, EDGE_INCLUSIVE(%rcx)
    mov callstack_top, %rcx
    jmp close_frame

    .balign 32
no_frame:
    ja out_of_turn
    cmpq $0, gate_former_sp
    jne out_of_turn
    restore_flags
    leave_function

label hooks_return_slowly
    mov %rcx, gate_spill
    mov %rax, gate_second_spill
    lahf
    seto %al
out_of_turn:
    mov %rsp, gate_guest_sp
    mov $gate_helper_stack + HELPER_STACK_BYTES, %esp
    call callstack_on_return
    mov gate_guest_sp, %rsp
    restore_flags
    leave_function

.macro keeping_flags name, hook
    label \name
    push %rax
    lahf
    seto %al
    call \hook
    add $127, %al
    sahf
    pop %rax
    ret
.endm

    keeping_flags hooks_on_wrong_guess, callstack_on_wrong_guess
    keeping_flags hooks_on_call, callstack_on_call
    keeping_flags hooks_on_tail_call, callstack_on_tail_call
    keeping_flags hooks_on_stack_jump, callstack_on_stack_jump

label hooks_call_preserving
    pushfq
    .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
    push %\name
    .endr
    mov %rsp, %rbp
    and $-16, %rsp
    cld
    call *%rax
    mov %rbp, %rsp
    .irp name, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\name
    .endr
    // Only the direction flag matters here, and popf is slow.
    testb $4, 1(%rsp)
    jz 1f
    std
1:  add $8, %rsp
    ret

    .section .note.GNU-stack, "", @progbits
