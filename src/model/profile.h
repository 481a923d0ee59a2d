// Where cost went: the one model that every format and every back end converts to.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Profile Profile;

void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)
