// Vendor, model and caches are those of a Haswell, as under Valgrind: glibc picks its string
// routines and their thresholds from them, so they must not follow the host.
#include "cpu.h"

#include <cpuid.h>

#include "base/output.h"

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} Answer;

typedef struct {
    const char *name;
    uint32_t features;          // leaf 1, ecx
    uint32_t extended_features; // leaf 7, ebx
    uint32_t amd_features;      // leaf 0x80000001, ecx
    uint64_t components;        // XCR0
} Profile;

enum {
    V2_FEATURES = bit_SSE3 | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                  bit_XSAVE | bit_OSXSAVE,
    V3_FEATURES = V2_FEATURES | bit_PCLMUL | bit_FMA | bit_MOVBE | bit_AES | bit_AVX | bit_F16C,
    V3_EXTENDED = bit_BMI | bit_AVX2 | bit_BMI2,
    V4_EXTENDED =
        V3_EXTENDED | bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL,
    FAST_STRINGS = 1 << 9, // only advice, so any host can be said to have it
    SAVED_COMPONENTS = 0xe7,
    BASIC_FEATURES = 0x1f8bfbff, // leaf 1, edx
    LAST_LEAF = 0xd,
};

static const Profile PROFILES[] = {
    {"x86-64-v3", V3_FEATURES, V3_EXTENDED, bit_LAHF_LM | bit_LZCNT, 0x7},
    {"x86-64-v2", V2_FEATURES, 0, bit_LAHF_LM, 0x3},
    {"x86-64-v4", V3_FEATURES, V4_EXTENDED, bit_LAHF_LM | bit_LZCNT, 0xe7},
};

// 32 KiB of data, 32 KiB of instructions, 256 KiB and 8 MiB.
static const Answer CACHES[] = {
    {0x1c004121, 0x01c0003f, 0x003f, 0},
    {0x1c004122, 0x01c0003f, 0x003f, 0},
    {0x1c004143, 0x01c0003f, 0x01ff, 0},
    {0x1c03c163, 0x03c0003f, 0x1fff, 6},
};

// The size and offset of each XSAVE component.
static const Answer COMPONENTS[] = {
    [2] = {256, 576}, [5] = {64, 1088}, [6] = {512, 1152}, [7] = {1024, 1664}};

static const char BRAND[48] = "tare counting engine";

// Those for which common libraries have other algorithms. Leaf 7 has their bits, in ebx and ecx.
typedef struct {
    const char *name;
    uint64_t bit;
} Extension;

static const Extension EXTENSIONS[] = {
    {"SHA", bit_SHA},
    {"ADX", bit_ADX},
    {"AVX2", bit_AVX2},
    {"AVX-512", bit_AVX512F},
    {"VAES", (uint64_t)bit_VAES << 32},
    {"VPCLMULQDQ", (uint64_t)bit_VPCLMULQDQ << 32},
    {"GFNI", (uint64_t)bit_GFNI << 32},
};

static const Profile *profile;
static uint64_t host_extensions;
static uint32_t added_extensions;
static Profile host;
static uint32_t state_size;

static Answer ask_host(uint32_t leaf, uint32_t subleaf)
{
    Answer answer;
    __cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}

static bool host_has(const Profile *wanted)
{
    return !(wanted->features & ~host.features) &&
           !(wanted->extended_features & ~host.extended_features) &&
           !(wanted->amd_features & ~host.amd_features) && !(wanted->components & ~host.components);
}

void cpu_init(const char *name, bool extends)
{
    host.features = ask_host(1, 0).ecx;
    if (!(host.features & bit_OSXSAVE))
        refuse("this processor has no XSAVE");
    Answer extensions = ask_host(7, 0);
    host.extended_features = extensions.ebx;
    host_extensions = (uint64_t)extensions.ecx << 32 | extensions.ebx;
    host.amd_features = ask_host(0x80000001, 0).ecx;
    uint32_t enabled, high;
    __asm__("xgetbv" : "=a"(enabled), "=d"(high) : "c"(0));
    host.components = enabled & SAVED_COMPONENTS;
    state_size = offsetof(VectorState, extended_registers);
    for (size_t i = 0; i < COUNT_OF(COMPONENTS); i++)
        if (host.components >> i & 1)
            state_size = MAXIMUM(state_size, COMPONENTS[i].eax + COMPONENTS[i].ebx);

    for (size_t i = 0; i < COUNT_OF(PROFILES) && !profile; i++)
        if ((!name || strcmp(name, PROFILES[i].name) == 0) && host_has(&PROFILES[i]))
            profile = &PROFILES[i];
    if (!profile)
        refuse("this processor does not offer the CPU profile");
    // The others would tell apart most of the machines that are in use.
    added_extensions = extends && !name ? host.extended_features & (bit_SHA | bit_ADX) : 0;
}

