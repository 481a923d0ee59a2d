#include "check/plan.h"

enum { MAX_DIRECTIVES = 1000000 };

CheckPlan *check_plan_new(const CheckOptions *options)
{
    CheckPlan *plan = g_new0(CheckPlan, 1);
    plan->options = options;
    plan->variables = variables_new();
    plan->prefixes = prefixes_new(options);
    plan->arguments = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    plan->implicit_nots = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    plan->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    plan->steps = g_array_new(false, false, sizeof(CheckStep));
    return plan;
}

void check_plan_free(CheckPlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->steps);
    g_ptr_array_unref(plan->patterns);
    g_ptr_array_unref(plan->implicit_nots);
    g_ptr_array_unref(plan->arguments);
    g_array_unref(plan->prefixes);
    variables_free(plan->variables);
    g_free(plan);
}

static Origin add_argument(CheckPlan *plan, const Messages *messages, const char *flag,
                           const char *text)
{
    Origin origin = {messages, document_new_argument(flag, text)};
    g_ptr_array_add(plan->arguments, origin.document);
    return origin;
}

// -D#%x,NAME=EXPRESSION means what [[#%x,NAME:EXPRESSION]] does.
static bool define_number(CheckPlan *plan, Origin origin, Span text)
{
    g_auto(NumericBlock) block = {0};
    if (!numeric_block_parse(&block, &origin, plan->variables, text, 0, "="))
        return false;
    if (block.terms->len == 0)
        return reject_at(&origin, text.end, "expected a value");
    g_autoptr(GError) error = NULL;
    g_autofree char *value = arithmetic_evaluate(block.terms, (NumberFormat){'d'}, &error);
    if (!value)
        return reject_at(&origin, text.start, "%s", error->message);
    variables_assign(plan->variables, block.defined, value);
    return true;
}

static bool define_variable(CheckPlan *plan, const Messages *messages, const char *definition)
{
    Origin origin = add_argument(plan, messages, "-D", definition);
    Span rest = document_text(origin.document);
    if (span_contains(rest, "=") && span_take(&rest, "#"))
        return define_number(plan, origin, rest);
    Span name = variable_take_name(&rest);
    if (span_is_empty(name) || *name.start == '@' || !span_take(&rest, "="))
        return reject_at(&origin, name.start, "expected -DNAME=VALUE or -D#NAME=NUMBER");
    if (variables_declare_number(plan->variables, name))
        return reject_at(&origin, name.start, "'%.*s' is already a numeric variable",
                         SPAN_ARGUMENTS(name));
    Variable *variable = variables_string(plan->variables, name);
    if (!variable->is_declared)
        variables_define_string(plan->variables, variable, rest);
    variable->is_declared = true;
    return true;
}

// FileCheck reports a malformed implicit pattern and then goes on with its valid beginning.
static CheckOutcome add_implicit_not(CheckPlan *plan, const Messages *messages, const char *text)
{
    Origin origin = add_argument(plan, messages, "--implicit-check-not", text);
    Directive directive = {DIRECTIVE_NOT, .name = span_of("--implicit-check-not"),
                           .pattern = document_text(origin.document), .count = 1};
    Pattern *pattern = pattern_new(origin, &directive, plan->variables);
    g_ptr_array_add(plan->implicit_nots, pattern);
    bool goes_on = pattern_parse(pattern, plan->options) != PATTERN_STRAY_BRACKET;
    return goes_on ? CHECK_PASSED : CHECK_FAILED;
}

static size_t first_unplaced_pattern(const CheckPlan *plan)
{
    const GArray *steps = plan->steps;
    return steps->len ? g_array_index(steps, CheckStep, steps->len - 1).end + 1 : 0;
}

static bool check_placement(const CheckPlan *plan, const Pattern *pattern)
{
    const Directive *directive = &pattern->directive;
    DirectiveKind kind = directive->kind;
    if (kind == DIRECTIVE_LABEL && pattern_has_variables(pattern))
        return reject_at(&pattern->origin, directive->name.start,
                         "%.*s: cannot define or use a variable; go on with a -SAME directive",
                         SPAN_ARGUMENTS(directive->name));
    if ((kind == DIRECTIVE_NEXT || kind == DIRECTIVE_SAME || kind == DIRECTIVE_EMPTY) &&
        plan->steps->len == 0)
        return reject_at(&pattern->origin, directive->name.start,
                         "%.*s: has no match to follow; put a %s: before it",
                         SPAN_ARGUMENTS(directive->name), directive->prefix->text);
    return true;
}

