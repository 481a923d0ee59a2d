// What the detectors share: the project's files, and the findings so far. Paths are relative to
// the project's directory, which is "." itself. Patterns are PCRE, with ^ and $ at each line.
#pragma once

#include "base/files.h"
#include "base/json.h"
#include "config/detect/detect.h"

// Where builds that tare sets up put their output.
#define BUILD_DIRECTORY "tare-build"
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

typedef struct {
    char *directory; // absolute
    char *git_root;  // or NULL
    GPtrArray
        *paths; // of char *, sorted: the project's own files, without ignored or vendored ones
    GHashTable *has_path;
    ScratchDirectory *scratch; // NULL until a copy is needed
    char *copy;
    void (*progress)(const char *activity);
    Detection *detection; // borrowed
} Survey;

// Of the current directory.
Survey *survey_new(GError **error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

bool survey_has(const Survey *survey, const char *directory, const char *name);
// Empty for a file that is missing, unreadable or too large to be source.
char *survey_read(const Survey *survey, const char *directory, const char *name);
// The paths that match the one pattern and whose text matches the other, unless that is NULL.
// The array borrows them.
GPtrArray *survey_find(const Survey *survey, const char *path_pattern, const char *text_pattern);
// The nearest directory around `path` with a file `name` whose text matches, or NULL.
char *survey_enclosing(const Survey *survey, const char *path, const char *name,
                       const char *text_pattern);
// From each such directory to a GPtrArray of the `paths` in it. Other paths are left out.
GTree *survey_group(const Survey *survey, const GPtrArray *paths, const char *name,
                    const char *text_pattern);
// The project's directory in a scratch copy, with the files that a side of a comparison gets.
const char *survey_copy(Survey *survey, GError **error);

// What a tool prints in that directory, which is absolute.
GString *survey_ask(const char *directory, const char *const *words, GError **error);

// A shell line of the build, to be run in `directory`. A repeated line is left out.
void survey_add_build(Survey *survey, const char *directory, const char *line);
Entry *survey_add_entry(Survey *survey, const char *harness, const char *name,
                        const char *directory, const char *const *words);
void survey_remark(Survey *survey, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Records why the benchmarks in the file `path` have no entry.
void survey_give_up(Survey *survey, const char *path, const char *cause);

bool pattern_matches(const char *pattern, const char *text);
// The first group of the first match, or NULL.
char *pattern_capture(const char *pattern, const char *text);
// The first group of every match.
GPtrArray *pattern_capture_all(const char *pattern, const char *text);

char *path_join(const char *directory, const char *name);
// `path` as seen from `directory`, which holds it.
const char *path_within(const char *directory, const char *path);
// Appends a copy unless the list has the text already.
void texts_add_once(GPtrArray *texts, const char *text);

void detect_native(Survey *survey);
void detect_cargo(Survey *survey);
void detect_go(Survey *survey);
void detect_python(Survey *survey);
void detect_npm(Survey *survey);
void detect_maven(Survey *survey);
