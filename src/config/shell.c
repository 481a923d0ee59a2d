#include "config/shell.h"

#include "config/shell_scanner.h"

#include <string.h>

// Gives the first status that is not 0, and so stops a script under -e.
static const char STATUS_FUNCTION[] =
    "tare_status() { for tare_code; do [ $tare_code = 0 ] && continue; echo 'tare: a part of a "
    "pipeline, an && list or a job failed; write { PART || true; } if it may' >&2; "
    "return $tare_code; done; }; ";
// Passes on the status of a stage, unless that is 0 or SIGPIPE's.
static const char STAGE_FUNCTION[] = "tare_stage() { case $1 in 0|141) ;; *) echo $1;; esac; }; ";
static const char WAIT_FUNCTION[] =
    "tare_jobs=; tare_wait() { set -- $tare_jobs; tare_jobs=; tare_codes=; for tare_job; do "
    "wait $tare_job || tare_codes=\"$tare_codes $?\"; done; wait; tare_status $tare_codes; }; ";

enum { DEEPEST_NESTING = 100 };

typedef struct {
    Scanner scanner; // first, so that its callback can find the rest
    bool stops_at_failure;
    bool stages_stop;          // likewise
    char status_fd, output_fd; // digits that the script does not use
    bool tracks_jobs;
    int depth;
    int conditions; // how many enclose this place: there a failure is an answer
    int subshells;  // likewise, with functions: the jobs of these are not the script's
    // What was found.
    bool checks_status, guards_pipeline, starts_job, manages_jobs, ends_in_job;
    bool jumps; // the last command read leaves a loop, a function or the script
} Parser;

static void read_list(Parser *parser);

static void expect_word(Parser *parser, const char *word)
{
    parser->scanner.lost |= !scanner_accept_word(&parser->scanner, word);
}

static void read_list_as(Parser *parser, int *enclosures)
{
    ++*enclosures;
    read_list(parser);
    --*enclosures;
}

static void read_substitution(Scanner *scanner)
{
    Parser *parser = (Parser *)scanner;
    read_list_as(parser, &parser->subshells);
}

static void read_if(Parser *parser)
{
    do {
        read_list_as(parser, &parser->conditions);
        expect_word(parser, "then");
        read_list(parser);
    } while (scanner_accept_word(&parser->scanner, "elif"));
    if (scanner_accept_word(&parser->scanner, "else"))
        read_list(parser);
    expect_word(parser, "fi");
}

static void read_loop_body(Parser *parser)
{
    expect_word(parser, "do");
    read_list(parser);
    expect_word(parser, "done");
}

static void read_for(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    scanner_read_word(scanner);
    scanner_skip_newlines(scanner);
    if (scanner_accept_word(scanner, "in")) {
        while (scanner_read_word(scanner))
            continue;
    }
    scanner_accept(scanner, ";");
    scanner_skip_newlines(scanner);
    read_loop_body(parser);
}

static void read_case(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    scanner_read_word(scanner);
    scanner_skip_newlines(scanner);
    expect_word(parser, "in");
    for (scanner_skip_newlines(scanner); !scanner->lost && !scanner_accept_word(scanner, "esac");
         scanner_skip_newlines(scanner)) {
        scanner_accept(scanner, "(");
        while (scanner_read_word(scanner) && scanner_accept(scanner, "|"))
            continue;
        scanner->lost |= !scanner_accept(scanner, ")");
        read_list(parser);
        scanner_accept(scanner, ";;");
    }
}

static bool read_compound(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    // Where sh is bash, these have a grammar of their own.
    scanner->lost |= scanner_sees_word(scanner, "[[") || scanner_sees(scanner, "((");
    if (scanner_accept(scanner, "(")) {
        read_list_as(parser, &parser->subshells);
        scanner->lost |= !scanner_accept(scanner, ")");
    } else if (scanner_accept_word(scanner, "{")) {
        read_list(parser);
        expect_word(parser, "}");
    } else if (scanner_accept_word(scanner, "if")) {
        read_if(parser);
    } else if (scanner_accept_word(scanner, "while") || scanner_accept_word(scanner, "until")) {
        read_list_as(parser, &parser->conditions);
        read_loop_body(parser);
    } else if (scanner_accept_word(scanner, "for")) {
        read_for(parser);
    } else if (scanner_accept_word(scanner, "case")) {
        read_case(parser);
    } else {
        return false;
    }
    while (!scanner->lost && scanner_read_redirection(scanner))
        continue;
    parser->jumps = false;
    return true;
}

