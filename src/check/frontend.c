#include "check/frontend.h"

#include "base/error.h"
#include "base/text.h"
#include "check/checker.h"
#include "check/dump.h"
#include "check/flags.h"
#include "check/lint/tree.h"
#include "check/words.h"

#include <unistd.h>

// FileCheck's status for flags that it cannot parse.
enum { EXIT_BAD_FLAGS = 1 };

static const char *const TYPO_POLICIES[] = {
    [TYPOS_OFF] = "off", [TYPOS_WARN] = "warn", [TYPOS_ERROR] = "error", NULL};

static const char FLAGS_HELP[] =
    "Flags take one dash or two, and are also read from FILECHECK_OPTS and from @FILE:\n"
    "  --input-file FILE           the text to check, instead of standard input\n"
    "  --check-prefix NAME         obey NAME: instead of CHECK:; may be repeated\n"
    "  --check-prefixes A,B        the same, as a list\n"
    "  --comment-prefixes A,B      prefixes that switch off the rest of a line (COM,RUN)\n"
    "  --allow-unused-prefixes     some of the prefixes may have no directive\n"
    "  --allow-empty               the input may be empty\n"
    "  --implicit-check-not TEXT   a CHECK-NOT between all matches; may be repeated\n"
    "  --match-full-lines          a match must cover its line\n"
    "  --strict-whitespace         runs of spaces and tabs must match exactly\n"
    "  --ignore-case               letters of ASCII match in either case\n"
    "  --enable-var-scope          a label undefines variables without a leading $\n"
    "  --allow-deprecated-dag-overlap\n"
    "                              CHECK-DAG matches may overlap\n"
    "  -DNAME=TEXT                 define a string variable\n"
    "  -D#NAME=NUMBER              define a numeric one\n"
    "  --dump-input WHEN           show the marked input: fail, always, never, or help\n"
    "  --dump-input-filter WHICH   error, annotation, annotation-full or all\n"
    "  --dump-input-context N      lines around those (5)\n"
    "  -v, -vv                     show good matches too; and discarded ones\n"
    "  --color, --color=false      colour, whether or not on a terminal\n"
    "  --lint                      only look for misspelt directives, in files and directories\n"
    "  -C DIR                      work in DIR\n";

static void print_help(const char *program, TypoPolicy default_typos)
{
    printf(
        "Examples:\n"
        "  ./prog | %s prog.check\n"
        "  %s test.c --input-file test.s --check-prefixes CHECK,X86\n"
        "  %s --lint tests/\n\n"
        "Usage: %s [FLAGS] CHECKFILE\n"
        "       %s [FLAGS] --lint PATH...\n\n"
        "Checks text against the directives in CHECKFILE, in the language of LLVM's FileCheck:\n"
        "CHECK:, -NEXT:, -SAME:, -EMPTY:, -NOT:, -DAG:, -LABEL: and -COUNT-n:, with {{regexes}},\n"
        "[[NAME:regex]], [[NAME]] and [[#numeric expressions]].\n\n"
        "%s"
        "  --typos error|warn|off      what a misspelt directive is (%s)\n\n"
        "Exit status, as FileCheck's: 0 a match, 1 a mismatch or a bad flag, 2 any other error.\n",
        program, program, program, program, program, FLAGS_HELP, TYPO_POLICIES[default_typos]);
}

static bool get_ready(CheckFlags *flags, const char *program, TypoPolicy default_typos,
                      GError **error)
{
    if (flags->operands->len == 0)
        return fail(error, TARE_ERROR_USAGE, "name %s; `%s --help` has examples",
                    flags->lint ? "the files or directories to lint" : "a check file", program);
    if (flags->directory && chdir(flags->directory) != 0)
        return fail_errno(error, "cannot enter %s", flags->directory);
    const char *typos = flags->typos ? flags->typos : TYPO_POLICIES[default_typos];
    int policy = text_choose(typos, "--typos value", TYPO_POLICIES, error);
    flags->options->typos = policy;
    return policy >= 0;
}

static int obey(CheckFlags *flags, const char *program, TypoPolicy default_typos)
{
    Messages messages = {stderr, flags->color};
    if (flags->request == REQUEST_HELP) {
        print_help(program, default_typos);
        return 0;
    }
    if (flags->request == REQUEST_VERSION) {
        printf("%s " TARE_VERSION ", compatible with LLVM FileCheck 19\n", program);
        return 0;
    }
    if (flags->error) {
        message_plain(&messages, SEVERITY_ERROR, "%s", flags->error->message);
        return EXIT_BAD_FLAGS;
    }
    if (flags->options->dump == DUMP_HELP) {
        fputs(INPUT_DUMP_HELP, stdout);
        return 0;
    }

    g_autoptr(GError) error = NULL;
    if (!get_ready(flags, program, default_typos, &error)) {
        message_plain(&messages, SEVERITY_ERROR, "%s", error->message);
        return CHECK_INVALID;
    }
    if (flags->lint)
        return lint_paths(flags->operands, flags->options, &messages);
    return checker_run(flags->options, &messages, (CheckText){flags->operands->pdata[0]},
                       &(CheckText){flags->input_path});
}

int check_frontend_run(const char *program, TypoPolicy default_typos, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) words = command_words(g_getenv("FILECHECK_OPTS"), arguments, &error);
    if (!words) {
        message_plain(&(Messages){stderr}, SEVERITY_ERROR, "%s", error->message);
        return CHECK_INVALID;
    }
    g_autoptr(CheckFlags) flags = check_flags_parse(words, messages_suit_color(stderr));
    // A dump may have millions of lines.
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    return obey(flags, program, default_typos);
}
