#include "config/keys.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "config/gates.h"
#include "config/words.h"
#include "model/record.h"

#include <string.h>

typedef struct Key Key;
struct Key {
    const char *name;
    unsigned places;
    // `field` is the member at `offset` in the Spec, or in the Config for a key only of the top.
    bool (*read)(const Node *value, const Key *key, const KeyTarget *target, void *field,
                 GError **error);
    size_t offset;
};

#define READER(name)                                                                               \
    static bool name(const Node *value, G_GNUC_UNUSED const Key *key,                              \
                     G_GNUC_UNUSED const KeyTarget *target, G_GNUC_UNUSED void *field,             \
                     GError **error)

bool value_expect_text(const Node *value, const char *key, GError **error)
{
    if (value->kind == NODE_SCALAR && *value->text)
        return true;
    if (value->kind == NODE_MAPPING)
        return node_fail(value, error, "'%s' takes text; quote a value that starts with {", key);
    if (value->kind == NODE_SEQUENCE)
        return node_fail(value, error, "'%s' takes one piece of text, not a list", key);
    return node_fail(value, error, "'%s' has no value; give it one, or remove it", key);
}

bool value_read_switch(const Node *value, const char *key, bool *on, GError **error)
{
    g_autofree char *word = g_ascii_strdown(value->text, -1);
    *on = g_strv_contains((const char *[]){"true", "yes", "on", NULL}, word);
    return *on || g_strv_contains((const char *[]){"false", "no", "off", NULL}, word) ||
           node_fail(value, error, "'%s' is either true or false", key);
}

static bool expect_mapping(const Node *value, const Key *key, const char *example, GError **error)
{
    return value->kind == NODE_MAPPING || value->kind == NODE_NULL ||
           node_fail(value, error, "'%s' takes a mapping, like %s", key->name, example);
}

static void replace_text(char **field, char *text)
{
    g_free(*field);
    *field = text;
}

// One text stands for a list of one.
static GStrv texts_of(const Node *value, const Key *key, GError **error)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    size_t count = value->kind == NODE_SEQUENCE ? value->items->len : 1;
    for (size_t i = 0; i < count; i++) {
        const Node *item = value->kind == NODE_SEQUENCE ? value->items->pdata[i] : value;
        if (!value_expect_text(item, key->name, error))
            return NULL;
        g_strv_builder_add(texts, item->text);
    }
    return g_strv_builder_end(texts);
}

READER(read_text)
{
    if (!value_expect_text(value, key->name, error))
        return false;
    replace_text(field, words_fill(value->text, target->values, false));
    return true;
}

// A list of lines stops at the first that fails.
READER(read_script)
{
    g_auto(GStrv) lines = texts_of(value, key, error);
    if (!lines)
        return false;
    g_autofree char *script = g_strjoinv("\n", lines);
    replace_text(field, words_fill(script, target->values, true));
    return true;
}

READER(read_list)
{
    g_auto(GStrv) texts = texts_of(value, key, error);
    if (!texts)
        return false;
    for (char **text = texts; *text; text++)
        replace_text(text, words_fill(*text, target->values, false));
    strv_extend(field, (const char **)texts);
    return true;
}

READER(read_switch)
{
    return value_read_switch(value, key->name, field, error);
}

READER(read_duration)
{
    return value_expect_text(value, key->name, error) &&
           (parse_duration(value->text, field, error) || node_locate(value, error));
}

READER(read_modes)
{
    g_auto(GStrv) names = texts_of(value, key, error);
    if (!names)
        return false;
    g_autofree char *list = g_strjoinv(",", names);
    return mode_set_parse(list, field, error) || node_locate(value, error);
}

READER(read_pairing)
{
    return value_expect_text(value, key->name, error) &&
           (pairing_parse(value->text, field, error) || node_locate(value, error));
}

