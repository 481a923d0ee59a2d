#include "base/text.h"
#include "config/codspeed.h"
#include "config/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_decode(data, size, NULL);
    g_autofree char *converted = codspeed_convert(text, "codspeed.yml", NULL);
    g_autoptr(Config) config = converted ? config_parse(converted, "tare.yml", NULL) : NULL;
    g_assert_true(config || !converted);
    return 0;
}
