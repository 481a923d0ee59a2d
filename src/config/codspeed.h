// CodSpeed's configuration file, as a tare.yml.
#pragma once

#include <glib.h>

// The path of the codspeed.yml, by any of its four names, in `directory`; or NULL.
char *codspeed_find(const char *directory);

// The text of a tare.yml that measures the same. What has no counterpart is listed in a comment.
// `text` comes from text_decode(). Errors give `file`, line and column.
char *codspeed_convert(const char *text, const char *file, GError **error);
char *codspeed_convert_file(const char *path, GError **error);
