// Keeps passwords and tokens out of a trace, which often ends up in a public log.
//
// A mapping marks a value as secret, or as one with secret parts, such as a URL or an HTTP header.
// Programs also pass such values through other calls, as when they format "user:password". So the
// calls are read twice: first to learn the secrets, then to mask them wherever they occur. Calls
// that may reveal one are recorded for that purpose even if a filter leaves them out.
#pragma once

#include "trace/api.h"

#define SECRET_MASK "<secret>"

typedef struct Secrets Secrets;

Secrets *secrets_new(void);
void secrets_free(Secrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Secrets, secrets_free)

// Says where the texts that follow come from.
void secrets_begin_call(Secrets *secrets, const ApiFunction *function, uint64_t first_argument);
// The text with its secrets replaced by the mask, which are then known in other texts too; NULL if
// it holds none. `is_cut` says that it goes on beyond what is given.
GString *secrets_mask(Secrets *secrets, const char *text, size_t size, Secrecy secrecy,
                      bool is_cut);
