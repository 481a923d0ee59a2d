// C cannot forward "...", so on x86-64 a variadic function's wrapper is a jump to the code below,
// with the function's number in r11. It calls the target with the registers and the stack just as
// the caller left them, which means keeping the return address somewhere else meanwhile.
#include "variadic.h"

#include "buffer.h"
#include "recorder.h"
#include "shim.h"

#ifdef __x86_64__

enum { MAX_PENDING = 8, FIRST_SAVED_VECTOR = 8 };

typedef struct {
    void *saved_rbx, *return_address; // at offsets that the assembly knows
    void *volatile owner;             // the stack address of the call that uses it, or NULL
    TareCall call;
    TareValue values[ARGUMENT_REGISTERS + 1];
    VariadicRegisters registers;
} Pending;

typedef struct {
    void *target;
    Pending *pending; // NULL if the return is not to be recorded
} Forwarding;

Forwarding tare_variadic_enter(unsigned function, const TareValue *registers, void **stack);
void tare_variadic_leave(Pending *pending, TareValue result);

// A call left by longjmp or an exception keeps its place until another is made from there.
static Pending *claim(void *stack)
{
    static THREAD_LOCAL Pending pool[MAX_PENDING];

    bool is_tail_call = is_variadic_tail_call(*(void **)stack);
    for (Pending *pending = pool; pending < pool + MAX_PENDING; pending++)
        if (!pending->owner || (pending->owner == stack && !is_tail_call)) {
            pending->owner = stack;
            return pending;
        }
    return NULL;
}

Forwarding tare_variadic_enter(unsigned function, const TareValue *registers, void **stack)
{
    Pending spare;
    Pending *claimed = claim(stack), *pending = claimed ?: &spare;
    for (size_t i = 0; i < ARGUMENT_REGISTERS; i++)
        pending->values[i] = pending->registers.integers[i] = registers[i];
    for (size_t i = 0; i < VECTOR_REGISTERS; i++)
        pending->registers.vectors[i][0] = registers[FIRST_SAVED_VECTOR + 2 * i];
    pending->registers.stack = (uintptr_t)(stack + 1);
    void *frame = stack + 1 - is_variadic_tail_call(*stack);
    pending->call = (TareCall){pending->values, frame, &pending->registers, function};
    void *target = recorder_enter(&pending->call, *stack);
    return (Forwarding){target, claimed};
}

void tare_variadic_leave(Pending *pending, TareValue result)
{
    if (pending->call.tare_is_recorded) {
        const FunctionPlan *plan = &buffers_control->plans[pending->call.tare_function];
        pending->values[plan->argument_count] = result;
        tare_leave(&pending->call);
    }
    pending->owner = NULL;
}

// While the target runs, rbx points to the Pending, and the unwind table says so. The frame is
// described as one word deep, because unwinders tell frames apart by their address.
__asm__(".text\n"
        ".globl tare_variadic, tare_variadic_return\n"
        ".hidden tare_variadic, tare_variadic_return\n"
        ".type tare_variadic, @function\n"
        ".macro each_argument move_integer, move_vector\n"
        "  .set offset, 0\n"
        "  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10\n"
        "    \\move_integer \\register\n"
        "    .set offset, offset + 8\n"
        "  .endr\n"
        "  .irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7\n"
        "    \\move_vector \\register\n"
        "    .set offset, offset + 16\n"
        "  .endr\n"
        ".endm\n"
        ".macro save_integer register\n mov %\\register, offset(%rsp)\n.endm\n"
        ".macro load_integer register\n mov offset(%rsp), %\\register\n.endm\n"
        ".macro save_vector register\n movups %\\register, offset(%rsp)\n.endm\n"
        ".macro load_vector register\n movups offset(%rsp), %\\register\n.endm\n"
        "tare_variadic:\n"
        "  .cfi_startproc\n"
        "  sub $200, %rsp\n"
        "  .cfi_adjust_cfa_offset 200\n"
        "  each_argument save_integer, save_vector\n"
        "  mov %r11d, %edi\n"
        "  mov %rsp, %rsi\n"
        "  lea 200(%rsp), %rdx\n"
        "  call tare_variadic_enter\n"
        "  mov %rax, %r11\n"
        "  mov %rdx, 56(%rsp)\n" // comes back as r10
        "  each_argument load_integer, load_vector\n"
        "  add $200, %rsp\n"
        "  .cfi_adjust_cfa_offset -200\n"
        "  test %r10, %r10\n"
        "  jnz 1f\n"
        "  jmp *%r11\n"
        "1:mov %rbx, (%r10)\n"
        "  mov %r10, %rbx\n"
        "  .cfi_escape 0x10, 3, 2, 0x73, 0\n" // rbx is saved at rbx + 0
        "  pop 8(%rbx)\n"
        "  .cfi_escape 0x10, 16, 2, 0x73, 8\n" // the return address at rbx + 8
        "  .cfi_escape 0x14, 7, 1\n"           // the caller's rsp is the frame's address - 8
        "  call *%r11\n"
        "tare_variadic_return:\n"
        "  push 8(%rbx)\n"
        "  .cfi_offset 16, -8\n"
        "  .cfi_restore 7\n"
        "  mov %rbx, %rdi\n"
        "  mov (%rbx), %rbx\n"
        "  .cfi_restore 3\n"
        "  mov %rax, %rsi\n"
        "  push %rax\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  call tare_variadic_leave\n"
        "  pop %rax\n"
        "  .cfi_adjust_cfa_offset -8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size tare_variadic, . - tare_variadic\n");

#endif
