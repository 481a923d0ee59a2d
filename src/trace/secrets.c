#include "trace/secrets.h"

#include "check/span.h"

// Masking every "a" or "1" would show the secret more plainly than leaving them.
enum { SHORTEST_REMEMBERED = 4, LONGEST_NAME = 64 };

typedef struct {
    const ApiFunction *function;
    uint64_t object; // its first argument
} Source;

struct Secrets {
    GHashTable *known;   // of GBytes
    GHashTable *lengths; // the first bytes of secrets to a GArray of the lengths that they have
    bool follows_name;   // the last text was a name such as "password", and this may be its value
    // Or the name comes after its value, from another function that works on the same object.
    GString *last_value; // empty unless the last text may be one
    Source last_source, source;
};

// A text, and which of its bytes are to be masked.
typedef struct {
    Secrets *secrets;
    Span text;
    bool *is_hidden; // NULL while none is
    bool is_cut;
} Masking;

Secrets *secrets_new(void)
{
    Secrets *secrets = g_new(Secrets, 1);
    *secrets = (Secrets){
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .last_value = g_string_new(""),
    };
    return secrets;
}

void secrets_free(Secrets *secrets)
{
    if (!secrets)
        return;
    g_hash_table_unref(secrets->known);
    g_hash_table_unref(secrets->lengths);
    g_string_free(secrets->last_value, true);
    g_free(secrets);
}

void secrets_begin_call(Secrets *secrets, const ApiFunction *function, uint64_t first_argument)
{
    secrets->source = (Source){function, first_argument};
}

// Whether a header, a query parameter or a field of that name holds a credential.
static bool is_secret_name(const char *name, size_t length)
{
    static const char *const PARTS[] = {"password", "passwd",  "passphrase", "secret",
                                        "token",    "cookie",  "credential", "authorization",
                                        "apikey",   "session", "signature",  NULL};
    static const char *const WORDS[] = {"key", "pass", "pwd", "auth", "sig", "jwt", NULL};
    g_autofree char *lower = g_ascii_strdown(name, MIN(length, LONGEST_NAME));
    for (const char *const *part = PARTS; *part; part++)
        if (strstr(lower, *part))
            return true;
    g_auto(GStrv) words = g_strsplit_set(lower, "-_.", -1);
    for (char **word = words; *word; word++)
        if (g_strv_contains(WORDS, *word))
            return true;
    return g_str_has_suffix(lower, "key");
}

static void hide(Masking *masking, Span part)
{
    if (span_is_empty(part))
        return;
    if (!masking->is_hidden)
        masking->is_hidden = g_new0(bool, span_length(masking->text));
    memset(masking->is_hidden + (part.start - masking->text.start), true, span_length(part));
}

static void *first_bytes(const char *text)
{
    uint32_t bytes;
    G_STATIC_ASSERT(sizeof bytes == SHORTEST_REMEMBERED);
    memcpy(&bytes, text, sizeof bytes);
    return GUINT_TO_POINTER(bytes);
}

static void remember(Secrets *secrets, Span secret)
{
    size_t length = span_length(secret);
    if (length < SHORTEST_REMEMBERED ||
        !g_hash_table_add(secrets->known, g_bytes_new(secret.start, length)))
        return;
    GArray *lengths = g_hash_table_lookup(secrets->lengths, first_bytes(secret.start));
    if (!lengths) {
        lengths = g_array_new(false, false, sizeof length);
        g_hash_table_insert(secrets->lengths, first_bytes(secret.start), lengths);
    }
    for (guint i = 0; i < lengths->len; i++)
        if (g_array_index(lengths, size_t, i) == length)
            return;
    g_array_append_val(lengths, length);
}

// A part of a URL or of a form passes through calls both before and after it is escaped.
static void remember_spellings(Secrets *secrets, Span secret)
{
    remember(secrets, secret);
    g_autofree char *text = span_copy(secret);
    g_autofree char *spaced = g_strdelimit(g_strdup(text), "+", ' ');
    for (const char *const *form = (const char *[]){text, spaced, NULL}; *form; form++) {
        g_autofree char *plain = g_uri_unescape_string(*form, NULL);
        g_autofree char *escaped = g_uri_escape_string(plain ?: *form, NULL, false);
        remember(secrets, span_of(plain ?: *form));
        remember(secrets, span_of(escaped));
    }
}

// In "user:password" and "Bearer token", the second half may have travelled alone.
static void hide_secret(Masking *masking, Span secret)
{
    hide(masking, secret);
    remember_spellings(masking->secrets, secret);
    const char *mark = span_contains(secret, ":") ? span_find(secret, ":") : span_find(secret, " ");
    if (mark < secret.end)
        remember_spellings(masking->secrets, (Span){mark + 1, secret.end});
}

static const char *find_any(Span text, const char *marks)
{
    while (text.start < text.end && !(*text.start && strchr(marks, *text.start)))
        text.start++;
    return text.start;
}

