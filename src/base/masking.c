#include "base/masking.h"

#include "base/text.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

// A shorter value is too likely to occur by chance.
enum { SHORTEST_NAMED_SECRET = 4, SHORTEST_SECRET = 8 };

static bool matches_any(const char *globs, const char *name)
{
    g_auto(GStrv) list = g_strsplit(globs, " ", -1);
    g_autofree char *capitals = g_ascii_strup(name, -1);
    char **glob = list;
    while (*glob && !text_matches(*glob, capitals))
        glob++;
    return *glob != NULL;
}

static bool is_named_like_secret(const char *name)
{
    return matches_any(
        "*TOKEN* *SECRET* *PASS* *_PWD *KEY* *CRED* *AUTH *AUTH_* *COOKIE* *PRIVATE* "
        "*_PIN *_PAT *_DSN *WEBHOOK*",
        name);
}

static bool is_harmless(const char *name)
{
    return matches_any(
        "PATH *_PATH PYTHONPATH CLASSPATH PWD OLDPWD HOME LANG LC_* TERM* SHELL USER "
        "LOGNAME HOSTNAME CC CXX *FLAGS GITHUB_JOB GITHUB_WORKFLOW GITHUB_*REF* "
        "GITHUB_SHA GITHUB_REPOSITORY* CI_JOB_NAME CI_JOB_STAGE CI_PROJECT_NAME "
        "CI_COMMIT_* _",
        name);
}

typedef struct {
    char *text;
    char *mask;
} Secret;

static void secret_clear(Secret *secret)
{
    g_free(secret->text);
    g_free(secret->mask);
}

static void add_take(GArray *secrets, const char *name, char *text, size_t shortest)
{
    Secret secret = {text, g_strdup_printf("[$%s]", name)};
    if (strlen(text) >= shortest)
        g_array_append_val(secrets, secret);
    else
        secret_clear(&secret);
}

// Programs print a value in the forms in which they send it, and shells quote it piece by piece.
static void add_forms(GArray *secrets, const char *name, const char *value, bool is_named)
{
    size_t shortest = is_named ? SHORTEST_NAMED_SECRET : SHORTEST_SECRET;
    if (strlen(value) < shortest || (*value == '/' && access(value, F_OK) == 0) ||
        g_str_equal(value, "true") || g_str_equal(value, "false"))
        return;
    add_take(secrets, name, g_strdup(value), shortest);
    add_take(secrets, name, g_uri_escape_string(value, NULL, false), shortest);
    add_take(secrets, name, g_base64_encode((const guchar *)value, strlen(value)), shortest);
    g_auto(GStrv) pieces = g_strsplit_set(value, is_named ? "\r\n'\"\\ " : "\r\n'", -1);
    for (char **piece = pieces; *piece; piece++)
        add_take(secrets, name, g_strdup(*piece), SHORTEST_SECRET);
}

static void add_password_of_url(GArray *secrets, const char *name, const char *value)
{
    const char *user = strstr(value, "://");
    const char *end = user ? strchr(user, '@') : NULL;
    if (!end)
        return;
    user += strlen("://");
    const char *colon = memchr(user, ':', end - user);
    const char *start = colon ? colon + 1 : user;
    add_take(secrets, name, g_strndup(start, end - start), SHORTEST_NAMED_SECRET);
}

static void add_variables(GArray *secrets, char *const *variables, bool only_named)
{
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        if (!parts[0] || !parts[1])
            continue;
        bool is_named = is_named_like_secret(parts[0]);
        if (is_named || (!only_named && !is_harmless(parts[0])))
            add_forms(secrets, parts[0], parts[1], is_named);
        add_password_of_url(secrets, parts[0], parts[1]);
    }
}

static char *mask(const char *text, char *const *more, bool only_named)
{
    if (!*text)
        return g_strdup("");
    g_autoptr(GArray) secrets = g_array_new(false, false, sizeof(Secret));
    g_array_set_clear_func(secrets, (GDestroyNotify)secret_clear);
    add_variables(secrets, environ, only_named);
    add_variables(secrets, more, true);

    GString *out = g_string_new(NULL);
    const char *masked_until = text;
    for (const char *at = text; *at; at++) {
        // Secrets may overlap, and no part of either must show.
        bool is_clear = at >= masked_until;
        const char *shown = NULL;
        for (size_t i = 0; i < secrets->len; i++) {
            const Secret *secret = &g_array_index(secrets, Secret, i);
            if (*at == *secret->text && strncmp(at, secret->text, strlen(secret->text)) == 0 &&
                at + strlen(secret->text) > masked_until) {
                masked_until = at + strlen(secret->text);
                shown = secret->mask;
            }
        }
        if (is_clear)
            g_string_append_len(out, shown ?: at, shown ? -1 : 1);
    }
    return g_string_free(out, false);
}

// A script may read a secret from a file. It is then known only by its form or by what precedes it.
static char *mask_forms(const char *text)
{
    static const char FORMS[] =
        "\\b(gh[pousr]_|github_pat_|glpat-|npm_|pypi-|xox[a-z]-|sk[-_]|hf_|AKIA|ASIA|eyJ)"
        "(?=[\\w.-]*\\d)[\\w.-]{16,}|"
        "(?<=PRIVATE KEY-----\\n)[\\w+/=\\n]+|"
        "://[^\\s/:@]*:\\K(?!\\[\\$)[^\\s/@]+(?=@)|"
        "(?i:\\b(bearer|authorization: \\w+) |(token|secret|passw(or)?d|api[-_]?key)\\w*(=|\": ?)"
        "[\"']?)\\K[\\w+/=.~-]{8,}";
    g_autoptr(GRegex) forms = g_regex_new(FORMS, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(forms, text, -1, 0, "[secret]", 0, NULL) ?: g_strdup("");
}

char *mask_secrets(const char *text, char *const *more)
{
    g_autofree char *masked = mask(text, more, false);
    return *masked ? mask_forms(masked) : g_steal_pointer(&masked);
}

char *mask_named_secrets(const char *text)
{
    return mask(text, NULL, true);
}
