#include "cli/arguments.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

struct Arguments {
    GHashTable *values; // a flag's name to a NULL-terminated GPtrArray of borrowed words
    GPtrArray *operands;
    char *const *command;
};

static const struct {
    unsigned group; // 0 for every command
    char letter;
    Flag flag;
} SHARED[] = {
    {FLAGS_MEASURE,
     0,
     {"mode", "LIST",
      "instructions, time, cycles, memory, cache, calls, size (default: the first two)"}},
    {FLAGS_MEASURE, 0, {"engine", "NAME", "what counts instructions: auto, native or callgrind"}},
    {FLAGS_MEASURE, 0, {"cpu-profile", "NAME", "the processor that the native engine presents"}},
    {FLAGS_MEASURE,
     0,
     {"budget", "DURATION", "time for timing one benchmark (default 5s, more if in doubt)"}},
    {FLAGS_MEASURE, 0, {"pairing", "HOW", "how two sides are timed: auto, duet or in-turn"}},
    {FLAGS_MEASURE, 0, {"timeout", "DURATION", "longest that one run may take (default 10m)"}},
    {FLAGS_MEASURE, 0, {"env", "NAME[=VALUE]", "add a variable to the fixed environment"}},
    {FLAGS_MEASURE, 0, {"skip-value", "GLOB", "leave out observed values with such an id"}},
    {FLAGS_MEASURE, 0, {"header", "FILE", "the library's header, for the calls mode"}},
    {FLAGS_MEASURE, 0, {"mapping", "FILE", "what that header does not say"}},
    {FLAGS_REVISIONS,
     0,
     {"with", "PATH", "lay this file or folder of the work tree over each commit"}},
    {FLAGS_REVISIONS, 0, {"variant", "NAME", "only that of the variants in tare.yml"}},
    {FLAGS_THRESHOLD, 0, {"threshold", "PERCENT", "smallest change that counts, such as 0.5%"}},
    {FLAGS_SELECT, 0, {"filter", "GLOB", "only benchmarks with such a name"}},
    {FLAGS_RECORD, 0, {"shard", "I/N", "only the Ith of N parts, for `tare merge`"}},
    {FLAGS_RECORD, 0, {"balance", "FILE", "even the shards out by the durations in a saved file"}},
    {FLAGS_RECORD, 0, {"save", "FILE", "write the whole record, profiles included"}},
    {FLAGS_PROFILE, 0, {"metric", "NAME", "which column of a profile"}},
    {FLAGS_PROFILE, 0, {"skip-object", "GLOB", "charge a binary's frames to their callers"}},
    {FLAGS_OUTPUT, 0, {"format", "NAME", "text, json, markdown, html or github"}},
    {FLAGS_OUTPUT, 'o', {"output", "FILE", "write there; - is standard output"}},
    {FLAGS_STORE, 0, {"store", "DIR", "where runs and builds are kept (default .tare)"}},
    {0, 'C', {"directory", "DIR", "run as if started there"}},
    {0, 'h', {"help", NULL, "show this help"}},
};

// The command's own flags, then the shared ones that it takes.
static GPtrArray *flags_of(const Subcommand *subcommand)
{
    GPtrArray *flags = g_ptr_array_new();
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Flag *flag = subcommand->flags; flag && flag->name; flag++) {
        g_ptr_array_add(flags, (void *)flag);
        g_hash_table_add(own, (void *)flag->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(SHARED); i++) {
        bool taken = !SHARED[i].group || SHARED[i].group & subcommand->groups;
        if (taken && !g_hash_table_contains(own, SHARED[i].flag.name))
            g_ptr_array_add(flags, (void *)&SHARED[i].flag);
    }
    return flags;
}

// A flag whose name is one letter is typed as a compiler's is: -I DIR or -IDIR.
static char letter_of(const Flag *flag)
{
    if (!flag->name[1])
        return flag->name[0];
    for (size_t i = 0; i < G_N_ELEMENTS(SHARED); i++) {
        if (g_str_equal(SHARED[i].flag.name, flag->name))
            return SHARED[i].letter;
    }
    return 0;
}

static const Flag *refuse_flag(const GPtrArray *flags, const char *word, GError **error)
{
    g_autofree const char **names = g_new0(const char *, flags->len + 1);
    for (size_t i = 0; i < flags->len; i++)
        names[i] = ((const Flag *)flags->pdata[i])->name;
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    const char *nearest = text_nearest(typed + strspn(typed, "-"), names);
    if (nearest)
        fail(error, TARE_ERROR_USAGE, "unknown flag %s; did you mean --%s?", typed, nearest);
    else
        fail(error, TARE_ERROR_USAGE, "unknown flag %s; --help lists the flags", typed);
    return NULL;
}

// Sets `value` if the word holds one, as in --name=value.
static const Flag *find_flag(const GPtrArray *flags, const char *word, const char **value,
                             GError **error)
{
    for (size_t i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        if (word[1] == letter_of(flag) && (!word[2] || !flag->name[1])) {
            *value = word[2] ? word + 2 : NULL;
            return flag;
        }
        if (word[1] != '-' || !g_str_has_prefix(word + 2, flag->name))
            continue;
        const char *rest = word + 2 + strlen(flag->name);
        *value = *rest == '=' ? rest + 1 : NULL;
        if (!*rest || *value)
            return flag;
    }
    return refuse_flag(flags, word, error);
}

