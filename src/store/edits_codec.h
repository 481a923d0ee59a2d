// The edits between two runs as JSON, so that a saved comparison reads the same without the
// repository.
#pragma once

#include "base/json.h"
#include "model/edits.h"

json_t *edits_codec_write(const Edits *edits);
Edits *edits_codec_read(const json_t *object, GError **error);
