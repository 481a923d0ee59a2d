#include "check/regex/nfa.h"

Nfa *nfa_new(const RegexCode *code)
{
    size_t size = code->instructions->len;
    Nfa *nfa = g_new0(Nfa, 1);
    nfa->code = code;
    nfa->stop = regex_code_accept_address(code);
    nfa->threads = g_new(NfaThread, size);
    nfa->positions = g_new0(uint32_t, size);
    nfa->survivors = g_new(NfaThread, size);
    nfa->pending = g_new(uint32_t, size);
    return nfa;
}

void nfa_free(Nfa *nfa)
{
    if (!nfa)
        return;
    g_free(nfa->threads);
    g_free(nfa->positions);
    g_free(nfa->survivors);
    g_free(nfa->pending);
    g_free(nfa);
}

void nfa_add(Nfa *nfa, NfaThread thread, unsigned assertions)
{
    size_t pending = 0;
    nfa->pending[pending++] = thread.address;
    while (pending > 0) {
        uint32_t address = nfa->pending[--pending];
        if (nfa_thread_at(nfa, address))
            continue;
        nfa->positions[address] = nfa->count;
        nfa->threads[nfa->count++] = (NfaThread){address, thread.origin};
        if (address == nfa->stop)
            continue;
        const RegexInstruction *instruction = regex_instruction(nfa->code, address);
        if (instruction->opcode == STEP_FORK || instruction->opcode == STEP_JUMP)
            nfa->pending[pending++] = instruction->operand;
        if (instruction->opcode == STEP_FORK ||
            (instruction->opcode == STEP_ASSERT && instruction->operand & assertions))
            nfa->pending[pending++] = address + 1;
    }
}

void nfa_advance(Nfa *nfa, uint8_t byte, unsigned assertions)
{
    size_t survivors = 0;
    for (size_t i = 0; i < nfa->count; i++) {
        NfaThread thread = nfa->threads[i];
        if (thread.address != nfa->stop &&
            regex_instruction_consumes(nfa->code, thread.address, byte))
            nfa->survivors[survivors++] = (NfaThread){thread.address + 1, thread.origin};
    }
    nfa->count = 0;
    for (size_t i = 0; i < survivors; i++)
        nfa_add(nfa, nfa->survivors[i], assertions);
}

bool nfa_search(Nfa *nfa, Span text, Span window, Span *match)
{
    bool found = false;
    nfa->count = 0;
    nfa->stop = regex_code_accept_address(nfa->code);
    unsigned assertions = assertions_at(text, window.start);
    for (const char *at = window.start;; at++) {
        if (!found)
            nfa_add(nfa, (NfaThread){0, at}, assertions);
        const NfaThread *accepted = nfa_thread_at(nfa, nfa->stop);
        if (accepted) {
            found = true;
            *match = (Span){accepted->origin, at};
            while (nfa->threads[nfa->count - 1].origin > match->start)
                nfa->count--;
        }
        if (at == window.end || nfa->count == 0)
            return found;
        assertions = assertions_at(text, at + 1);
        nfa_advance(nfa, *at, assertions);
    }
}
