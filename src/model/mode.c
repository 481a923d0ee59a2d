#include "model/mode.h"

#include "base/error.h"
#include "base/text.h"

static const char *const NAMES[] = {"instructions", "time", "memory", "cache",
                                    "calls",        "size", "cycles", NULL};

const char *mode_name(Mode mode)
{
    return NAMES[mode];
}

bool mode_parse(const char *name, Mode *mode, GError **error)
{
    int choice = text_choose(name, "mode", NAMES, error);
    *mode = MAX(choice, 0);
    return choice >= 0;
}

bool mode_set_parse(const char *comma_list, ModeSet *modes, GError **error)
{
    g_auto(GStrv) names = g_strsplit(comma_list, ",", -1);
    *modes = 0;
    for (char **name = names; *name; name++) {
        Mode mode = 0;
        if (!mode_parse(g_strstrip(*name), &mode, error))
            return false;
        *modes |= 1U << mode;
    }
    return *modes || fail(error, TARE_ERROR_USAGE, "name a mode, such as instructions or time");
}

double mode_default_threshold(Mode mode)
{
    static const double thresholds[MODE_COUNT] = {
        [MODE_INSTRUCTIONS] = 0.01, [MODE_TIME] = 0.03, [MODE_MEMORY] = 0.05,
        [MODE_CACHE] = 0.02,        [MODE_SIZE] = 0.01, [MODE_CYCLES] = 0.02};
    return thresholds[mode];
}
