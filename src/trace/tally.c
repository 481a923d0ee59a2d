#include "trace/tally.h"

#include "trace/decoder.h"
#include "trace/render.h"

#include <inttypes.h>

enum { MAX_VALUES = 256 }; // of one parameter; later ones go uncounted

typedef struct {
    uint64_t number;
    int64_t count;
} ValueCount;

typedef struct {
    int64_t count;
    GArray **values; // of ValueCount, for each parameter and the result
} Tally;

static void count_value(GArray *values, uint64_t number)
{
    for (guint i = 0; i < values->len; i++)
        if (g_array_index(values, ValueCount, i).number == number) {
            g_array_index(values, ValueCount, i).count++;
            return;
        }
    if (values->len < MAX_VALUES)
        g_array_append_vals(values, &(ValueCount){number, 1}, 1);
}

static void count_call(Tally *tally, const Call *call)
{
    const ApiFunction *function = call->function;
    if (!tally->count++)
        tally->values = g_new0(GArray *, function->parameter_count + 1);
    for (unsigned i = 0; i <= function->parameter_count; i++) {
        const Parameter *parameter = &function->parameters[i];
        uint64_t number = 0;
        if (parameter->shape.kind != SHAPE_INTEGER || !parameter->shape.constants ||
            !call_find_number(call, parameter, &number))
            continue;
        if (!tally->values[i])
            tally->values[i] = g_array_new(false, false, sizeof(ValueCount));
        count_value(tally->values[i], number);
    }
}

static void add_values(Benchmark *benchmark, const ApiFunction *function,
                       const Parameter *parameter, const GArray *values)
{
    const Shape *shape = &parameter->shape;
    const char *name = parameter == function_result(function) ? "result" : parameter->name;
    for (guint i = 0; i < values->len; i++) {
        const ValueCount *value = &g_array_index(values, ValueCount, i);
        g_autoptr(GString) text = g_string_new("");
        if (!constant_set_append(shape->constants, value->number, shape->size, text))
            g_string_printf(text, shape->is_signed ? "%" PRId64 : "%" PRIu64, value->number);
        benchmark_add_calls(benchmark, function->name, name, text->str, value->count);
    }
}

bool calls_tally(const CallRecording *recording, Benchmark *benchmark, int64_t *total,
                 GError **error)
{
    const GPtrArray *functions = recording->tracer->api->functions;
    g_autofree Tally *tallies = g_new0(Tally, functions->len);
    g_autoptr(Decoder) decoder = decoder_new(recording);
    *total = 0;
    for (const Call *call; (call = decoder_next(decoder)); ++*total)
        count_call(&tallies[call->function_index], call);

    for (guint i = 0; i < functions->len; i++) {
        const ApiFunction *function = functions->pdata[i];
        if (!tallies[i].count)
            continue;
        benchmark_add_calls(benchmark, function->name, NULL, NULL, tallies[i].count);
        for (unsigned j = 0; j <= function->parameter_count; j++) {
            g_autoptr(GArray) values = tallies[i].values[j];
            if (values)
                add_values(benchmark, function, &function->parameters[j], values);
        }
        g_free(tallies[i].values);
    }
    return decoder_finish(decoder, error);
}
