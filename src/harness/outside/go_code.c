#include "harness/outside/go_code.h"

#include "symbol/symbol_list.h"

#include <inttypes.h>

enum { CALL_OPCODE = 0xe8, CALL_SIZE = 5 };

// The address of its first call to `callee`, or 0. Five other bytes will hardly read as that call.
static uint64_t find_call(SymbolList *list, const NamedSymbol *caller, const NamedSymbol *callee)
{
    const uint8_t *code = caller && callee ? symbol_list_bytes(list, caller) : NULL;
    for (size_t i = 0; code && i + CALL_SIZE <= caller->size; i++) {
        if (code[i] != CALL_OPCODE)
            continue;
        int32_t distance = 0;
        memcpy(&distance, code + i + 1, sizeof distance);
        if (caller->elf_address + i + CALL_SIZE + distance == callee->elf_address)
            return caller->elf_address + i;
    }
    return 0;
}

static uint64_t find_named_call(SymbolList *list, const char *caller, const char *callee)
{
    return find_call(list, symbol_list_find(list, caller), symbol_list_find(list, callee));
}

// A reset also reads the heap's statistics, which takes long, and then the clock. Each result is
// printed once its run is over.
static GStrv find_requests(SymbolList *list)
{
    uint64_t start = find_named_call(list, "testing.(*B).StartTimer", "time.Now");
    uint64_t restart = find_named_call(list, "testing.(*B).ResetTimer", "time.Now");
    uint64_t stop = find_named_call(list, "testing.(*B).StopTimer", "time.Since");
    const NamedSymbol *reset = symbol_list_find(list, "testing.(*B).ResetTimer");
    uint64_t report = find_named_call(list, "testing.(*benchState).processBench",
                                      "testing.BenchmarkResult.String")
                          ?: find_named_call(list, "testing.(*benchContext).processBench",
                                             "testing.BenchmarkResult.String");
    if (!start || !restart || !stop || !report)
        return NULL;
    g_autofree char *requests = g_strdup_printf(
        "start:%" PRIx64 " zero:%" PRIx64 " zero:%" PRIx64 " stop:%" PRIx64 " dump:%" PRIx64,
        start + CALL_SIZE, reset->elf_address, restart + CALL_SIZE, stop, report);
    return g_strsplit(requests, " ", -1);
}

// "path/to/package.BenchmarkSort.func1" is part of BenchmarkSort.
static char *benchmark_of(const char *function)
{
    const char *dot = strchr(strrchr(function, '/') ?: function, '.');
    return dot && g_str_has_prefix(dot + 1, "Benchmark") ? g_strndup(dot + 1, strcspn(dot + 1, "."))
                                                         : NULL;
}

static GHashTable *find_callers(SymbolList *list, const char *method)
{
    const NamedSymbol *callee = symbol_list_find(list, method);
    if (!callee)
        return NULL;
    g_autoptr(GHashTable) callers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GArray *symbols = symbol_list_all(list);
    for (size_t i = 0; i < symbols->len; i++) {
        const NamedSymbol *symbol = &g_array_index(symbols, NamedSymbol, i);
        if (!symbol->is_function || g_str_has_prefix(symbol->name, "testing.") ||
            !find_call(list, symbol, callee))
            continue;
        char *benchmark = benchmark_of(symbol->name);
        if (!benchmark)
            return NULL;
        g_hash_table_add(callers, benchmark);
    }
    return g_steal_pointer(&callers);
}

GoCode *go_code_read(const char *path)
{
    GoCode *code = g_new0(GoCode, 1);
    g_autoptr(SymbolList) list = path ? symbol_list_open(path) : NULL;
    code->requests = list ? find_requests(list) : NULL;
    if (code->requests) {
        code->has_loop = symbol_list_find(list, "testing.(*B).loopSlowPath") != NULL;
        code->parents = find_callers(list, "testing.(*B).Run");
        code->pausers = find_callers(list, "testing.(*B).StopTimer");
    }
    return code;
}

void go_code_free(GoCode *code)
{
    if (!code)
        return;
    g_strfreev(code->requests);
    g_clear_pointer(&code->parents, g_hash_table_unref);
    g_clear_pointer(&code->pausers, g_hash_table_unref);
    g_free(code);
}

bool go_code_may_be_in(GHashTable *set, const char *name)
{
    g_autofree char *top = g_strndup(name, strcspn(name, "/"));
    return !set || g_hash_table_contains(set, top);
}