// A variable without a value is passed on from tare's own environment.
READER(read_environment)
{
    enum { MOST_VARIABLES = 2000 };
    if (!expect_mapping(value, key, "{LEVEL: 3}", error))
        return false;
    if (value->keys->len > MOST_VARIABLES)
        return node_fail(value, error, "more than %d variables; pass such data in a file",
                         MOST_VARIABLES);
    for (size_t i = 0; i < value->keys->len; i++) {
        const Node *name = value->keys->pdata[i];
        const Node *setting = value->items->pdata[i];
        if (!*name->text || strchr(name->text, '='))
            return node_fail(name, error, "write a variable as NAME: value");
        if (setting->kind != NODE_NULL && setting->kind != NODE_SCALAR)
            return value_expect_text(setting, name->text, error);
        g_autofree char *text = words_fill(setting->text, target->values, false);
        if (strchr(text, '$') && g_regex_match_simple("\\$\\{?(?!ORIGIN)[A-Z_]{2}", text, 0, 0))
            diagnostics_warn(target->config->diagnostics, "no-shell", name->text,
                             "to expand it, set the variable in the command, with `shell: true`",
                             "a $ under `env` is passed on as it stands");
        spec_setenv(target->spec, name->text, setting->kind == NODE_NULL ? NULL : text);
    }
    return true;
}

READER(read_thresholds)
{
    return expect_mapping(value, key, "{instructions: 1%, time: 3%}", error) &&
           gates_read_thresholds(value, target->spec, error);
}

READER(read_limits)
{
    return expect_mapping(value, key, "{instructions: 2M, peak_heap: 64MB}", error) &&
           gates_read_limits(value, target->spec, error);
}

READER(read_gate)
{
    return gates_read_gate(value, target->spec, error);
}

READER(read_budget)
{
    target->spec->budget_is_set = true;
    return read_duration(value, key, target, field, error);
}

READER(read_harness)
{
    static const char *const NAMES[] = {"google-benchmark", "catch2", "criterion", "libtest", "go",
                                        "pytest-benchmark", "vitest", "jmh",       "printed", NULL};
    return read_text(value, key, target, field, error) &&
           (text_choose(value->text, "harness", NAMES, error) >= 0 || node_locate(value, error));
}

static bool read_variant(const Node *name, const Node *settings, const KeyTarget *target,
                         GError **error)
{
    if (settings->kind != NODE_MAPPING && settings->kind != NODE_NULL)
        return node_fail(settings, error,
                         "a variant is a mapping, like {env: {CC: clang}} or {build: make fast}");
    g_autoptr(Spec) spec = spec_new();
    g_autoptr(Config) own = config_new();
    if (!keys_read(settings, PLACE_VARIANT, &(KeyTarget){own, spec, target->values}, error))
        return false;
    diagnostics_merge(target->config->diagnostics, own->diagnostics);
    Variant variant = {g_strdup(name->text), g_strdupv(spec->env), g_steal_pointer(&own->build)};
    g_ptr_array_add(target->config->variants, g_memdup2(&variant, sizeof variant));
    return true;
}

READER(read_variants)
{
    if (!expect_mapping(value, key, "{gcc: {env: {CC: gcc}}, clang: {env: {CC: clang}}}", error))
        return false;
    if (value->keys->len > MOST_SIDES)
        return node_fail(value, error, "more than %d variants; measure fewer at a time",
                         MOST_SIDES);
    for (size_t i = 0; i < value->keys->len; i++) {
        if (!read_variant(value->keys->pdata[i], value->items->pdata[i], target, error))
            return false;
    }
    return true;
}

READER(read_renamed)
{
    if (!expect_mapping(value, key, "{old-name: new-name}", error))
        return false;
    for (size_t i = 0; i < value->keys->len; i++) {
        const Node *old = value->keys->pdata[i];
        const Node *new = value->items->pdata[i];
        if (!value_expect_text(new, old->text, error))
            return false;
        g_hash_table_insert(target->config->renamed, g_strdup(old->text), g_strdup(new->text));
    }
    return true;
}

READER(read_service)
{
    if (!expect_mapping(value, key, "{run: ./server, ready: ./ping}", error) ||
        !keys_read(value, PLACE_SERVICE, target, error))
        return false;
    return (target->spec->service_run && target->spec->service_ready) ||
           node_fail(value, error,
                     "a service needs `run`, which starts it, and `ready`, a command "
                     "that succeeds once it answers");
}

enum { ANYWHERE = PLACE_TOP | PLACE_BENCHMARK };

