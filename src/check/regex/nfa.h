// Runs regex code on all of its paths at once, so that time is linear in the text.
#pragma once

#include "check/regex/code.h"

typedef struct {
    uint32_t address;
    const char *origin; // where its match would start
} NfaThread;

typedef struct {
    const RegexCode *code;
    uint32_t stop;      // a thread that reaches this address goes no further
    NfaThread *threads; // at most one for an address, oldest first
    uint32_t count;
    uint32_t *positions; // by address, in `threads`; stale ones are told by looking there
    NfaThread *survivors;
    uint32_t *pending;
} Nfa;

// `code` is finished, and not CODE_EXACT. `stop` starts as its STEP_ACCEPT.
Nfa *nfa_new(const RegexCode *code);
void nfa_free(Nfa *nfa);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nfa, nfa_free)

// Adds a thread, and those that it leads to without consuming a byte where `assertions` hold.
void nfa_add(Nfa *nfa, NfaThread thread, unsigned assertions);
// Moves every thread over a byte, to a place where `assertions` hold.
void nfa_advance(Nfa *nfa, uint8_t byte, unsigned assertions);

static inline const NfaThread *nfa_thread_at(const Nfa *nfa, uint32_t address)
{
    uint32_t position = nfa->positions[address];
    bool live = position < nfa->count && nfa->threads[position].address == address;
    return live ? &nfa->threads[position] : NULL;
}

// The leftmost match inside `window`, and of those the longest. Assertions see all of `text`.
bool nfa_search(Nfa *nfa, Span text, Span window, Span *match);
