#include "check/flags.h"

#include "base/error.h"
#include "base/text.h"
#include "check/arithmetic.h"

typedef enum {
    // These take no separate word.
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_SWITCH,     // alone, or with =true or =false
    FLAG_DEFINITION, // the value is joined to the name
    // These take =VALUE or the next word.
    FLAG_TEXT,
    FLAG_LIST,
    FLAG_COMMA_LIST,
    FLAG_DUMP,
    FLAG_DUMP_FILTER,
    FLAG_DUMP_CONTEXT,
    FLAG_SEED,
} FlagKind;

typedef struct {
    const char *name;
    FlagKind kind;
    void *target; // NULL if the value is ignored
} FlagRule;

typedef struct {
    CheckFlags *flags;
    const FlagRule *rules;
    const GPtrArray *words;
    guint next_word;
} Parser;

// In the order of their enumerations, after the value for "unset".
static const char *const DUMP_VALUES[] = {"never", "fail", "always", "help", NULL};
static const char *const FILTER_VALUES[] = {"error", "annotation", "annotation-full", "all", NULL};

static const char *const TRUE_VALUES[] = {"", "1", "true", "True", "TRUE", NULL};
static const char *const FALSE_VALUES[] = {"0", "false", "False", "FALSE", NULL};

static bool set_switch(const FlagRule *rule, const char *value, GError **error)
{
    bool on = !value || g_strv_contains(TRUE_VALUES, value);
    if (!on && !g_strv_contains(FALSE_VALUES, value))
        return fail(error, TARE_ERROR_USAGE, "--%s is true or false, not '%s'", rule->name, value);
    if (rule->target)
        *(bool *)rule->target = on;
    return true;
}

static guint64 parse_number(const FlagRule *rule, const char *value, guint64 most, GError **error)
{
    Span rest = span_of(value);
    unsigned radix = 0;
    Span digits = integer_take(&rest, &radix);
    guint64 number = 0;
    if (!span_is_empty(rest) ||
        !g_ascii_string_to_unsigned(digits.start, radix, 0, most, &number, NULL))
        fail(error, TARE_ERROR_USAGE, "--%s takes a whole number, not '%s'", rule->name, value);
    return number;
}

static void add_comma_list(CheckFlags *flags, GPtrArray *list, const char *value)
{
    for (char *rest = g_string_chunk_insert(flags->strings, value); rest;)
        g_ptr_array_add(list, strsep(&rest, ","));
}

static void set_value(CheckFlags *flags, const FlagRule *rule, const char *value, GError **error)
{
    CheckOptions *options = flags->options;
    if (rule->kind == FLAG_DUMP) {
        DumpWhen when = text_choose(value, "--dump-input value", DUMP_VALUES, error) + 1;
        options->dump = MAX(options->dump, when);
    } else if (rule->kind == FLAG_DUMP_FILTER) {
        DumpFilter filter =
            text_choose(value, "--dump-input-filter value", FILTER_VALUES, error) + 1;
        options->dump_filter = MAX(options->dump_filter, filter);
    } else if (rule->kind == FLAG_DUMP_CONTEXT) {
        gint64 lines = parse_number(rule, value, G_MAXUINT32, error);
        options->dump_context = MAX(options->dump_context, lines);
    } else if (rule->kind == FLAG_SEED) {
        parse_number(rule, value, G_MAXUINT64, error);
    } else if (rule->kind == FLAG_COMMA_LIST) {
        add_comma_list(flags, rule->target, value);
    } else if (rule->kind != FLAG_TEXT) {
        g_ptr_array_add(rule->target, (char *)value);
    } else if (rule->target) {
        *(const char **)rule->target = value;
    }
}

// `value` is NULL if none is joined to the flag.
static void apply(Parser *parser, const FlagRule *rule, const char *value, GError **error)
{
    if (!value && rule->kind >= FLAG_TEXT && parser->next_word < parser->words->len)
        value = parser->words->pdata[parser->next_word++];

    if (rule->kind == FLAG_SWITCH)
        set_switch(rule, value, error);
    else if (rule->kind <= FLAG_VERSION && value)
        fail(error, TARE_ERROR_USAGE, "--%s takes no value", rule->name);
    else if (rule->kind <= FLAG_VERSION)
        parser->flags->request = rule->kind == FLAG_HELP ? REQUEST_HELP : REQUEST_VERSION;
    else if (value)
        set_value(parser->flags, rule, value, error);
    else if (rule->kind == FLAG_DEFINITION)
        fail(error, TARE_ERROR_USAGE, "a definition is joined to the -D, as in -DNAME=VALUE");
    else
        fail(error, TARE_ERROR_USAGE, "--%s needs a value", rule->name);
}

static const FlagRule *find_rule(const Parser *parser, Span name)
{
    for (const FlagRule *rule = parser->rules; rule->name; rule++) {
        if (span_is(name, rule->name))
            return rule;
    }
    return NULL;
}

static void refuse_unknown(const Parser *parser, Span name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const FlagRule *rule = parser->rules; rule->name; rule++)
        g_ptr_array_add(names, (char *)rule->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *word = span_copy(name);
    const char *nearest = text_nearest(word, (const char *const *)names->pdata);
    if (nearest && strlen(nearest) > 1)
        fail(error, TARE_ERROR_USAGE, "unknown flag --%s; did you mean --%s?", word, nearest);
    else
        fail(error, TARE_ERROR_USAGE, "unknown flag --%s; --help lists them", word);
}

