#include "config/detect/detect.h"

#include "base/interrupt.h"
#include "config/detect/survey.h"

static void (*const DETECTORS[])(Survey *survey) = {
    detect_native, detect_cargo, detect_go, detect_python, detect_npm, detect_maven,
};

// For a project with no benchmarks yet, by the file that marks its build system.
static const char *const PLAIN_BUILDS[][2] = {
    {"meson.build", "meson setup --buildtype=debugoptimized -Db_ndebug=true " BUILD_DIRECTORY
                    " && ninja -C " BUILD_DIRECTORY},
    {"CMakeLists.txt", "cmake -B " BUILD_DIRECTORY " -DCMAKE_BUILD_TYPE=RelWithDebInfo && "
                       "cmake --build " BUILD_DIRECTORY " -j $(nproc)"},
    {"Cargo.toml", "CARGO_PROFILE_RELEASE_DEBUG=true CARGO_PROFILE_RELEASE_STRIP=false "
                   "cargo build --release"},
    {"go.mod", "go build -o " BUILD_DIRECTORY "/ ./..."},
    {"configure", "./configure && make -j $(nproc)"},
    {"configure.ac", "autoreconf -i && ./configure && make -j $(nproc)"},
    {"pom.xml", "mvn -B -q -DskipTests package"},
    {"Makefile", "make -j $(nproc)"},
    {"GNUmakefile", "make -j $(nproc)"},
    {"makefile", "make -j $(nproc)"},
    {"package.json", "npm run build --if-present"},
};

static void entry_free(void *pointer)
{
    Entry *entry = pointer;
    g_free(entry->name);
    g_free(entry->command);
    g_free(entry->directory);
    g_ptr_array_unref(entry->env);
    g_free(entry);
}

void detection_free(Detection *detection)
{
    if (!detection)
        return;
    g_ptr_array_unref(detection->build);
    g_ptr_array_unref(detection->entries);
    g_ptr_array_unref(detection->remarks);
    g_ptr_array_unref(detection->obstacles);
    g_free(detection);
}

static void prepare_for_first_benchmark(Survey *survey)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PLAIN_BUILDS) && !survey->detection->build->len; i++) {
        if (survey_has(survey, ".", PLAIN_BUILDS[i][0]))
            survey_add_build(survey, ".", PLAIN_BUILDS[i][1]);
    }
    g_autoptr(GPtrArray) likely = survey_find(
        survey, "(?i)(^|[/_.-])bench[^.]*\\.(c|cc|cpp|cxx|rs|go|py|[cm]?[jt]s|java|sh)$", NULL);
    if (likely->len > 0 && !survey->detection->obstacles->len && !survey->detection->remarks->len)
        survey_remark(survey, "%s is named like a benchmark, but uses no harness that tare knows",
                      (char *)likely->pdata[0]);
}

Detection *detect_benchmarks(void (*progress)(const char *activity), GError **error)
{
    g_autoptr(Detection) detection = g_new0(Detection, 1);
    *detection = (Detection){
        g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(entry_free),
        g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(Survey) survey = survey_new(error);
    if (!survey)
        return NULL;
    survey->progress = progress;
    survey->detection = detection;
    for (size_t i = 0; i < G_N_ELEMENTS(DETECTORS); i++) {
        DETECTORS[i](survey);
        if (!interrupt_check(error))
            return NULL;
    }
    if (detection->entries->len == 0)
        prepare_for_first_benchmark(survey);
    return g_steal_pointer(&detection);
}
