#include "check/options.h"

CheckOptions *check_options_new(void)
{
    CheckOptions *options = g_new0(CheckOptions, 1);
    options->prefixes = g_ptr_array_new();
    options->comment_prefixes = g_ptr_array_new();
    options->implicit_nots = g_ptr_array_new();
    options->definitions = g_ptr_array_new();
    options->dump_context = -1;
    options->typos = TYPOS_ERROR;
    return options;
}

void check_options_free(CheckOptions *options)
{
    if (!options)
        return;
    g_ptr_array_unref(options->prefixes);
    g_ptr_array_unref(options->comment_prefixes);
    g_ptr_array_unref(options->implicit_nots);
    g_ptr_array_unref(options->definitions);
    g_free(options);
}
