#include "base/error.h"
#include "cli/profile_choice.h"
#include "cli/terminal.h"
#include "format/format.h"
#include "model/profile_edit.h"

#include <unistd.h>

static bool choose_format(const char *name, const char *path, OutputFormat *format, GError **error)
{
    if (name && !output_format_named(name, format, error))
        return false;
    if (!name && !output_format_of_path(path, format))
        return fail(error, TARE_ERROR_USAGE,
                    "say which format to write: --to pprof, callgrind, folded or perf-map, or -o "
                    "with a name such as x.pb.gz, callgrind.out, x.folded or x.map");
    if (*format == OUTPUT_PPROF && g_str_equal(path, "-") && isatty(STDOUT_FILENO))
        return fail(error, TARE_ERROR_USAGE, "pprof is binary; name a file with -o");
    return true;
}

static bool convert_jitdump(const char *input, const char *output, GError **error)
{
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    if (!format_convert_jitdump(input, output, diagnostics, error))
        return false;
    terminal_warn(diagnostics);
    return true;
}

static bool convert_profile(const Arguments *arguments, const char *input, const char *output,
                            OutputFormat format, GError **error)
{
    g_autoptr(Source) source = source_load(arguments, input, error);
    const char *benchmark = NULL;
    g_autoptr(Profile) profile =
        source ? profile_choice_take(arguments, source, &benchmark, error) : NULL;
    if (!profile)
        return false;
    g_autoptr(Profile) one_column =
        arguments_has(arguments, "metric")
            ? profile_only_column(profile, profile_default_column(profile))
            : NULL;
    if (!format_write(one_column ?: profile, format, output, source->diagnostics, error))
        return false;
    terminal_warn(source->diagnostics);
    return true;
}

static int convert(const Arguments *arguments, GError **error)
{
    const char *input = arguments_operands(arguments)[0];
    const char *output = arguments_value(arguments, "output") ?: "-";
    OutputFormat format = OUTPUT_PPROF;
    if (!choose_format(arguments_value(arguments, "to"), output, &format, error))
        return EXIT_UNABLE;
    bool converted = format == OUTPUT_PERF_MAP
                         ? convert_jitdump(input, output, error)
                         : convert_profile(arguments, input, output, format, error);
    return converted ? EXIT_DONE : EXIT_UNABLE;
}

static const Flag FLAGS[] = {
    {"output", "FILE", "where to write (default: standard output)"},
    {"to", "FORMAT", "pprof, callgrind, folded or perf-map, if the file's name does not say"},
    PROFILE_CHOICE_FLAGS,
    {0},
};

const Subcommand SUBCOMMAND_CONVERT = {
    .name = "convert",
    .summary = "write a profile in another format",
    .examples = "tare convert perf.data -o cpu.pb.gz               for go tool pprof\n"
                "tare convert cpu.pb.gz -o callgrind.out           for KCachegrind\n"
                "tare convert app.cpuprofile --to folded           for flame graph tools\n"
                "tare convert HEAD --benchmark parse -o p.pb.gz    a stored run's profile\n"
                "tare convert jit-1234.dump --to perf-map          a line for each code load\n",
    .usage = "FILE|RUN",
    .details = "All metrics are written, or with --metric that one; folded stacks hold only one.\n"
               "A name that ends in .gz is compressed.\n",
    .groups = FLAGS_STORE | FLAGS_PROFILE,
    .flags = FLAGS,
    .min_operands = 1,
    .max_operands = 1,
    .run = convert,
};