static void read_function_body(Parser *parser)
{
    parser->scanner.lost |= !scanner_accept(&parser->scanner, ")");
    scanner_skip_newlines(&parser->scanner);
    parser->subshells++;
    parser->scanner.lost |= !read_compound(parser);
    parser->subshells--;
}

static void read_command(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    if (read_compound(parser))
        return;
    bool waits = scanner_sees_word(scanner, "wait");
    bool jumps = scanner_sees_word(scanner, "break") || scanner_sees_word(scanner, "continue") ||
                 scanner_sees_word(scanner, "return") || scanner_sees_word(scanner, "exit");
    if (waits && parser->tracks_jobs && parser->subshells == 0)
        g_string_append(scanner->copy, "tare_");
    size_t parts = 0;
    while (!scanner->lost && (scanner_read_redirection(scanner) || scanner_read_word(scanner)))
        parts++;
    scanner->lost |= parts == 0;
    parser->manages_jobs |= waits && (parts > 1 || parser->subshells > 0);
    parser->jumps = jumps;
    if (parts == 1 && scanner_accept(scanner, "("))
        read_function_body(parser);
}

static void wrap(Scanner *scanner, size_t start, const char *before, const char *after)
{
    scanner_insert(scanner, start, before);
    scanner_insert(scanner, scanner->token_end, after);
}

static void guard_stage(Parser *parser, size_t start, bool joins_errors)
{
    g_autofree char *after =
        g_strdup_printf(" ) %s%c>&-; tare_stage $? >&%c; }", joins_errors ? "2>&1 " : "",
                        parser->status_fd, parser->status_fd);
    wrap(&parser->scanner, start, parser->stages_stop ? "{ set +e; (set -e; " : "{ set +e; ( ",
         after);
}

// The stages' failures come back through a command substitution, around which the pipeline's
// output is led. Nothing is written there if all goes well, which keeps the shell's count steady.
static void guard_pipeline(Parser *parser, size_t start, size_t last_start, size_t first_document)
{
    char status = parser->status_fd;
    char output = parser->output_fd;
    g_autofree char *after_last = g_strdup_printf(" ) %c>&-", status);
    g_autofree char *before =
        g_strdup_printf("{ { tare_codes=$(exec %c>&1 >&%c %c>&-; ", status, output, output);
    g_autofree char *after = g_strdup_printf("); } %c>&1; tare_status $? $tare_codes; }", output);
    wrap(&parser->scanner, last_start, "( ", after_last);
    scanner_draw_documents(&parser->scanner, first_document);
    wrap(&parser->scanner, start, before, after);
    parser->checks_status = parser->guards_pipeline = true;
}

static void read_pipeline(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    bool negated = scanner_accept_word(scanner, "!");
    parser->conditions += negated;
    size_t first_document = scanner->documents->len;
    size_t start = scanner->copy->len;
    size_t stage_start = start;
    const char *text = scanner->at;
    read_command(parser);
    // A guard would change the $? that the first stage reads.
    bool guards = parser->conditions == 0 && !g_strstr_len(text, scanner->at - text, "$?");
    while (!scanner->lost && scanner_sees(scanner, "|") && !scanner_sees(scanner, "||")) {
        bool joins_errors = scanner_sees(scanner, "|&");
        if (guards)
            guard_stage(parser, stage_start, joins_errors);
        if (!scanner_replace(scanner, "|&", guards ? "|" : " 2>&1 |"))
            scanner_accept(scanner, "|");
        scanner_skip_newlines(scanner);
        stage_start = scanner->copy->len;
        parser->subshells++;
        read_command(parser);
        parser->subshells--;
    }
    if (guards && stage_start != start && !scanner->lost)
        guard_pipeline(parser, start, stage_start, first_document);
    parser->conditions -= negated;
}

