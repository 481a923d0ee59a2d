// Preprocessed C, through to the source of its shim.
#include "trace/mapping.h"
#include "trace/shim_source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Tokens *tokens = tokens_read((const char *)data, size, NULL);
    g_autoptr(Api) api = tokens ? api_new_take(tokens, (const char *[]){"<input>", NULL}) : NULL;
    if (!api || !mappings_apply(api, NULL, 0, NULL, NULL))
        return 0;
    g_autofree bool *dropped = g_new0(bool, api->constants->len + api->functions->len);
    g_free(shim_source(api, dropped));
    api_plan(api);
    return 0;
}
