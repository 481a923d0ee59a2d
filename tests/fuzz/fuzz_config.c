#include "base/text.h"
#include "config/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_decode(data, size, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_parse(text, "tare.yml", &error);
    g_assert(!config != !error);
    return 0;
}
