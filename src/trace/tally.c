#include "trace/tally.h"

#include "trace/callers.h"
#include "trace/decoder.h"
#include "trace/items.h"
#include "trace/render.h"

#include <inttypes.h>

enum { MAX_VALUES = 1024 }; // from one place in the program; later ones go uncounted

// The calls to one function from one place or, with a parameter, those with one value there.
typedef struct Count {
    const ApiFunction *function;
    uint64_t site;
    const Parameter *parameter;
    const char *member;
    const Shape *shape;
    uint64_t number;

    int64_t count;
    unsigned value_count;
} Count;

typedef struct {
    GHashTable *table;
    GPtrArray *counts; // in order of first appearance
    Count *calls;      // of the call that is being counted
    const Parameter *parameter;
} Tally;

static guint count_hash(const void *data)
{
    const Count *count = data;
    uint64_t key = (uintptr_t)count->function + 31 * count->site + (uintptr_t)count->shape +
                   1021 * count->number;
    return key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static gboolean count_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(Count, count)) == 0;
}

static Count *add_count(Tally *tally, const Count *key)
{
    Count *count = g_memdup2(key, sizeof *key);
    g_hash_table_add(tally->table, count);
    g_ptr_array_add(tally->counts, count);
    return count;
}

static void count_value(const char *member, const Shape *shape, uint64_t number, void *data)
{
    Tally *tally = data;
    Count key = {
        tally->calls->function, tally->calls->site, tally->parameter, member, shape, number};
    Count *count = g_hash_table_lookup(tally->table, &key);
    if (!count && tally->calls->value_count++ < MAX_VALUES)
        count = add_count(tally, &key);
    if (count)
        count->count++;
}

static void count_parameter(Tally *tally, const Call *call, const Parameter *parameter)
{
    uint64_t number = 0;
    tally->parameter = parameter;
    if (parameter->form && parameter->capture >= 0)
        items_visit_constants(call, parameter, count_value, tally);
    else if (!parameter->form && shape_has_constants(&parameter->shape) &&
             call_find_number(call, parameter, &number))
        count_value(NULL, &parameter->shape, number, tally);
}

static void count_call(Tally *tally, const Call *call)
{
    const ApiFunction *function = call->function;
    Count key = {function, call->site};
    tally->calls = g_hash_table_lookup(tally->table, &key) ?: add_count(tally, &key);
    tally->calls->count++;
    for (unsigned i = 0; i <= function->parameter_count; i++)
        count_parameter(tally, call, &function->parameters[i]);
    count_parameter(tally, call, &function->variadic);
}

static char *name_of(const Count *count)
{
    const Parameter *parameter = count->parameter;
    if (parameter == &count->function->variadic)
        return g_strdup(count->member ?: "value");
    const char *name = parameter == function_result(count->function) ? "result" : parameter->name;
    return g_strjoin(".", name, count->member, NULL);
}

static void add_to_benchmark(Benchmark *benchmark, const Count *count, const Caller *caller)
{
    const Shape *shape = count->shape;
    g_autofree char *name = shape ? name_of(count) : NULL;
    g_autoptr(GString) text = g_string_new("");
    if (shape && !constant_set_append(shape->constants, count->number, shape->size, text))
        g_string_printf(text, shape->is_signed ? "%" PRId64 : "%" PRIu64, count->number);
    benchmark_add_calls(benchmark, count->function->name, name, shape ? text->str : NULL,
                        count->count);
    if (!caller)
        return;
    CallTally *added = benchmark->calls->pdata[benchmark->calls->len - 1];
    added->caller = g_utf8_make_valid(caller->function, -1);
    added->file = caller->file ? g_utf8_make_valid(caller->file, -1) : NULL;
    added->line = caller->line;
}

bool calls_tally(const CallRecording *recording, Benchmark *benchmark, int64_t *total,
                 GError **error)
{
    g_autoptr(GHashTable) table = g_hash_table_new(count_hash, count_equal);
    g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Decoder) decoder = decoder_new(recording);
    Tally tally = {table, counts};
    *total = 0;
    for (const Call *call; (call = decoder_next(decoder)); ++*total)
        count_call(&tally, call);

    g_autoptr(Callers) callers = callers_new(recording);
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = counts->pdata[i];
        add_to_benchmark(benchmark, count, callers_find(callers, count->site));
    }
    return decoder_finish(decoder, error);
}