// "user:password@host", where the user may be a token too. A password may hold an @.
static void hide_user(Masking *masking, const char *start, bool has_scheme)
{
    Span authority = {start, find_any((Span){start, masking->text.end}, "/?# \r\n\"")};
    const char *at = memrchr(start, '@', span_length(authority));
    bool may_go_on = has_scheme && masking->is_cut && authority.end == masking->text.end;
    if (may_go_on)
        hide(masking, authority);
    else if (at && (has_scheme || span_contains((Span){start, at}, ":")))
        hide_secret(masking, (Span){start, at});
}

static bool is_name_byte(char byte)
{
    return is_identifier_byte(byte) || byte == '-' || byte == '.';
}

static const char *quoted_end(Span text, char quote)
{
    while (text.start < text.end && *text.start != quote)
        text.start += *text.start == '\\' && span_length(text) > 1 ? 2 : 1;
    return text.start;
}

// After a name: the value in `: value`, `=value&` or `": "value"`. Empty if there is none.
static Span take_value(Span *rest)
{
    bool is_json = span_take(rest, "\"");
    span_skip_blanks(rest);
    bool is_header = span_take(rest, ":");
    if (!is_header && !span_take(rest, "="))
        return (Span){rest->start, rest->start};
    span_skip_blanks(rest);
    char quote = span_peek(*rest);
    bool is_quoted = quote == '"' || quote == '\'';
    rest->start += is_quoted;
    const char *marks = is_json ? ",}\r\n" : is_header ? "\r\n" : "&\r\n";
    Span value = {rest->start, is_quoted ? quoted_end(*rest, quote) : find_any(*rest, marks)};
    rest->start = value.end;
    return value;
}

static void hide_parts(Masking *masking)
{
    Span rest = masking->text;
    hide_user(masking, rest.start, false);
    if (span_take(&rest, "PASS ") || span_take(&rest, "ACCT ")) // FTP's commands
        hide_secret(masking, rest);
    while (!span_is_empty(rest)) {
        Span name = span_take_while(&rest, is_name_byte);
        if (span_take(&rest, "://")) {
            hide_user(masking, rest.start, true);
            rest.start = find_any(rest, "/?# \r\n\"");
        } else if (span_is_empty(name)) {
            rest.start++;
        } else if (is_secret_name(name.start, span_length(name))) {
            hide_secret(masking, take_value(&rest));
        }
    }
}

// Where a text is cut, what starts like a secret is taken for one.
static void hide_known(Masking *masking, Span rest)
{
    const GArray *lengths = g_hash_table_lookup(masking->secrets->lengths, first_bytes(rest.start));
    for (guint i = 0; lengths && i < lengths->len; i++) {
        size_t length = g_array_index(lengths, size_t, i);
        g_autoptr(GBytes) candidate =
            length <= span_length(rest) ? g_bytes_new_static(rest.start, length) : NULL;
        if (candidate ? g_hash_table_contains(masking->secrets->known, candidate) : masking->is_cut)
            hide(masking, (Span){rest.start, candidate ? rest.start + length : rest.end});
    }
}

// Fields of forms and headers may be passed as two texts. Returns whether this one is the value of
// a secret's name.
static bool pair_with_name(Secrets *secrets, Span text, Secrecy secrecy)
{
    Span rest = text;
    span_take_while(&rest, is_name_byte);
    bool is_value = secrecy == SECRECY_PARTS && secrets->follows_name;
    secrets->follows_name = !is_value && secrecy != SECRECY_WHOLE && span_is_empty(rest) &&
                            is_secret_name(text.start, span_length(text));
    GString *last = secrets->last_value;
    if (secrets->follows_name && last->len &&
        secrets->last_source.object == secrets->source.object &&
        secrets->last_source.function != secrets->source.function) {
        remember_spellings(secrets, (Span){last->str, last->str + last->len});
        secrets->follows_name = false;
    }
    g_string_truncate(last, 0);
    if (secrecy == SECRECY_PARTS)
        g_string_append_len(last, text.start, span_length(text));
    secrets->last_source = secrets->source;
    return is_value;
}

GString *secrets_mask(Secrets *secrets, const char *text, size_t size, Secrecy secrecy, bool is_cut)
{
    if (!size)
        return NULL;
    Masking masking = {secrets, {text, text + size}, .is_cut = is_cut};
    if (pair_with_name(secrets, masking.text, secrecy) || secrecy == SECRECY_WHOLE)
        hide_secret(&masking, masking.text);
    else if (secrecy == SECRECY_PARTS)
        hide_parts(&masking);
    for (size_t i = 0; i + SHORTEST_REMEMBERED <= size; i++)
        hide_known(&masking, (Span){text + i, text + size});

    g_autofree bool *is_hidden = masking.is_hidden;
    GString *masked = is_hidden ? g_string_sized_new(size) : NULL;
    for (size_t i = 0; masked && i < size; i++)
        if (!is_hidden[i])
            g_string_append_c(masked, text[i]);
        else if (!i || !is_hidden[i - 1])
            g_string_append(masked, SECRET_MASK);
    return masked;
}
