// The wanted functions and how each argument will be shown, in the words of a mapping file.
#pragma once

#include "trace/api.h"

void listing_append(const Api *api, GString *out);