static const Key KEYS[] = {
    {"build", PLACE_TOP | PLACE_VARIANT, read_script, offsetof(Config, build)},
    {"incremental", PLACE_TOP, read_switch, offsetof(Config, incremental)},
    {"share", PLACE_TOP, read_list, offsetof(Config, share)},
    {"renamed", PLACE_TOP, read_renamed},
    {"variants", PLACE_TOP, read_variants},
    {"benchmarks", PLACE_TOP},
    {"name", PLACE_BENCHMARK, read_text, offsetof(Spec, name)},
    {"run", PLACE_BENCHMARK},
    {"suite", PLACE_BENCHMARK},
    {"size", PLACE_BENCHMARK},
    {"harness", PLACE_BENCHMARK, read_harness, offsetof(Spec, harness)},
    {"shell", PLACE_BENCHMARK},
    {"matrix", PLACE_BENCHMARK},
    {"service", PLACE_BENCHMARK, read_service},
    {"setup", PLACE_BENCHMARK, read_script, offsetof(Spec, setup)},
    {"teardown", PLACE_BENCHMARK, read_script, offsetof(Spec, teardown)},
    {"stdin", PLACE_BENCHMARK, read_text, offsetof(Spec, stdin_path)},
    {"directory", ANYWHERE, read_text, offsetof(Spec, directory)},
    {"env", ANYWHERE | PLACE_VARIANT, read_environment},
    {"timeout", ANYWHERE, read_duration, offsetof(Spec, timeout_ms)},
    {"budget", ANYWHERE, read_budget, offsetof(Spec, budget_ms)},
    {"modes", ANYWHERE, read_modes, offsetof(Spec, modes)},
    {"pairing", ANYWHERE, read_pairing, offsetof(Spec, pairing)},
    {"gate", ANYWHERE, read_gate},
    {"limits", ANYWHERE, read_limits},
    {"same_output", ANYWHERE, read_switch, offsetof(Spec, same_output)},
    {"thresholds", ANYWHERE, read_thresholds},
    {"skip_objects", ANYWHERE, read_list, offsetof(Spec, skip_objects)},
    {"skip_values", ANYWHERE, read_list, offsetof(Spec, skip_values)},
    {"header", ANYWHERE, read_list, offsetof(Spec, headers)},
    {"mapping", ANYWHERE, read_list, offsetof(Spec, mappings)},
    {"run", PLACE_SERVICE, read_script, offsetof(Spec, service_run)},
    {"ready", PLACE_SERVICE, read_script, offsetof(Spec, service_ready)},
};

static bool is_of_config(const Key *key)
{
    return (key->places & ANYWHERE) == PLACE_TOP;
}

static const Key *find_key(const char *name, unsigned places)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        if (KEYS[i].places & places && g_str_equal(KEYS[i].name, name))
            return &KEYS[i];
    }
    return NULL;
}

static bool refuse_key(const Node *name, KeyPlace place, GError **error)
{
    const Key *elsewhere = find_key(name->text, ANYWHERE);
    if (elsewhere && place != PLACE_VARIANT)
        return node_fail(name, error, "'%s' belongs %s; check the indentation", name->text,
                         is_of_config(elsewhere) ? "at the top level"
                                                 : "to an entry under 'benchmarks'");
    const char *names[G_N_ELEMENTS(KEYS) + 1] = {NULL};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(KEYS); i++) {
        if (KEYS[i].places & place)
            names[count++] = KEYS[i].name;
    }
    bool means_run = place & (PLACE_BENCHMARK | PLACE_SERVICE) &&
                     g_strv_contains((const char *[]){"command", "cmd", "exec", NULL}, name->text);
    g_autofree char *suggestion = text_suggest(means_run ? "run" : name->text, names);
    return node_fail(name, error, "unknown key '%s'; %s", name->text, suggestion);
}

bool keys_read(const Node *mapping, KeyPlace place, const KeyTarget *target, GError **error)
{
    for (size_t i = 0; i < mapping->keys->len; i++) {
        const Node *name = mapping->keys->pdata[i];
        // As in Compose files, such keys hold anchors for use elsewhere.
        if (place == PLACE_TOP && g_str_has_prefix(name->text, "x-"))
            continue;
        const Key *key = find_key(name->text, place);
        if (!key)
            return refuse_key(name, place, error);
        void *owner = is_of_config(key) ? (void *)target->config : target->spec;
        void *field = G_STRUCT_MEMBER_P(owner, key->offset);
        if (key->read && !key->read(mapping->items->pdata[i], key, target, field, error))
            return false;
    }
    return true;
}
