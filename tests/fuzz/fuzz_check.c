// The first byte holds switches. The rest is a check file, then "===", then the input.
#include "check/checker.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(CheckOptions) options = check_options_new();
    options->typos = TYPOS_WARN;
    options->ignore_case = data[0] & 1;
    options->strict_whitespace = data[0] & 2;
    options->match_full_lines = data[0] & 4;
    options->scope_variables = data[0] & 8;
    options->very_verbose = data[0] & 16;

    Span rest = {(const char *)data + 1, (const char *)data + size};
    Span checks = {rest.start, span_find(rest, "===")};
    // Like FileCheck, tare tries an empty match as often as a count says, however large.
    for (Span tail = checks; (tail.start = span_find(tail, "-COUNT-")) < tail.end;) {
        span_take(&tail, "-COUNT-");
        if (span_length(span_take_while(&tail, is_decimal_digit)) > 3)
            return 0;
    }
    g_autoptr(GBytes) check_file = g_bytes_new(checks.start, span_length(checks));
    g_autoptr(GBytes) input = g_bytes_new(checks.end, rest.end - checks.end);
    Messages messages = {fopen("/dev/null", "we")};
    checker_run(options, &messages, (CheckText){"checks", check_file},
                &(CheckText){"input", input});
    fclose(messages.stream);
    return 0;
}
