// A mapping file, applied to a small header.
#include "base/text.h"
#include "trace/mapping.h"

static const char HEADER[] = "#define A 1\n#define B 2\n"
                             "typedef struct s { int m; } s; typedef long t; enum e { C, D };"
                             "int f(const char *p, t n, s v, s **h, int *o, enum e k, float r[2]);"
                             "void g(void); s *h(int, ...);";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Api) api = api_new_take(tokens_read(HEADER, sizeof HEADER - 1, NULL),
                                      (const char *[]){"<input>", NULL});
    g_autofree char *text = text_decode(data, size, NULL);
    g_autoptr(GError) error = NULL;
    if (mappings_apply(api, &(MappingText){"fuzz.yml", text}, 1, NULL, &error))
        api_plan(api);
    return 0;
}
