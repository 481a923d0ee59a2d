#include "symbol/disassembly.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#include <string.h>

static bool format(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands,
                   uint64_t elf_address, char *text, size_t room)
{
    static const ZyanUPointer SETTINGS[][2] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        ZydisFormatterSetProperty(&formatter, SETTINGS[i][0], SETTINGS[i][1]);
    return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, instruction, operands,
                                                        instruction->operand_count_visible, text,
                                                        room, elf_address, NULL));
}

char *disassemble(Module *module, uint64_t elf_address, size_t *length)
{
    size_t size = 0;
    const void *code = module_code(module, elf_address, &size);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char text[256];
    if (!code ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &instruction, operands)) ||
        !format(&instruction, operands, elf_address, text, sizeof text))
        return NULL;
    *length = instruction.length;
    ZyanU64 target = 0;
    if (!instruction.operand_count_visible || operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
        !ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, operands, elf_address, &target)))
        return g_strdup(text);
    const char *here = module_resolve(module, elf_address).frames->function;
    const char *there = module_resolve(module, target).frames->function;
    return here == there && instruction.mnemonic != ZYDIS_MNEMONIC_CALL
               ? g_strdup(text)
               : g_strdup_printf("%.*s %s", (int)(strrchr(text, ' ') - text), text, there);
}
#else
char *disassemble(G_GNUC_UNUSED Module *module, G_GNUC_UNUSED uint64_t elf_address,
                  G_GNUC_UNUSED size_t *length)
{
    return NULL;
}
#endif