// Returns whether -e would overlook its failure. `test && break` is a condition.
static bool read_and_or(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    bool ends_in_and = false;
    read_pipeline(parser);
    while (!scanner->lost && (scanner_sees(scanner, "&&") || scanner_sees(scanner, "||"))) {
        ends_in_and = scanner_sees(scanner, "&&");
        scanner_accept(scanner, ends_in_and ? "&&" : "||");
        scanner_skip_newlines(scanner);
        read_pipeline(parser);
    }
    return ends_in_and && !parser->jumps && parser->conditions == 0;
}

static bool sees_end_of_list(Scanner *scanner)
{
    static const char *const WORDS[] = {"then", "elif", "else", "fi", "do", "done", "esac", "}"};
    scanner_skip_newlines(scanner);
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        if (scanner_sees_word(scanner, WORDS[i]))
            return true;
    }
    return scanner->lost || !*scanner->at || scanner_sees(scanner, ")") ||
           scanner_sees(scanner, ";;");
}

static void read_list(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    scanner->lost |= ++parser->depth > DEEPEST_NESTING;
    while (!sees_end_of_list(scanner)) {
        bool overlooked = read_and_or(parser);
        parser->ends_in_job = scanner_accept(scanner, "&");
        if (parser->ends_in_job && parser->subshells == 0) {
            parser->starts_job = true;
            if (parser->tracks_jobs)
                scanner_insert(scanner, scanner->token_end, " tare_jobs=\"$tare_jobs $!\";");
        }
        if (parser->ends_in_job)
            continue;
        if (overlooked && parser->stops_at_failure && *scanner->at) {
            scanner_insert(scanner, scanner->token_end, "; tare_status $?");
            parser->checks_status = true;
        }
        if (!scanner_sees(scanner, ";;"))
            scanner_accept(scanner, ";");
    }
    parser->depth--;
}

static char unused_descriptor(const char *script, char below)
{
    for (char digit = (char)(below - 1); digit > '3'; digit--) {
        g_autofree char *use = g_strdup_printf("\\b%c[<>]|[<>]&%c", digit, digit);
        if (!g_regex_match_simple(use, script, G_REGEX_RAW, 0))
            return digit;
    }
    return (char)(below - 1);
}

// One line that reads $? or ends in `; true` deals with failure itself.
static bool stops_at_failure(const char *script, ShellUse use)
{
    return use == SHELL_STEP || strchr(script, '\n') ||
           !g_regex_match_simple("\\$\\?|;\\s*(true|:|exit 0)\\s*$", script, G_REGEX_RAW, 0);
}

// NULL if the script is not understood, and is best left to the shell.
static char *rewrite(Parser *parser, const char *script)
{
    Scanner *scanner = &parser->scanner;
    scanner_begin(scanner, script, read_substitution);
    read_list(parser);
    char *text = NULL;
    if (!scanner->lost && !*scanner->at && scanner->documents->len == 0)
        text = g_strconcat(parser->checks_status || parser->tracks_jobs ? STATUS_FUNCTION : "",
                           parser->guards_pipeline ? STAGE_FUNCTION : "",
                           parser->tracks_jobs ? WAIT_FUNCTION : "", scanner->copy->str, NULL);
    scanner_clear(scanner);
    return text;
}

GStrv shell_words(const char *script, ShellUse use)
{
    Parser parser = {.stops_at_failure = stops_at_failure(script, use),
                     .output_fd = unused_descriptor(script, '9' + 1)};
    parser.stages_stop = parser.stops_at_failure && !strstr(script, "set +e");
    parser.status_fd = unused_descriptor(script, parser.output_fd);
    g_autofree char *text = rewrite(&parser, script);
    // A job that the script ends itself is meant to fail, and another IFS would spoil the list.
    if (text && parser.starts_job && !parser.manages_jobs &&
        !g_regex_match_simple("\\b(p?kill|killall|IFS)\\b", script, G_REGEX_RAW, 0)) {
        bool waits = parser.ends_in_job && use == SHELL_MEASURED;
        g_autofree char *whole = g_strconcat(script, waits ? "\nwait" : "", NULL);
        parser.tracks_jobs = true;
        g_free(text);
        text = rewrite(&parser, whole);
    }
    return g_strdupv((char *[]){"/bin/sh", parser.stops_at_failure ? "-ec" : "-c",
                                text ?: (char *)script, NULL});
}
