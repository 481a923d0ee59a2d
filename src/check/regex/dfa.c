#include "check/regex/dfa.h"

#include <stdlib.h>

enum { MAX_CACHE_BYTES = 4 << 20, ROW_SIZE = 256 };

// In the first states no match is under way. Each stands for a kind of preceding byte.
static const char IDLE_AFTER[] = {'\n', 'a', ' '};
enum { IDLE_STATES = G_N_ELEMENTS(IDLE_AFTER), MATCHED = UINT16_MAX - 1, UNKNOWN = UINT16_MAX };

struct Dfa {
    Nfa *nfa;
    // A state's key is an array of uint32_t: the idle state for the preceding byte, then the sorted
    // addresses of the threads that consumed it.
    GPtrArray *keys; // of GBytes, by state
    GHashTable *states;
    GArray *rows; // of uint16_t: ROW_SIZE successors for each state
    size_t cache_bytes;
    uint32_t *scratch_key;
};

static uint32_t idle_state_after(char byte)
{
    return byte == '\n' ? 0 : is_identifier_byte(byte) ? 1 : 2;
}

static uint16_t intern_state(Dfa *dfa, const uint32_t *words, size_t count)
{
    g_autoptr(GBytes) key = g_bytes_new(words, count * sizeof *words);
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(dfa->states, key, NULL, &known))
        return GPOINTER_TO_UINT(known);

    uint16_t state = dfa->keys->len;
    g_hash_table_insert(dfa->states, key, GUINT_TO_POINTER(state));
    g_ptr_array_add(dfa->keys, g_steal_pointer(&key));
    g_array_set_size(dfa->rows, (state + 1) * ROW_SIZE);
    memset(&g_array_index(dfa->rows, uint16_t, state * ROW_SIZE), 0xff, ROW_SIZE * sizeof state);
    dfa->cache_bytes += count * sizeof *words + ROW_SIZE * sizeof state;
    return state;
}

static void forget_states(Dfa *dfa)
{
    g_hash_table_remove_all(dfa->states);
    g_ptr_array_set_size(dfa->keys, 0);
    dfa->cache_bytes = 0;
    for (uint32_t state = 0; state < IDLE_STATES; state++)
        intern_state(dfa, &state, 1);
}

Dfa *dfa_new(Nfa *nfa)
{
    Dfa *dfa = g_new0(Dfa, 1);
    dfa->nfa = nfa;
    dfa->keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    dfa->states = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    dfa->rows = g_array_new(false, false, sizeof(uint16_t));
    dfa->scratch_key = g_new(uint32_t, nfa->code->instructions->len + 1);
    forget_states(dfa);
    return dfa;
}

void dfa_free(Dfa *dfa)
{
    if (!dfa)
        return;
    g_hash_table_unref(dfa->states);
    g_ptr_array_unref(dfa->keys);
    g_array_unref(dfa->rows);
    g_free(dfa->scratch_key);
    g_free(dfa);
}

// Loads the state's threads into the NFA, and tells whether a match ends before `next_byte`.
static bool matches_before(Dfa *dfa, uint16_t state, char next_byte)
{
    Nfa *nfa = dfa->nfa;
    gsize size = 0;
    const uint32_t *words = g_bytes_get_data(dfa->keys->pdata[state], &size);
    unsigned assertions = assertions_between(IDLE_AFTER[words[0]], next_byte);
    nfa->count = 0;
    nfa->stop = regex_code_accept_address(nfa->code);
    nfa_add(nfa, (NfaThread){0}, assertions);
    for (size_t i = 1; i < size / sizeof *words; i++)
        nfa_add(nfa, (NfaThread){words[i]}, assertions);
    return nfa_thread_at(nfa, nfa->stop) != NULL;
}

static int compare_addresses(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static uint16_t learn_successor(Dfa *dfa, uint16_t state, uint8_t byte)
{
    if (matches_before(dfa, state, byte))
        return MATCHED;
    const Nfa *nfa = dfa->nfa;
    uint32_t *key = dfa->scratch_key;
    size_t count = 0;
    key[count++] = idle_state_after(byte);
    for (size_t i = 0; i < nfa->count; i++) {
        if (regex_instruction_consumes(nfa->code, nfa->threads[i].address, byte))
            key[count++] = nfa->threads[i].address + 1;
    }
    qsort(key + 1, count - 1, sizeof *key, compare_addresses);

    if (dfa->cache_bytes > MAX_CACHE_BYTES) {
        forget_states(dfa);
        return intern_state(dfa, key, count);
    }
    uint16_t successor = intern_state(dfa, key, count);
    g_array_index(dfa->rows, uint16_t, state * ROW_SIZE + byte) = successor;
    return successor;
}

const char *dfa_scan(Dfa *dfa, Span text, Span window)
{
    size_t state = idle_state_after(window.start > text.start ? window.start[-1] : '\n');
    const char *last_idle = window.start;
    const uint16_t *rows = &g_array_index(dfa->rows, uint16_t, 0);
    for (const char *at = window.start; at < window.end; at++) {
        size_t successor = rows[state * ROW_SIZE + (uint8_t)*at];
        if (G_UNLIKELY(successor == UNKNOWN)) {
            successor = learn_successor(dfa, state, *at);
            if (successor == MATCHED)
                return last_idle;
            rows = &g_array_index(dfa->rows, uint16_t, 0);
        }
        state = successor;
        last_idle = state < IDLE_STATES ? at + 1 : last_idle;
    }
    return matches_before(dfa, state, '\n') ? last_idle : NULL;
}
