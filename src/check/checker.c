#include "check/checker.h"

#include "check/lint/lint.h"
#include "check/match.h"

static Document *load(const CheckOptions *options, const Messages *messages, CheckText text)
{
    if (text.contents)
        return document_new(text.path, text.contents, options->strict_whitespace);
    g_autoptr(GError) error = NULL;
    Document *document = document_read(text.path, options->strict_whitespace, &error);
    if (!document)
        message_plain(messages, SEVERITY_ERROR, "%s", error->message);
    return document;
}

static CheckOutcome match_input(CheckPlan *plan, const Messages *messages, CheckText text)
{
    g_autoptr(Document) input = load(plan->options, messages, text);
    if (!input)
        return CHECK_INVALID;
    if (span_is_empty(document_text(input)) && !plan->options->allow_empty) {
        message_plain(messages, SEVERITY_ERROR,
                      "the input, %s, is empty; --allow-empty permits that", document_name(input));
        return CHECK_INVALID;
    }
    return check_plan_match(plan, (Origin){messages, input}) ? CHECK_PASSED : CHECK_FAILED;
}

CheckOutcome checker_run(const CheckOptions *options, const Messages *messages,
                         CheckText check_file, const CheckText *input)
{
    g_autoptr(CheckPlan) plan = check_plan_new(options);
    g_autoptr(GError) error = NULL;
    if (!prefixes_validate(plan->prefixes, &error)) {
        message_plain(messages, SEVERITY_ERROR, "%s", error->message);
        return CHECK_INVALID;
    }
    g_autoptr(Document) document = load(options, messages, check_file);
    if (!document)
        return CHECK_INVALID;

    Origin origin = {messages, document};
    if (lint_check_file(origin, options).errors > 0)
        return CHECK_INVALID;
    CheckOutcome outcome = check_plan_parse(plan, origin);
    return outcome == CHECK_PASSED && input ? match_input(plan, messages, *input) : outcome;
}
