// The processor that the guest is shown, and the real one's vector state.
#pragma once

#include "gate.h"
#include "record.h"

// The standard XSAVE layout, up to AVX-512.
typedef struct {
    _Alignas(64) uint8_t x87_control[24];
    uint32_t mxcsr;
    uint32_t mxcsr_mask;
    uint8_t legacy_registers[432];
    uint32_t kernel_magic;
    uint32_t kernel_frame_size;
    uint64_t kernel_components;
    uint32_t kernel_state_size;
    uint32_t kernel_padding[7];
    uint64_t components;
    uint64_t header_rest[7];
    uint8_t extended_registers[2240];
} VectorState;

// Refuses a profile that is unknown or that the host lacks. NULL picks the default, to which
// `extends` adds the host's SHA and ADX.
void cpu_init(const char *name, bool extends);
// Fills in the profile and the extensions.
void cpu_describe(RecordHeader *header);
// At a KIND_CPUID.
bool cpu_asks_for_extensions(const Registers *registers);

void cpu_identify(Registers *registers);
void cpu_read_control_register(Registers *registers);
uint32_t cpu_hardware_capabilities(void);
// The size of the vectors that glibc's string routines use on the processor shown.
uint32_t cpu_string_vector_bytes(void);

uint64_t cpu_vector_components(void);
uint32_t cpu_vector_state_size(void);
void cpu_save_vectors(VectorState *state);
void cpu_load_vectors(const VectorState *state);
void cpu_reset_vectors(void);
