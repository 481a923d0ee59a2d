#include "describe.h"

#include <Zydis/Zydis.h>

#include "gate.h"

typedef struct {
    const uint8_t *bytes;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoding;

static Kind string_kind(const ZydisDecodedInstruction *instruction)
{
    ZydisInstructionAttributes repeats =
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
    if (!(instruction->attributes & repeats))
        return KIND_PLAIN;
    if (instruction->address_width != 64)
        return KIND_UNSUPPORTED;
    bool compares = (instruction->opcode & 0xf6) == 0xa6;
    return compares ? KIND_REPEAT_WHILE : KIND_REPEAT;
}

static Kind kind_of(const Decoding *decoding)
{
    const ZydisDecodedInstruction *instruction = &decoding->instruction;
    bool direct = instruction->raw.imm[0].is_relative;
    if (instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return KIND_UNSUPPORTED;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_ENDBR64:
        return KIND_NOTHING;
    case ZYDIS_MNEMONIC_ROL:
        return instruction->length == 4 && instruction->raw.modrm.mod == 3 ? KIND_ROTATE
                                                                           : KIND_PLAIN;
    case ZYDIS_MNEMONIC_PAUSE:
        return KIND_PAUSE;
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_JRCXZ:
        return KIND_LOOP;
    case ZYDIS_MNEMONIC_CALL:
        return direct ? KIND_CALL : KIND_CALL_INDIRECT;
    case ZYDIS_MNEMONIC_JMP:
        return direct ? KIND_JUMP : KIND_JUMP_INDIRECT;
    case ZYDIS_MNEMONIC_RET:
        return KIND_RETURN;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return KIND_ALWAYS_FAULTS;
    case ZYDIS_MNEMONIC_SYSCALL:
        return KIND_SYSCALL;
    case ZYDIS_MNEMONIC_CPUID:
        return KIND_CPUID;
    case ZYDIS_MNEMONIC_XGETBV:
        return KIND_XGETBV;
    case ZYDIS_MNEMONIC_RDTSC:
        return KIND_RDTSC;
    case ZYDIS_MNEMONIC_RDTSCP:
        return KIND_RDTSCP;
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        return KIND_RDRAND;
    case ZYDIS_MNEMONIC_INT3:
        return KIND_BREAKPOINT;
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_LGS:
        return KIND_USES_GS;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_XBEGIN:
        return KIND_UNSUPPORTED;
    default:
        break;
    }
    if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
        return string_kind(instruction);
    return direct ? KIND_BRANCH : KIND_PLAIN;
}

static uint8_t status_set(ZydisAccessedFlagsMask flags)
{
    return (flags & STATUS_ALL & ~2) | (flags & ZYDIS_CPUFLAG_OF ? 2 : 0);
}

static void describe_flags(const ZydisDecodedInstruction *instruction, Shape *shape)
{
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    ZydisInstructionCategory category = instruction->meta.category;
    if (flags) {
        shape->status_read = status_set(flags->tested);
        shape->status_written = status_set(flags->modified | flags->set_0 | flags->set_1);
    }
    // A count of zero leaves the flags alone.
    if (category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE ||
        category == ZYDIS_CATEGORY_STRINGOP)
        shape->status_written = 0;
    // The manuals call AF undefined after these; every processor clears it.
    if (category == ZYDIS_CATEGORY_LOGICAL && shape->status_written)
        shape->status_written |= ZYDIS_CPUFLAG_AF;
    if (shape->kind >= KIND_JUMP_INDIRECT || shape->kind == KIND_CALL_INDIRECT ||
        instruction->mnemonic == ZYDIS_MNEMONIC_PUSHF ||
        instruction->mnemonic == ZYDIS_MNEMONIC_PUSHFQ)
        shape->status_read = STATUS_ALL;
}

static unsigned register_bit(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    bool general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return general ? 1U << (whole - ZYDIS_REGISTER_RAX) : 0;
}

static void describe_operands(const Decoding *decoding, Shape *shape)
{
    const ZydisDecodedInstruction *instruction = &decoding->instruction;
    unsigned used = 0;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoding->operands[i];
        bool written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            used |= register_bit(operand->reg.value);
            shape->writes_r11 |= written && register_bit(operand->reg.value) >> R11 & 1;
            if (written && operand->reg.value == ZYDIS_REGISTER_GS)
                shape->kind = KIND_USES_GS;
            shape->loads_sp |= written && operand->reg.value == ZYDIS_REGISTER_RSP &&
                               operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
                               (operand->actions == ZYDIS_OPERAND_ACTION_WRITE ||
                                instruction->mnemonic == ZYDIS_MNEMONIC_XCHG);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && shape->kind != KIND_NOTHING) {
            used |= register_bit(operand->mem.base) | register_bit(operand->mem.index);
            shape->writes_memory |= written;
            shape->rip_relative |= operand->mem.base == ZYDIS_REGISTER_RIP;
            if (operand->mem.base == ZYDIS_REGISTER_EIP)
                shape->kind = KIND_UNSUPPORTED;
            if (operand->mem.segment == ZYDIS_REGISTER_GS)
                shape->kind = KIND_USES_GS;
        }
    }
    decode_note_registers(shape, used);
    if (shape->rip_relative)
        shape->borrowable = !(used >> RSI & 1) ? RSI : !(used >> RDI & 1) ? RDI : RBX;
}

