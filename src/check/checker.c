#include "check/checker.h"

#include "base/files.h"
#include "check/lint/lint.h"
#include "check/match.h"

static Document *load(const CheckOptions *options, const Messages *messages, CheckText text,
                      size_t limit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes =
        text.contents ? g_bytes_ref(text.contents) : file_read(text.path, limit, &error);
    const char *name = g_str_equal(text.path, "-") ? "<stdin>" : text.path;
    Document *document =
        bytes ? document_new(name, bytes, options->strict_whitespace, &error) : NULL;
    if (error)
        message_plain(messages, SEVERITY_ERROR, "%s", error->message);
    return document;
}

static CheckOutcome match_input(CheckPlan *plan, const Messages *messages, CheckText text)
{
    g_autoptr(Document) input = load(plan->options, messages, text, LARGEST_INPUT_BYTES);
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
    g_autoptr(Document) document = load(options, messages, check_file, LARGEST_CHECK_FILE_BYTES);
    if (!document)
        return CHECK_INVALID;

    Origin origin = {messages, document};
    if (lint_check_file(origin, options).errors > 0)
        return CHECK_INVALID;
    CheckOutcome outcome = check_plan_parse(plan, origin);
    return outcome == CHECK_PASSED && input ? match_input(plan, messages, *input) : outcome;
}
