#include "symbol/jit_files.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Runtimes write perf maps here whatever TMPDIR says.
#define MAP_DIRECTORY "/tmp"

// V8 buffers its dump but not its map, so only the map survives when the process is killed.
#define NODE_MAP_FLAGS "--perf-basic-prof --interpreted-frames-native-stack"
#define NODE_DUMP_FLAGS NODE_MAP_FLAGS " --perf-prof"
// The map is written at exit, so code must not be thrown away before then.
#define JAVA_FLAGS                                                                                 \
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "      \
    "-XX:+PreserveFramePointer -XX:-MethodFlushing"

enum { MAX_LOG_SEARCH_DEPTH = 4 };

typedef struct {
    pid_t pid;
    GPtrArray *dump_paths;
    JitCode *code; // NULL until needed
} Writer;

struct JitFiles {
    bool is_requested;
    char *directory; // where the command starts
    struct timespec requested_at;
    GHashTable *writers; // by pid
};

static void writer_free(void *data)
{
    Writer *writer = data;
    g_ptr_array_unref(writer->dump_paths);
    jit_code_free(writer->code);
    g_free(writer);
}

static JitFiles *jit_files_new(const char *directory)
{
    JitFiles *files = g_new0(JitFiles, 1);
    files->directory = g_canonicalize_filename(directory ? directory : ".", NULL);
    files->writers = g_hash_table_new_full(NULL, NULL, NULL, writer_free);
    return files;
}

JitFiles *jit_files_existing(void)
{
    return jit_files_new(NULL);
}

JitFiles *jit_files_request(Command *command, JitDetail detail)
{
    command_prepend_env(command, "NODE_OPTIONS",
                        detail == JIT_MAPS ? NODE_MAP_FLAGS : NODE_DUMP_FLAGS, ' ');
    command_prepend_env(command, "JAVA_TOOL_OPTIONS", JAVA_FLAGS, ' ');
    if (!g_environ_getenv(command->environment, "PYTHONPERFSUPPORT"))
        command_setenv(command, "PYTHONPERFSUPPORT", "1");
    return jit_files_expect(command);
}

JitFiles *jit_files_expect(const Command *command)
{
    JitFiles *files = jit_files_new(command->directory);
    files->is_requested = true;
    clock_gettime(CLOCK_REALTIME_COARSE, &files->requested_at); // the clock that stamps files
    return files;
}

static Writer *writer_of(JitFiles *files, pid_t pid)
{
    Writer *writer = g_hash_table_lookup(files->writers, GINT_TO_POINTER(pid));
    if (!writer) {
        writer = g_new(Writer, 1);
        *writer = (Writer){pid, g_ptr_array_new_with_free_func(g_free)};
        g_hash_table_insert(files->writers, GINT_TO_POINTER(pid), writer);
    }
    return writer;
}

void jit_files_note_process(JitFiles *files, pid_t pid)
{
    writer_of(files, pid);
}

static void add_dump_path(Writer *writer, const char *path)
{
    if (!g_ptr_array_find_with_equal_func(writer->dump_paths, path, g_str_equal, NULL))
        g_ptr_array_add(writer->dump_paths, g_strdup(path));
}

bool jit_files_note_mapping(JitFiles *files, pid_t pid, const char *path)
{
    const char *name = strrchr(path, '/');
    if (!name || !g_str_has_prefix(name, "/jit-") || !g_str_has_suffix(name, ".dump"))
        return false;
    add_dump_path(writer_of(files, pid), path);
    return true;
}

// Process ids are reused, so a file that is older than the run is from some other process.
static bool is_from_this_run(const JitFiles *files, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    // Whole seconds, as some file systems keep no more.
    return !files->is_requested ||
           (status.st_ctim.tv_sec >= files->requested_at.tv_sec &&
            (status.st_ctim.tv_sec > files->requested_at.tv_sec || !status.st_ctim.tv_nsec ||
             status.st_ctim.tv_nsec >= files->requested_at.tv_nsec));
}

// For a dump that was not announced, or that has been moved along with its recording.
static void add_usual_dump_path(const JitFiles *files, Writer *writer)
{
    for (size_t i = 0; i < writer->dump_paths->len; i++) {
        if (g_file_test(writer->dump_paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            return;
    }
    const char *const directories[] = {files->directory, MAP_DIRECTORY};
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *path = g_strdup_printf("%s/jit-%d.dump", directories[i], writer->pid);
        if (is_from_this_run(files, path)) {
            add_dump_path(writer, path);
            return;
        }
    }
}

static char *map_path(const Writer *writer)
{
    return g_strdup_printf(MAP_DIRECTORY "/perf-%d.map", writer->pid);
}

static bool read_file(const char *path, void add(JitCode *, const void *, size_t, Diagnostics *),
                      JitCode *code, Diagnostics *diagnostics)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    if (file && g_mapped_file_get_length(file) > 0)
        add(code, g_mapped_file_get_contents(file), g_mapped_file_get_length(file), diagnostics);
    return file != NULL;
}