// `text` has lost its dashes. One-letter flags may be run together, as in -vDNAME=VALUE.
static void parse_flag(Parser *parser, const char *text, GError **error)
{
    Span name = {text, strchrnul(text, '=')};
    const FlagRule *rule = find_rule(parser, name);
    const char *value = *name.end ? name.end + 1 : NULL;
    for (const char *letter = text;
         !rule && (*letter == 'v' || *letter == 'h' || *letter == 'D');) {
        const FlagRule *short_rule = find_rule(parser, (Span){letter, letter + 1});
        if (++letter == name.end || short_rule->kind == FLAG_DEFINITION) {
            rule = short_rule;
            text = letter - 1;
        } else {
            apply(parser, short_rule, NULL, NULL);
        }
    }
    if (!rule)
        refuse_unknown(parser, name, error);
    else if (rule->kind == FLAG_DEFINITION)
        apply(parser, rule, text[1] ? text + 1 : NULL, error);
    else
        apply(parser, rule, value, error);
}

static void parse_words(Parser *parser)
{
    CheckFlags *flags = parser->flags;
    bool only_operands = false;
    while (parser->next_word < parser->words->len && flags->request == REQUEST_CHECK) {
        char *word = parser->words->pdata[parser->next_word++];
        if (only_operands || word[0] != '-' || !word[1])
            g_ptr_array_add(flags->operands, word);
        else if (g_str_equal(word, "--"))
            only_operands = true;
        else
            parse_flag(parser, word + (word[1] == '-' ? 2 : 1),
                       flags->error ? NULL : &flags->error);
    }
}

static void parse_with_rules(CheckFlags *flags, const GPtrArray *words)
{
    CheckOptions *options = flags->options;
    const FlagRule rules[] = {
        {"input-file", FLAG_TEXT, &flags->input_path},
        {"check-prefix", FLAG_LIST, options->prefixes},
        {"check-prefixes", FLAG_COMMA_LIST, options->prefixes},
        {"comment-prefixes", FLAG_COMMA_LIST, options->comment_prefixes},
        {"implicit-check-not", FLAG_LIST, options->implicit_nots},
        {"D", FLAG_DEFINITION, options->definitions},
        {"allow-empty", FLAG_SWITCH, &options->allow_empty},
        {"allow-unused-prefixes", FLAG_SWITCH, &options->allow_unused_prefixes},
        {"allow-deprecated-dag-overlap", FLAG_SWITCH, &options->allow_dag_overlap},
        {"strict-whitespace", FLAG_SWITCH, &options->strict_whitespace},
        {"match-full-lines", FLAG_SWITCH, &options->match_full_lines},
        {"ignore-case", FLAG_SWITCH, &options->ignore_case},
        {"enable-var-scope", FLAG_SWITCH, &options->scope_variables},
        {"v", FLAG_SWITCH, &options->verbose},
        {"vv", FLAG_SWITCH, &options->very_verbose},
        {"color", FLAG_SWITCH, &flags->color},
        {"dump-input", FLAG_DUMP},
        {"dump-input-filter", FLAG_DUMP_FILTER},
        {"dump-input-context", FLAG_DUMP_CONTEXT},
        {"version", FLAG_VERSION},
        {"h", FLAG_HELP},
        {"help", FLAG_HELP},
        {"help-hidden", FLAG_HELP},
        {"help-list", FLAG_HELP},
        {"help-list-hidden", FLAG_HELP},

        {"typos", FLAG_TEXT, &flags->typos},
        {"lint", FLAG_SWITCH, &flags->lint},
        {"C", FLAG_TEXT, &flags->directory},

        // Every LLVM program accepts these, and none of them affects a check.
        {"crash-diagnostics-dir", FLAG_TEXT},
        {"debug-counter", FLAG_TEXT},
        {"debug-counter-break-on-last", FLAG_SWITCH},
        {"disable-symbolication", FLAG_SWITCH},
        {"info-output-file", FLAG_TEXT},
        {"print-all-options", FLAG_SWITCH},
        {"print-debug-counter", FLAG_SWITCH},
        {"print-options", FLAG_SWITCH},
        {"rng-seed", FLAG_SEED},
        {"sort-timers", FLAG_SWITCH},
        {"stats", FLAG_SWITCH},
        {"stats-json", FLAG_SWITCH},
        {"track-memory", FLAG_SWITCH},
        {"treat-scalable-fixed-error-as-warning", FLAG_SWITCH},
        {NULL},
    };
    parse_words(&(Parser){flags, rules, words});
}

CheckFlags *check_flags_parse(const GPtrArray *words, bool color)
{
    CheckFlags *flags = g_new0(CheckFlags, 1);
    flags->options = check_options_new();
    flags->operands = g_ptr_array_new();
    flags->input_path = "-";
    flags->color = color;
    flags->strings = g_string_chunk_new(64);
    parse_with_rules(flags, words);
    if (!flags->error && !flags->lint && flags->operands->len > 1)
        fail(&flags->error, TARE_ERROR_USAGE,
             "'%s' would be a second check file; the input comes on standard input or after "
             "--input-file",
             (char *)flags->operands->pdata[1]);
    return flags;
}

void check_flags_free(CheckFlags *flags)
{
    if (!flags)
        return;
    check_options_free(flags->options);
    g_ptr_array_unref(flags->operands);
    g_clear_error(&flags->error);
    g_string_chunk_free(flags->strings);
    g_free(flags);
}
