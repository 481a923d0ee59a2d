// What a generated shim and the recorder linked into it know of each other. This text is compiled
// after the traced header, so it includes nothing and every name has a prefix.
#ifndef TARE_SHIM_H
#define TARE_SHIM_H

#pragma GCC visibility push(hidden)

typedef unsigned long long TareValue;

typedef struct {
    const char *tare_symbol;
    void *tare_wrapper; // null if it has none
} TareFunction;

// Sorted by symbol.
extern const TareFunction tare_functions[];
extern const unsigned tare_function_count;

// Lives in the wrapper's frame for the length of one call.
typedef struct {
    TareValue *tare_values;     // the arguments, then room for the result
    void *tare_frame;           // the caller's stack pointer
    const void *tare_registers; // of a variadic function: its VariadicRegisters
    unsigned tare_function;
    unsigned tare_is_recorded;
    void *tare_target;
} TareCall;

// Returns the function to forward the call to.
void *tare_enter(TareCall *tare_call, unsigned tare_function, TareValue *tare_values,
                 void *tare_caller, void *tare_frame);
void tare_leave(TareCall *tare_call);

static __inline__ TareValue tare_real(double tare_number)
{
    TareValue tare_bits;
    __builtin_memcpy(&tare_bits, &tare_number, sizeof tare_bits);
    return tare_bits;
}

static __inline__ void tare_long_real(TareValue *tare_two_values, long double tare_number)
{
    __builtin_memcpy(tare_two_values, &tare_number, sizeof tare_number);
}

#pragma GCC visibility pop

#endif