JitCode *jit_files_code(JitFiles *files, pid_t pid, Diagnostics *diagnostics)
{
    Writer *writer = writer_of(files, pid);
    if (writer->code)
        return writer->code;
    writer->code = jit_code_new_in(files->directory);
    add_usual_dump_path(files, writer);

    g_autofree char *map = map_path(writer);
    bool found = false, has_map = is_from_this_run(files, map);
    // Test runners kill their workers, and the map then names what the dump has lost.
    for (size_t i = 0; i < writer->dump_paths->len; i++)
        found |= read_file(writer->dump_paths->pdata[i], jit_code_add_dump, writer->code,
                           has_map && files->is_requested ? NULL : diagnostics);
    if (has_map)
        found |= read_file(map, jit_code_add_map, writer->code, diagnostics);
    if (!found && writer->dump_paths->len > 0)
        diagnostics_warn(diagnostics, "missing-jitdump", NULL,
                         "keep the dumps in place, or in the current directory",
                         "a jitdump, such as %s, cannot be read, so generated code has no names",
                         (const char *)writer->dump_paths->pdata[0]);
    return writer->code;
}

static bool remove_if_new(const JitFiles *files, const char *path)
{
    return is_from_this_run(files, path) && unlink(path) == 0;
}

// The process that wrote "isolate-0x5f3c-1234-v8.log", or 0.
static pid_t v8_log_writer(const char *name)
{
    g_auto(GStrv) parts = g_str_has_prefix(name, "isolate-") ? g_strsplit(name, "-", -1) : NULL;
    bool matches = parts && g_strv_length(parts) == 4 && g_str_equal(parts[3], "v8.log");
    return matches ? (pid_t)g_ascii_strtoll(parts[2], NULL, 10) : 0;
}

// V8 also opens a log in its working directory, which no flag that Node accepts from the
// environment prevents. Those that are found leave `unfound`.
static void remove_v8_logs(const JitFiles *files, const char *directory, GHashTable *unfound,
                           int depth)
{
    DIR *listing = opendir(directory);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        void *pid = GINT_TO_POINTER(v8_log_writer(entry->d_name));
        bool is_log = pid && g_hash_table_contains(files->writers, pid);
        bool descends = depth > 0 && entry->d_type == DT_DIR && entry->d_name[0] != '.' &&
                        !g_str_equal(entry->d_name, "node_modules") && g_hash_table_size(unfound);
        g_autofree char *path =
            is_log || descends ? g_build_filename(directory, entry->d_name, NULL) : NULL;
        if (is_log && remove_if_new(files, path))
            g_hash_table_remove(unfound, pid);
        if (descends)
            remove_v8_logs(files, path, unfound, depth - 1);
    }
    if (listing)
        closedir(listing);
}

static bool is_v8_map(const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    bool found = file && fgets(line, sizeof line, file) && strstr(line, " Builtin:");
    if (file)
        fclose(file);
    return found;
}

static void remove_files(const JitFiles *files)
{
    g_autoptr(GHashTable) directories =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) unfound = g_hash_table_new(NULL, NULL);
    GHashTableIter iterator;
    Writer *writer = NULL;
    g_hash_table_iter_init(&iterator, files->writers);
    while (g_hash_table_iter_next(&iterator, NULL, (void **)&writer)) {
        g_autofree char *map = map_path(writer);
        if (is_from_this_run(files, map) && is_v8_map(map))
            g_hash_table_add(unfound, GINT_TO_POINTER(writer->pid));
        if (remove_if_new(files, map))
            g_hash_table_add(directories, g_strdup(files->directory));
        add_usual_dump_path(files, writer);
        for (size_t i = 0; i < writer->dump_paths->len; i++) {
            if (remove_if_new(files, writer->dump_paths->pdata[i]))
                g_hash_table_add(directories, g_path_get_dirname(writer->dump_paths->pdata[i]));
        }
    }

    const char *directory = NULL;
    g_hash_table_iter_init(&iterator, directories);
    while (g_hash_table_iter_next(&iterator, (void **)&directory, NULL))
        remove_v8_logs(files, directory, unfound, 0);
    // A script changed directory before it started Node, and no dump says where to.
    if (g_hash_table_size(unfound))
        remove_v8_logs(files, files->directory, unfound, MAX_LOG_SEARCH_DEPTH);
}

void jit_files_free(JitFiles *files)
{
    if (!files)
        return;
    if (files->is_requested)
        remove_files(files);
    g_hash_table_unref(files->writers);
    g_free(files->directory);
    g_free(files);
}