static void describe_extension(const Decoding *decoding, Shape *shape)
{
    const ZydisDecodedInstruction *instruction = &decoding->instruction;
    if (instruction->attributes & ZYDIS_ATTRIB_HAS_REX) {
        shape->extension_offset = instruction->raw.rex.offset;
        shape->extension_mask = instruction->raw.rex.B;
    } else if (instruction->encoding >= ZYDIS_INSTRUCTION_ENCODING_XOP) {
        // The three-byte VEX, XOP and EVEX prefixes hold the bit inverted, in their second byte.
        const uint8_t *prefix = decoding->bytes + instruction->raw.prefix_count;
        shape->extension_offset = instruction->raw.prefix_count + 1;
        shape->extension_mask = prefix[0] == 0xc5 ? 0 : ~prefix[1] & 0x20;
    }
}

static int opcode_offset(const ZydisDecodedInstruction *instruction)
{
    bool escaped = instruction->opcode_map == ZYDIS_OPCODE_MAP_0F;
    bool common = instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                  (escaped || instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT);
    return common ? instruction->raw.prefix_count + escaped : -1;
}

Description describe(const uint8_t *bytes, size_t available)
{
    Decoding decoding;
    decoding.bytes = bytes;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZyanStatus status =
        ZydisDecoderDecodeFull(&decoder, bytes, MINIMUM(available, LONGEST_INSTRUCTION),
                               &decoding.instruction, decoding.operands);
    if (!ZYAN_SUCCESS(status)) {
        Kind kind = status == ZYDIS_STATUS_NO_MORE_DATA ? KIND_CUT_SHORT : KIND_INVALID;
        return (Description){{.kind = kind, .status_read = STATUS_ALL}, .opcode_offset = -1};
    }
    const ZydisDecodedInstruction *instruction = &decoding.instruction;
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    Shape shape = {.length = instruction->length,
                   .kind = kind_of(&decoding),
                   .modrm_offset = raw->modrm.offset,
                   .short_offset = raw->imm[0].size == 8};
    describe_operands(&decoding, &shape);
    describe_flags(instruction, &shape);
    if (shape.rip_relative)
        describe_extension(&decoding, &shape);
    size_t key_length = raw->disp.size     ? raw->disp.offset
                        : raw->imm[0].size ? raw->imm[0].offset
                                           : shape.length;
    return (Description){shape, key_length, opcode_offset(instruction),
                         instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM};
}
