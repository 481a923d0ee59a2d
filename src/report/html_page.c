#include "report/html_page.h"

extern const char REPORT_SCRIPT[], REPORT_STYLE[];

// As a Content-Security-Policy names an inline script or style sheet.
static char *digest_of(const char *text)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

GString *html_page_start(void)
{
    g_autofree char *script = digest_of(REPORT_SCRIPT), *style = digest_of(REPORT_STYLE);
    GString *page = g_string_new(NULL);
    g_string_printf(page,
                    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "script-src 'sha256-%s'; style-src 'sha256-%s'; img-src data:\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta name=\"generator\" content=\"tare " TARE_VERSION "\">\n"
                    "<link rel=\"icon\" href=\"data:,\">\n<title>tare</title>\n"
                    "<style>%s</style>\n</head>\n<body>\n"
                    "<noscript>This report needs JavaScript. tare also writes text and Markdown."
                    "</noscript>\n",
                    script, style, REPORT_STYLE);
    return page;
}

// In JSON these occur only inside strings. '<' could end the block, '#' start a command to a CI
// log, and a control character one to a terminal.
static bool needs_escape(gunichar character)
{
    return character == '<' || character == '#' || (character >= 0x7f && character < 0xa0);
}

void html_page_take_data(GString *page, const char *id, json_t *data)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_exact(text, data);
    json_decref(data);
    g_string_append_printf(page, "<script type=\"application/json\" id=\"%s\">", id);
    const char *copied = text->str;
    for (const char *at = text->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!needs_escape(character))
            continue;
        g_string_append_len(page, copied, at - copied);
        g_string_append_printf(page, "\\u%04x", character);
        copied = g_utf8_next_char(at);
    }
    g_string_append(page, copied);
    g_string_append(page, "</script>\n");
}

GString *html_page_finish(GString *page)
{
    g_string_append_printf(page, "<script type=\"module\">%s</script>\n</body>\n</html>\n",
                           REPORT_SCRIPT);
    return page;
}
