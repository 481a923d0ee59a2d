#include "compare/functions_names.h"

#include "model/clone_names.h"
#include "model/profile_analysis.h"

#include <string.h>

static const char DIGITS[] = "0123456789";
static const char HEX_DIGITS[] = "0123456789abcdefABCDEF";
enum { RUST_HASH_LENGTH = 16 };

// Unlike g_str_has_prefix() in newer GLibs, it does not measure all of `text`.
static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_address(const char *text)
{
    return starts_with(text, "0x") && text[2] && !text[2 + strspn(text + 2, HEX_DIGITS)];
}

bool function_is_nameless(const Function *function)
{
    const char *name = function->name, *binary = path_file_name(function->module ?: "");
    if (*binary && starts_with(name, binary) && name[strlen(binary)] == '+')
        name += strlen(binary) + 1;
    return is_address(name) || g_str_equal(name, "[unknown]");
}

static bool follows(const char *name, const char *at, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(at - name) >= length && strncmp(at - length, word, length) == 0;
}

// The JVM numbers the classes that it generates in the order of their first use, and adds their
// address: Shop$$Lambda$14/0x0000000800c0a208, LambdaForm$MH.0x00007f3c, $Proxy12.
static size_t generated_class_noise(const char *name, const char *at)
{
    const char *end = at;
    if (follows(name, at, "$$Lambda")) {
        if (*end == '$' && g_ascii_isdigit(end[1]))
            end += 1 + strspn(end + 1, DIGITS);
    } else if (follows(name, at, "$Proxy") || follows(name, at, "GeneratedMethodAccessor") ||
               follows(name, at, "GeneratedConstructorAccessor")) {
        return strspn(at, DIGITS);
    } else if (!follows(name, at, "MH") || !strstr(name, "LambdaForm$")) {
        return 0;
    }
    if (*end && strchr("/._+", *end) && g_ascii_isdigit(end[1]))
        end += 1 + strspn(end + 1, "x0123456789abcdef");
    return end - at;
}

// The compiler numbers all the lambdas of a class, so one more renames the rest: lambda$main$3.
static size_t lambda_number_length(const char *name, const char *at)
{
    size_t digits = strspn(at + 1, DIGITS);
    const char *lambda = digits ? strstr(name, "lambda$") : NULL;
    return lambda && lambda + strlen("lambda$") < at ? 1 + digits : 0;
}

// How many bytes at `at` are noise, or 0.
static size_t noise_length(const char *name, const char *at)
{
    switch (*at) {
    case '$':
        return lambda_number_length(name, at);
    case '_':
        // The tier that async-profiler adds: interpreted, compiled or inlined.
        return at[1] == '[' && at[2] && strchr("01ji", at[2]) && g_str_equal(at + 3, "]") ? 4 : 0;
    case ' ':
        return starts_with(at, " [clone ") || starts_with(at, " (.llvm.") ? strlen(at) : 0;
    case '+':
        return at > name && is_address(at + 1) ? strlen(at) : 0;
    case '@':
        return at > name && at[1] == '@' ? strlen(at) : 0;
    case ':':
        return starts_with(at, "::h") && strspn(at + 3, HEX_DIGITS) == RUST_HASH_LENGTH
                   ? 3 + RUST_HASH_LENGTH
                   : 0;
    case '[': {
        // The disambiguator of a crate, as in core[a1b2c3d4e5f60718]::ptr.
        size_t digits = strspn(at + 1, HEX_DIGITS);
        return digits >= 8 && starts_with(at + 1 + digits, "]::") ? digits + 2 : 0;
    }
    default:
        return 0;
    }
}

static const char *without_tier(const char *name)
{
    static const char *const kinds[] = {"JS:", "LazyCompile:", "Function:"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!starts_with(name, kinds[i]))
            continue;
        const char *tier = name + strlen(kinds[i]);
        if (*tier && strchr("*~^+", *tier) && tier[1])
            return tier + 1;
    }
    return name;
}

// Removes the line and column that end the name of a script's function.
static void drop_position(GString *name)
{
    for (char *colon; (colon = strrchr(name->str, ':'));) {
        if (!colon[1] || colon[1 + strspn(colon + 1, DIGITS)])
            break;
        g_string_truncate(name, colon - name->str);
    }
}

// py-spy writes "parse (lib/p.py:12)", rbspy "parse - lib/p.rb:12" and Austin "lib/p.py:parse:12".
static void drop_sampled_line(GString *name)
{
    const char *colon = strrchr(name->str, ':');
    size_t digits = colon ? strspn(colon + 1, DIGITS) : 0;
    if (!digits)
        return;
    const char *rest = colon + 1 + digits;
    if ((g_str_equal(rest, ")") && strstr(name->str, " (")) ||
        (!*rest && (strstr(name->str, " - ") || strstr(name->str, ".py:"))))
        g_string_erase(name, colon - name->str, (gssize)digits + 1);
}

char *function_stable_name(const Function *function)
{
    if (function_is_nameless(function))
        return unnamed_function_name(function->module);
    const char *name = without_tier(function->name);
    GString *stable = g_string_sized_new(strlen(name));
    bool may_be_generated = strchr(name, '$') || strstr(name, "Accessor");
    for (const char *at = name; *at;) {
        size_t noise = may_be_generated ? generated_class_noise(name, at) : 0;
        noise = noise ?: noise_length(name, at);
        if (noise)
            at += noise;
        else
            g_string_append_c(stable, *at++);
    }
    // In Go, main.cold is just a function.
    if (!function->file || !g_str_has_suffix(function->file, ".go"))
        g_string_truncate(stable, length_without_clone_suffixes(stable->str));
    if (name != function->name || starts_with(name, "(anonymous) "))
        drop_position(stable);
    drop_sampled_line(stable);
    return g_string_free(stable, false);
}

char *function_bare_name(const char *name)
{
    GString *bare = g_string_new(NULL);
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && follows(name, at, "operator")) {
            size_t length = starts_with(at, "()") ? 2 : strspn(at, "<>=-");
            g_string_append_len(bare, at, (gssize)length);
            if (!*(at += length))
                break;
        }
        // Brackets that start a name or a scope are part of it: "(*T).f", "<T as Trait>::f".
        if (depth || (strchr("<([", *at) && at > name && !strchr(" .:", at[-1])))
            depth += (strchr("<([", *at) != NULL) - (strchr(">)]", *at) && at[-1] != '-');
        else
            g_string_append_c(bare, *at);
    }
    if (g_str_has_suffix(bare->str, " const"))
        g_string_truncate(bare, bare->len - strlen(" const"));
    return g_string_free(bare, false);
}
