// A mapping, "===", and a program's memory: from the recorder's walk to text and JSON. The memory
// also stands in for damaged items, for a string with secrets, and for a check file's pattern.
#include "base/text.h"
#include "calls/binding.h"
#include "calls/capture.h"
#include "calls/variadic.h"
#include "calls/walk.h"
#include "check/span.h"
#include "trace/form.h"
#include "trace/items.h"
#include "trace/mapping.h"
#include "trace/mention.h"
#include "trace/render.h"

enum { PAGE = 4096, WORDS = PAGE / sizeof(uint64_t), POINTER_MARK = '@' };

static const char HEADER[] =
    "#define A 1\n#define B 2\n#define C 4\n"
    "typedef struct s { struct s *next; int tag, n : 3; char name[4]; const char *text;"
    " void *more; union { int i; float r; } u; struct { short v[2]; }; long double x; } s;"
    "int f(int key, void *p, long size, long *used, const s *item, char **names);"
    "int g(int key, const char *format, ...);"
    "s *h(const char *format, __builtin_va_list list);";

static _Alignas(PAGE) uint64_t memory[WORDS];

bool capture_probe(uintptr_t address)
{
    return address / PAGE == (uintptr_t)memory / PAGE;
}

bool binding_call_beside(G_GNUC_UNUSED const TareCall *call, unsigned function, uint64_t *result)
{
    *result = memory[function];
    return true;
}

// A word that starts with the mark points into the memory, as far as its next two bytes say.
static void fill_memory(Span bytes)
{
    memset(memory, 0, sizeof memory);
    memcpy(memory, bytes.start, MIN(span_length(bytes), sizeof memory));
    for (size_t i = 0; i < WORDS; i++)
        if ((uint8_t)memory[i] == POINTER_MARK)
            memory[i] = (uintptr_t)memory + (uint16_t)(memory[i] >> 8) % (PAGE + 8);
}

// No compiler is asked, so sizes and offsets are arbitrary.
static void invent_constants(const Api *api)
{
    for (guint i = 0; i < api->constants->len; i++) {
        Constant *constant = api->constants->pdata[i];
        const char *text = constant->expression;
        constant->is_known = true;
        constant->value = is_number(text) ? (uint64_t)g_ascii_strtoll(text, NULL, 0)
                          : !text[1]      ? 1U << (*text - 'A') % 8
                                          : g_str_hash(text) % 5 * 8;
    }
}

static Control *control_of(const Api *api)
{
    const GPtrArray *forms = api->forms->all;
    Control *control = g_malloc0(sizeof(Control) + api->functions->len * sizeof(FunctionPlan) +
                                 forms->len * sizeof(Step));
    control->function_count = api->functions->len;
    control->capture_limit = 100;
    for (guint i = 0; i < api->functions->len; i++)
        control->plans[i] = ((ApiFunction *)api->functions->pdata[i])->plan;
    for (guint i = 0; i < forms->len; i++)
        control_steps(control)[i] = ((Form *)forms->pdata[i])->step;
    return control;
}

static void show(const Call *call, bool is_sound)
{
    g_autoptr(Handles) handles = handles_new();
    g_autoptr(Secrets) secrets = secrets_new();
    for (int is_json = 0; is_json <= 1; is_json++) {
        g_autoptr(GString) out = g_string_new("[{");
        Renderer renderer = {out, handles, is_json, secrets};
        render_arguments(&renderer, call);
        g_string_append(out, "}, ");
        render_parameter(&renderer, call, function_result(call->function));
        g_assert_true(!is_sound || g_utf8_validate(out->str, out->len, NULL));
        g_assert_null(strchr(out->str, '\n'));
    }
}

static void make_call(const Api *api, const Control *control, guint index)
{
    // The walker trusts the pages of these two, so nothing else may be there.
    static _Alignas(PAGE) union {
        struct {
            TareValue values[CALLS_MAX_VALUES];
            VariadicRegisters registers;
        };
        char page[PAGE];
    } own;
    memcpy(own.values, memory, sizeof own.values);
    memcpy(&own.registers, memory, sizeof own.registers);
    own.registers.stack = (uintptr_t)memory;

    TareCall made = {own.values, .tare_registers = &own.registers, .tare_function = index};
    Call call = {api, api->functions->pdata[index], .origin = &(StreamHeader){0}};
    memcpy(call.values, own.values, sizeof call.values);
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < 2 * call.function->plan.capture_count; i++) {
        const Capture *capture = &call.function->plan.captures[i / 2];
        bool is_exit = i % 2;
        Captured *captured = &(is_exit ? call.on_exit : call.on_entry)[i / 2];
        captured->outcome = CAPTURED_NOTHING;
        if (capture->kind < CAPTURE_WALK || !(capture->moments & (is_exit ? ON_EXIT : ON_ENTRY)))
            continue;
        uint8_t *items = g_malloc(WALK_MAX_BYTES);
        g_ptr_array_add(buffers, items);
        *captured = (Captured){items, walk_write(items, capture, &made, control, is_exit)};
    }
    show(&call, true);
    for (unsigned i = 0; i < call.function->plan.capture_count; i++)
        if (call.function->plan.captures[i].kind >= CAPTURE_WALK)
            call.on_entry[i] = call.on_exit[i] = (Captured){(uint8_t *)(memory + 8), PAGE / 2};
    show(&call, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Span input = {(const char *)data, (const char *)data + size};
    Span mapping = {input.start, span_find(input, "===")}, bytes = {mapping.end, input.end};
    span_take(&bytes, "===");
    fill_memory(bytes);

    g_autofree char *pattern = span_copy(bytes);
    g_strfreev(mentions_read(pattern, false));
    g_autoptr(Secrets) secrets = secrets_new();
    g_autoptr(GString) masked =
        secrets_mask(secrets, bytes.start, span_length(bytes), SECRECY_PARTS, size % 2);

    g_autoptr(Api) api = api_new_take(tokens_read(HEADER, sizeof HEADER - 1, NULL),
                                      (const char *[]){"<input>", NULL});
    g_autofree char *text = text_decode(mapping.start, span_length(mapping), NULL);
    if (!mappings_apply(api, &(MappingText){"fuzz.yml", text}, 1, NULL, NULL))
        return 0;
    invent_constants(api);
    api_plan(api);
    g_autofree Control *control = control_of(api);
    for (guint i = 0; i < api->functions->len; i++)
        make_call(api, control, i);
    return 0;
}
