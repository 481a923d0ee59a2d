// The file that --save writes: a whole record, profiles included.
#pragma once

#include "model/record.h"

GString *saved_write(const Record *record);

// Whether the data looks like such a file.
bool saved_recognise(const void *data, size_t size);
Record *saved_parse(const void *data, size_t size, GError **error);
Record *saved_read(const char *path, GError **error);
