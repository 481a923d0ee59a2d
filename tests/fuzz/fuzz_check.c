// A line of flags as in FILECHECK_OPTS, a check file, "===", and the input.
#include "check/checker.h"
#include "check/directive.h"
#include "check/flags.h"
#include "check/lint/lint.h"
#include "check/words.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Span rest = {(const char *)data, (const char *)data + size};
    g_autofree char *line = span_copy(span_take_line(&rest));
    // @FILE would read this machine's files.
    g_autoptr(GPtrArray) words =
        command_words(g_strdelimit(line, "@", 'a'), (char *[]){NULL}, NULL);
    g_autoptr(CheckFlags) flags = check_flags_parse(words, false);
    flags->options->typos = TYPOS_WARN;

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
    if (flags->lint) {
        g_autoptr(Document) document = document_new("checks", check_file, false, NULL);
        g_autoptr(GArray) prefixes = prefixes_new(flags->options);
        if (prefixes_validate(prefixes, NULL))
            lint_file_alone((Origin){&messages, document}, flags->options);
    } else {
        checker_run(flags->options, &messages, (CheckText){"checks", check_file},
                    &(CheckText){"input", input});
    }
    fclose(messages.stream);
    return 0;
}
