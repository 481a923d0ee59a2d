#include "model/profile.h"

void profile_free(Profile *profile)
{
    g_free(profile);
}
