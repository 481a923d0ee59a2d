#include "base/text.h"
#include "config/config.h"
#include "config/edit.h"

static const double THRESHOLD = 0.025;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_decode(data, size, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_parse(text, "tare.yml", &error);
    g_assert(!config != !error);
    if (!config)
        return 0;

    g_autoptr(GHashTable) thresholds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = size % 2; i < config->specs->len; i += 2)
        g_hash_table_insert(thresholds, ((Spec *)config->specs->pdata[i])->name,
                            (void *)&THRESHOLD);
    g_autoptr(GBytes) before = g_bytes_new(data, size);
    g_bytes_unref(config_set_time_thresholds(before, "tare.yml", thresholds, NULL));
    return 0;
}
