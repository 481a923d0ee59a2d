#include "classify.h"

#include <Zydis/Zydis.h>

enum { FIRST_VECTOR = 16, FIRST_MASK = 48, FLAGS = 56 };

typedef struct {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoding;

// How names start, each with a space after it. The first row that has one decides.
typedef struct {
    Operation operation;
    const char *starts;
} Family;

// Less the "v" of AVX.
static const Family VECTOR_FAMILIES[] = {
    {OPERATION_COMPOUND, "gather pgather scatter pscatter pcmpestr pcmpistr dpp phadd phsub hadd "
                         "hsub mpsadbw maskmov pmaskmov "},
    {OPERATION_SHUFFLE, "pmovsx pmovzx pshuf shuf punpck unpck pack palignr perm insert extract "
                        "pinsr broadcast pbroadcast pslldq psrldq movhl movlh "},
    {OPERATION_CONVERT, "cvt movmsk pmovmsk pextr ptest test comis ucomis round rcp rsqrt "},
    {OPERATION_MOVE, "mov lddqu "},
    {OPERATION_FLOAT_ADD, "add sub min max cmp "},
    {OPERATION_VECTOR_MULTIPLY, "mul fm fnm pmul pmadd psad pdp "},
    {OPERATION_FLOAT_DIVIDE, "div "},
    {OPERATION_SQUARE_ROOT, "sqrt "},
    {OPERATION_HASH_ROUND, "sha1rnds sha256rnds "},
    {OPERATION_CIPHER, "aes pclmul sha gf2p "},
    {OPERATION_VECTOR, " "},
};

static const Family OTHER_FAMILIES[] = {
    {OPERATION_COMPOUND, "pushf popf rcl rcr loop ldmxcsr vldmxcsr fldcw std "},
    {OPERATION_COUNT_BITS, "popcnt lzcnt tzcnt "},
    {OPERATION_SCAN_BITS, "bsf bsr shld shrd "},
    {OPERATION_MOVE, "mov push pop leave prefetch vzero sfence "},
    {OPERATION_SHIFT, "sh sa ro bt cmov set adc adox sbb "},
    {OPERATION_MULTIPLY, "imul crc32 pdep pext "},
    {OPERATION_WIDE_MULTIPLY, "mul "},
    {OPERATION_DIVIDE, "div idiv "},
    {OPERATION_FENCE, "mfence lfence rdtsc clflush "},
    {OPERATION_MICROCODED, "pause cpuid xsave xrstor fxsave fxrstor rdrand rdseed fsin fcos fptan "
                           "fpatan fyl2x f2xm1 "},
    {OPERATION_FLOAT_REMAINDER, "fprem "},
    {OPERATION_FLOAT_DIVIDE, "fdiv "},
    {OPERATION_SQUARE_ROOT, "fsqrt "},
    {OPERATION_CONVERT, "f "},
    {OPERATION_SIMPLE, " "},
};

static const char CLEARS_ITSELF[] = "xor sub pxor psub pcmpeq pcmpgt ";

static bool starts_with_any(const char *name, const char *starts)
{
    while (*starts) {
        size_t same = 0;
        while (name[same] == starts[same])
            same++;
        if (starts[same] == ' ')
            return true;
        while (*starts++ != ' ')
            ;
    }
    return false;
}

static const char *name_of(const Decoding *decoding, bool is_vector)
{
    const char *name = ZydisMnemonicGetString(decoding->instruction.mnemonic);
    return name + (is_vector && *name == 'v');
}

static Operation named_operation(const Decoding *decoding, bool is_vector)
{
    const Family *family = is_vector ? VECTOR_FAMILIES : OTHER_FAMILIES;
    while (!starts_with_any(name_of(decoding, is_vector), family->starts))
        family++;
    return family->operation;
}

static Operation operation_of(const Decoding *decoding, const Effects *effects)
{
    const ZydisDecodedInstruction *instruction = &decoding->instruction;
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_COND_BR)
        return OPERATION_BRANCH;
    if (category == ZYDIS_CATEGORY_UNCOND_BR)
        return instruction->raw.imm[0].is_relative ? OPERATION_JUMP : OPERATION_COMPUTED_JUMP;
    if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET)
        return OPERATION_CALL;
    if (instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
        (instruction->mnemonic == ZYDIS_MNEMONIC_XCHG && effects->has_operand))
        return OPERATION_LOCKED;

    Operation operation = named_operation(decoding, effects->is_vector);
    bool uses_general = (uint16_t)(effects->reads | effects->writes);
    if (operation == OPERATION_MOVE && effects->is_vector && uses_general)
        return OPERATION_CONVERT;
    if (operation == OPERATION_MULTIPLY && instruction->operand_count_visible == 1)
        return OPERATION_WIDE_MULTIPLY;
    if (operation == OPERATION_DIVIDE && instruction->operand_width == 64)
        return OPERATION_WIDE_DIVIDE;
    return operation;
}