static CheckOutcome add_directive(CheckPlan *plan, Origin origin, const Directive *directive)
{
    if (directive->kind == DIRECTIVE_MALFORMED) {
        g_autofree char *fault = directive_describe_fault(directive);
        message_at(&origin, directive->name, SEVERITY_ERROR, "%s", fault);
        return CHECK_INVALID;
    }
    if (plan->patterns->len == MAX_DIRECTIVES) {
        message_at(&origin, directive->name, SEVERITY_ERROR,
                   "the file has more than the limit of %d directives; split it", MAX_DIRECTIVES);
        return CHECK_INVALID;
    }
    Pattern *pattern = pattern_new(origin, directive, plan->variables);
    g_ptr_array_add(plan->patterns, pattern);
    PatternSyntax syntax = pattern_parse(pattern, plan->options);
    if (syntax == PATTERN_STRAY_BRACKET)
        return CHECK_FAILED;
    if (syntax == PATTERN_INVALID || !check_placement(plan, pattern))
        return CHECK_INVALID;
    if (directive->kind != DIRECTIVE_DAG && directive->kind != DIRECTIVE_NOT) {
        CheckStep step = {first_unplaced_pattern(plan), plan->patterns->len - 1, pattern};
        g_array_append_val(plan->steps, step);
    }
    return CHECK_PASSED;
}

static bool is_used(const CheckPlan *plan, const Prefix *prefix)
{
    for (guint i = 0; i < plan->patterns->len; i++) {
        if (((const Pattern *)plan->patterns->pdata[i])->directive.prefix == prefix)
            return true;
    }
    return false;
}

static bool check_prefixes_are_used(const CheckPlan *plan, Origin check_file)
{
    const CheckOptions *options = plan->options;
    bool any_used = plan->patterns->len > 0;
    bool only_implicit = options->prefixes->len == 0 && options->implicit_nots->len > 0;
    if (only_implicit || (any_used && options->allow_unused_prefixes))
        return true;
    g_autoptr(GString) unused = g_string_new(NULL);
    for (guint i = 0; i < plan->prefixes->len; i++) {
        const Prefix *prefix = &g_array_index(plan->prefixes, Prefix, i);
        if (!prefix->is_comment && !is_used(plan, prefix))
            g_string_append_printf(unused, "%s'%s:'", unused->len ? " or " : "", prefix->text);
    }
    if (unused->len > 0)
        message_plain(check_file.messages, SEVERITY_ERROR,
                      "%s has no directive with the prefix %s%s",
                      document_name(check_file.document), unused->str,
                      any_used ? "; --allow-unused-prefixes permits that" : "");
    return unused->len == 0;
}

CheckOutcome check_plan_parse(CheckPlan *plan, Origin check_file)
{
    const CheckOptions *options = plan->options;
    for (guint i = 0; i < options->definitions->len; i++) {
        if (!define_variable(plan, check_file.messages, options->definitions->pdata[i]))
            return CHECK_INVALID;
    }
    CheckOutcome outcome = CHECK_PASSED;
    for (guint i = 0; outcome == CHECK_PASSED && i < options->implicit_nots->len; i++)
        outcome = add_implicit_not(plan, check_file.messages, options->implicit_nots->pdata[i]);

    DirectiveScanner scanner =
        directive_scanner(plan->prefixes, document_text(check_file.document));
    for (Directive directive; outcome == CHECK_PASSED && directive_scan(&scanner, &directive);) {
        if (directive.kind != DIRECTIVE_COMMENT)
            outcome = add_directive(plan, check_file, &directive);
    }
    if (outcome != CHECK_PASSED)
        return outcome;

    CheckStep last = {first_unplaced_pattern(plan), plan->patterns->len, NULL};
    if (last.first < last.end || plan->implicit_nots->len > 0)
        g_array_append_val(plan->steps, last);
    return check_prefixes_are_used(plan, check_file) ? CHECK_PASSED : CHECK_INVALID;
}