static void list_extensions(char *list, uint64_t bits)
{
    Text text;
    text_set(&text, "");
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
        text_append(&text, bits & EXTENSIONS[i].bit && text.length ? ", " : "");
        text_append(&text, bits & EXTENSIONS[i].bit ? EXTENSIONS[i].name : "");
    }
    memcpy(list, text.bytes, text.length + 1);
}

void cpu_describe(RecordHeader *header)
{
    memcpy(header->cpu, profile->name, strlen(profile->name));
    list_extensions(header->added_extensions, added_extensions);
    list_extensions(header->hidden_extensions,
                    host_extensions & ~(uint64_t)(profile->extended_features | added_extensions));
}

bool cpu_asks_for_extensions(const Registers *registers)
{
    return (uint32_t)registers->rax == 7;
}

static Answer describe_components(uint32_t subleaf)
{
    // The guest's XSAVE runs on the host, and may write components that the profile hides.
    if (subleaf == 0)
        return (Answer){profile->components, state_size, state_size, 0};
    bool shown = subleaf < COUNT_OF(COMPONENTS) && profile->components >> subleaf & 1;
    return shown ? COMPONENTS[subleaf] : (Answer){0};
}

static Answer describe(uint32_t leaf, uint32_t subleaf)
{
    Answer answer = {0};
    switch (leaf) {
    case 0:
        return (Answer){LAST_LEAF, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx};
    case 1:
        return (Answer){0x306c3, 0x02100800, profile->features, BASIC_FEATURES};
    case 2:
        return (Answer){0x76036301, 0x00f0b6ff, 0, 0x00c10000};
    case 4:
        return subleaf < COUNT_OF(CACHES) ? CACHES[subleaf] : answer;
    case 7:
        return (Answer){
            .ebx = subleaf ? 0 : profile->extended_features | added_extensions | FAST_STRINGS};
    case 0xb:
        return subleaf == 0   ? (Answer){1, 2, 0x100, 2}
               : subleaf == 1 ? (Answer){4, 8, 0x201, 2}
                              : (Answer){0, 0, subleaf & 0xff, 2};
    case 0xd:
        return describe_components(subleaf);
    case 0x80000000:
        return (Answer){.eax = 0x80000008};
    case 0x80000001:
        return (Answer){.ecx = profile->amd_features, .edx = 0x2c100800};
    case 0x80000002 ... 0x80000004:
        memcpy(&answer, BRAND + (leaf - 0x80000002) * sizeof answer, sizeof answer);
        return answer;
    case 0x80000006:
        return (Answer){.ecx = 0x01006040};
    case 0x80000007:
        return (Answer){.edx = 0x100};
    case 0x80000008:
        return (Answer){.eax = 0x3027};
    default:
        return answer;
    }
}

void cpu_identify(Registers *registers)
{
    Answer answer = describe(registers->rax, registers->rcx);
    registers->rax = answer.eax;
    registers->rbx = answer.ebx;
    registers->rcx = answer.ecx;
    registers->rdx = answer.edx;
}

void cpu_read_control_register(Registers *registers)
{
    registers->rax = profile->components;
    registers->rdx = 0;
}

uint32_t cpu_hardware_capabilities(void)
{
    return BASIC_FEATURES;
}

uint32_t cpu_string_vector_bytes(void)
{
    return profile->extended_features & bit_AVX2 ? 32 : 16;
}

uint64_t cpu_vector_components(void)
{
    return host.components;
}

uint32_t cpu_vector_state_size(void)
{
    return state_size;
}

void cpu_save_vectors(VectorState *state)
{
    __asm__ volatile("xsave64 %0" : "+m"(*state) : "a"(host.components), "d"(0));
}

void cpu_load_vectors(const VectorState *state)
{
    __asm__ volatile("xrstor64 %0" : : "m"(*state), "a"(host.components), "d"(0));
}

void cpu_reset_vectors(void)
{
    static const VectorState INITIAL = {.mxcsr = 0x1f80};
    cpu_load_vectors(&INITIAL);
}
