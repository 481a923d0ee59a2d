#include "check/check.h"

#include "check/checker.h"

static CheckOutcome run_with_defaults(const char *check_path, const CheckText *input, FILE *stream)
{
    g_autoptr(CheckOptions) options = check_options_new();
    Messages messages = {stream, messages_suit_color(stream)};
    return checker_run(options, &messages, (CheckText){check_path}, input);
}

CheckOutcome check_validate(const char *check_path, FILE *messages)
{
    return run_with_defaults(check_path, NULL, messages);
}

CheckOutcome check_text(const char *check_path, const char *input_name, const char *text,
                        size_t length, FILE *messages)
{
    g_autoptr(GBytes) contents = g_bytes_new_static(text, length);
    return run_with_defaults(check_path, &(CheckText){input_name, contents}, messages);
}