static uint8_t number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return whole - ZYDIS_REGISTER_RAX;
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return FIRST_VECTOR + whole - ZYDIS_REGISTER_ZMM0;
    if (name >= ZYDIS_REGISTER_K1 && name <= ZYDIS_REGISTER_K7)
        return FIRST_MASK + name - ZYDIS_REGISTER_K0;
    return NO_REGISTER;
}

static uint64_t bit_of(uint8_t number)
{
    return number == NO_REGISTER || number == RSP ? 0 : UINT64_C(1) << number;
}

static void note_register(Effects *effects, const ZydisDecodedOperand *operand)
{
    uint8_t number = number_of(operand->reg.value);
    // What is written in part, or only on a condition, waits for its former value.
    bool merges = operand->size < 32 || operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || merges)
        effects->reads |= bit_of(number);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        effects->writes |= bit_of(number);
    effects->is_vector |= number >= FIRST_VECTOR && number != NO_REGISTER;
}

static void note_memory(Effects *effects, const ZydisDecodedInstruction *instruction,
                        const ZydisDecodedOperand *operand)
{
    uint8_t base = number_of(operand->mem.base), index = number_of(operand->mem.index);
    if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM) {
        effects->reads |= bit_of(base) | bit_of(index);
        return;
    }
    effects->loads |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
    effects->stores |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
    if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT || !instruction->raw.modrm.offset)
        return;
    effects->has_operand = true;
    effects->is_computed = (bit_of(base) | bit_of(index)) && instruction->address_width == 64 &&
                           operand->mem.segment != ZYDIS_REGISTER_FS;
    effects->base = base;
    effects->index = index;
    effects->scale_shift = __builtin_ctz(operand->mem.scale ?: 1);
    effects->displacement_offset = instruction->raw.disp.offset;
    effects->displacement_bytes = instruction->raw.disp.size / 8;
    effects->displacement_unit = effects->displacement_bytes == 1 ? operand->mem.disp.value : 1;
}

// As `xor %eax, %eax` does, whose result waits for nothing.
static bool clears_itself(const Decoding *decoding, const Effects *effects)
{
    size_t count = decoding->instruction.operand_count_visible;
    const ZydisDecodedOperand *last = &decoding->operands[count ? count - 1 : 0];
    return count >= 2 && last[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last[0].reg.value == last[-1].reg.value &&
           starts_with_any(name_of(decoding, effects->is_vector), CLEARS_ITSELF);
}

// AVX-512 multiplies a short displacement by a unit, which shows once the displacement is 1.
static bool decode_with_unit(const uint8_t *bytes, size_t length, Decoding *decoding)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction *instruction = &decoding->instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&decoder, &context, bytes, length, instruction)))
        return false;
    instruction->raw.disp.value = 1;
    return ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, instruction,
                                                   decoding->operands, instruction->operand_count));
}

Effects classify(const uint8_t *bytes, size_t length)
{
    Decoding decoding;
    const ZydisDecodedInstruction *instruction = &decoding.instruction;
    Effects effects = {.base = NO_REGISTER, .index = NO_REGISTER};
    if (!decode_with_unit(bytes, length, &decoding) ||
        instruction->mnemonic == ZYDIS_MNEMONIC_NOP ||
        instruction->mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        return effects;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        if (decoding.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            note_register(&effects, &decoding.operands[i]);
        else if (decoding.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            note_memory(&effects, instruction, &decoding.operands[i]);
    }
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    if (flags && flags->tested)
        effects.reads |= bit_of(FLAGS);
    if (flags && flags->modified)
        effects.writes |= bit_of(FLAGS);
    if (clears_itself(&decoding, &effects))
        effects.reads = 0;
    effects.prefetches = instruction->meta.category == ZYDIS_CATEGORY_PREFETCH;
    effects.pushes = instruction->meta.category == ZYDIS_CATEGORY_PUSH;
    effects.pops = instruction->meta.category == ZYDIS_CATEGORY_POP ||
                   instruction->mnemonic == ZYDIS_MNEMONIC_LEAVE;
    effects.operation = operation_of(&decoding, &effects);
    return effects;
}
