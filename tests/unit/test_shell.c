// The guards that make a script fail when a part of it does.
#include "base/process.h"
#include "config/shell.h"
#include "config/words.h"

#include <string.h>

static int run(GStrv words, GString *output)
{
    g_autoptr(Command) command = command_new((const char **)words);
    g_autoptr(Process) process = process_start(command, &(ProcessOptions){.capture = output}, NULL);
    g_assert_true(process_wait(&process, 1, NULL));
    return process_outcome(process)->code;
}

static void check(const char *script, int status, const char *printed)
{
    g_auto(GStrv) words = shell_words(script, SHELL_MEASURED);
    g_autoptr(GString) output = g_string_new(NULL);
    int actual = run(words, output);
    if (actual != status || !g_str_equal(output->str, printed))
        g_error("%s\nbecame %s\nand gave %d, '%s'", script, words[2], actual, output->str);
}

static void test_failures_are_not_overlooked(void)
{
    check("sh -c 'kill -SEGV $$' | wc -c", 139, "0\n");
    check("echo a | (exit 4) | cat\necho on", 4, "");
    check("false && echo a\necho on", 1, "");
    check("false || false && echo a # why\necho on", 1, "");
    check("false; echo on", 1, "");
    check("for i in 1 2; do false && echo a; done; echo on", 1, "");
    check("x=$(false | cat); echo on", 1, "");
    check("f() { false | cat; echo in; }\nf | cat\necho on", 1, "");
    check("{ false; echo a; } | cat", 1, "");
    check("false | cat || exit 9", 9, "");
    check("(exit 5) & true & wait; echo on", 5, "");
    check("(exit 6) &", 6, "");
    check("true | sh -c 'kill -PIPE $$'", 141, "");
}

static void test_what_is_no_failure(void)
{
    check("yes | head -n 1", 0, "y\n");
    check("yes | cat | head -n 1\necho on", 0, "y\non\n");
    check("if false | true; then echo a; fi", 0, "a\n");
    check("false && echo a || echo b\necho on", 0, "b\non\n");
    check("for i in 1 2; do [ $i = 1 ] && continue; echo $i; done", 0, "2\n");
    check("false; true", 0, "");
    check("set +e\n{ false; echo a; } | cat", 0, "a\n");
    check("false; echo $? | cat", 0, "1\n");
    check("sleep 9 & kill $!; wait; echo on", 0, "on\n");
    check("{ false || true; } | cat", 0, "");
}

static void test_redirections_of_bash(void)
{
    check("sh -c 'echo a; echo b >&2; exit 3' &> /dev/null", 3, "");
    check("echo 1&>>/dev/null", 0, "");
    check("sh -c 'echo a >&2' |& cat", 0, "a\n");
    g_assert_null(words_split("for i in {1..9}; do :; done", true, NULL));
}

static void test_a_plain_script_is_left_as_typed(void)
{
    const char *script = "cd x && ./p 'a | b' \"&>\" >out";
    g_auto(GStrv) words = shell_words(script, SHELL_MEASURED);
    g_assert_cmpstr(words[2], ==, script);
}

static void append_command(GString *script, GRand *random, int depth)
{
    static const char *const FORMS[] = {
        "echo 'a|b' \"c&&$(echo d)\" \\& ${x:-e}$((1|2))",
        "echo `echo f | cat`",
        "cat <<'E' | tr a-z A-Z && echo g\nh | ' $(\nE\ntrue",
        "@ | cat",
        "{ @; } |\n  # note\n  cat | cat",
        "{ @; } && { @; }",
        "( @ ) 2>&1 # it's\n@",
        "if true | true; then @; else @; fi",
        "for i in 1 2; do @; done",
        "case a in (b|c) ;; a) @;; esac",
        "echo \"$( @ )\"",
        "{ { @; } >&9; } 9>&1",
        "{ { @; } & wait; }",
    };
    const char *form = FORMS[g_rand_int_range(random, 0, depth ? G_N_ELEMENTS(FORMS) : 3)];
    for (const char *at = form; *at; at++) {
        if (*at == '@')
            append_command(script, random, depth - 1);
        else
            g_string_append_c(script, *at);
    }
}

static void test_a_sound_script_does_what_it_did(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 60; round++) {
        g_autoptr(GString) script = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        append_command(script, random, 3);
        g_assert_cmpint(run((char *[]){"/bin/sh", "-ec", script->str, NULL}, expected), ==, 0);
        g_string_append(script, "\n(exit 7) | cat");
        check(script->str, 7, expected->str);
        // Any text at all must be read to its end.
        for (size_t length = script->len; length > 0; length--)
            g_strfreev(shell_words(g_string_truncate(script, length)->str, SHELL_STEP));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shell/failures", test_failures_are_not_overlooked);
    g_test_add_func("/shell/no-failures", test_what_is_no_failure);
    g_test_add_func("/shell/bash", test_redirections_of_bash);
    g_test_add_func("/shell/plain", test_a_plain_script_is_left_as_typed);
    g_test_add_func("/shell/sound", test_a_sound_script_does_what_it_did);
    return g_test_run();
}