static void add_value(Arguments *arguments, const char *name, const char *value)
{
    GPtrArray *values = g_hash_table_lookup(arguments->values, name);
    if (!values) {
        values = g_ptr_array_new();
        g_ptr_array_add(values, NULL);
        g_hash_table_insert(arguments->values, (void *)name, values);
    }
    g_ptr_array_insert(values, values->len - 1, (void *)value);
}

// Moves `word` on if the value is the next one.
static bool parse_flag(Arguments *arguments, const GPtrArray *flags, char *const **word,
                       GError **error)
{
    const char *value = NULL;
    const Flag *flag = find_flag(flags, **word, &value, error);
    if (!flag)
        return false;
    if (!flag->value && value)
        return fail(error, TARE_ERROR_USAGE, "--%s takes no value", flag->name);
    if (flag->value && !value) {
        value = (*word)[1];
        if (!value || g_str_equal(value, "--"))
            return fail(error, TARE_ERROR_USAGE, "%s needs a value: %s %s", **word, **word,
                        flag->value);
        ++*word;
    }
    add_value(arguments, flag->name, value ?: "");
    return true;
}

static bool check_operands(const Subcommand *subcommand, const Arguments *arguments, GError **error)
{
    size_t count = arguments->operands->len - 1;
    if (count < subcommand->min_operands)
        return fail(error, TARE_ERROR_USAGE, "too few arguments; usage: tare %s %s",
                    subcommand->name, subcommand->usage);
    if (count <= subcommand->max_operands)
        return true;
    return fail(error, TARE_ERROR_USAGE, "unexpected argument '%s'; %s: tare %s %s",
                (char *)arguments->operands->pdata[subcommand->max_operands],
                subcommand->takes_command ? "a command goes after --, as in" : "usage",
                subcommand->name, subcommand->usage);
}

Arguments *arguments_parse(const Subcommand *subcommand, char *const *words, GError **error)
{
    g_autoptr(GPtrArray) flags = flags_of(subcommand);
    g_autoptr(Arguments) arguments = g_new0(Arguments, 1);
    arguments->values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    arguments->operands = g_ptr_array_new();

    for (; *words && !g_str_equal(*words, "--"); words++) {
        if ((*words)[0] != '-' || !(*words)[1])
            g_ptr_array_add(arguments->operands, *words);
        else if (!parse_flag(arguments, flags, &words, error))
            return NULL;
    }
    words += *words != NULL;
    for (; *words && !subcommand->takes_command; words++)
        g_ptr_array_add(arguments->operands, *words);
    g_ptr_array_add(arguments->operands, NULL);
    arguments->command = words;

    if (!arguments_has(arguments, "help") && !check_operands(subcommand, arguments, error))
        return NULL;
    return g_steal_pointer(&arguments);
}

void arguments_free(Arguments *arguments)
{
    if (!arguments)
        return;
    g_hash_table_unref(arguments->values);
    g_ptr_array_unref(arguments->operands);
    g_free(arguments);
}

bool arguments_has(const Arguments *arguments, const char *name)
{
    return g_hash_table_contains(arguments->values, name);
}

const char *arguments_value(const Arguments *arguments, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(arguments->values, name);
    return values ? values->pdata[values->len - 2] : NULL;
}

const char *const *arguments_values(const Arguments *arguments, const char *name)
{
    static const char *const none[] = {NULL};
    const GPtrArray *values = g_hash_table_lookup(arguments->values, name);
    return values ? (const char *const *)values->pdata : none;
}

const char *const *arguments_operands(const Arguments *arguments)
{
    return (const char *const *)arguments->operands->pdata;
}

const char *const *arguments_command(const Arguments *arguments)
{
    return (const char *const *)arguments->command;
}

char *subcommand_help(const Subcommand *subcommand)
{
    GString *help = g_string_new("Examples:\n");
    text_append_lines(help, "  ", subcommand->examples);
    g_string_append_printf(help, "\nUsage: tare %s %s\n\n%c%s.\n", subcommand->name,
                           subcommand->usage, g_ascii_toupper(*subcommand->summary),
                           subcommand->summary + 1);
    if (subcommand->details) {
        g_string_append_c(help, '\n');
        text_append_lines(help, "", subcommand->details);
    }
    g_string_append(help, "\nFlags:\n");
    g_autoptr(GPtrArray) flags = flags_of(subcommand);
    for (size_t i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        char short_form[] = {'-', letter_of(flag), ',', ' ', '\0'};
        g_autofree char *form = flag->name[1]
                                    ? g_strdup_printf("%s--%s %s", short_form[1] ? short_form : "",
                                                      flag->name, flag->value ?: "")
                                    : g_strdup_printf("-%s %s", flag->name, flag->value ?: "");
        g_string_append_printf(help, "  %-22s  %s\n", form, flag->help);
    }
    return g_string_free(help, false);
}
