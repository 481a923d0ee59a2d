#include "instrument/heap/recording.h"

#include "base/companion.h"
#include "base/error.h"
#include "base/files.h"
#include "instrument/heap/blind_spots.h"
#include "instrument/heap/stacks.h"
#include "model/profile_edit.h"
#include "symbol/python.h"
#include "symbol/stack_builder.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct Recording {
    ScratchDirectory *directory;
    AllocTable *table;
    bool windowed;
    JitFiles *jit_files;
    JvmMethods *methods;
    ModuleSet *modules;
};

static AllocTable *create_table(const char *path, GError **error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *table = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, sizeof(AllocTable)) == 0)
        table = mmap(NULL, sizeof(AllocTable), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (table == MAP_FAILED)
        fail_errno(error, "cannot make %s", path);
    else
        madvise(table, sizeof(AllocTable), MADV_RANDOM);
    if (fd >= 0)
        close(fd);
    return table == MAP_FAILED ? NULL : table;
}

static const char SEPARATORS[] = " \t\n:='\"";

// LD_PRELOAD and the JVM's options have no way to quote those, so a path with one is reached
// through a link.
static bool preload_recorder(const char *directory, Command *command, bool as_agent, GError **error)
{
    g_autofree char *library = companion_path("runtime/alloc/libtare-alloc.so", error);
    if (!library)
        return false;
    g_autofree char *link = g_build_filename(directory, "libtare-alloc.so", NULL);
    const char *path = strpbrk(library, SEPARATORS) ? link : library;
    if (strpbrk(path, SEPARATORS))
        return fail(
            error, TARE_ERROR_UNSUPPORTED,
            "cannot preload %s; set TMPDIR to a path with no space, colon, quote or =", library);
    if (path == link && symlink(library, link) != 0)
        return fail_errno(error, "cannot make %s", link);
    command_prepend_env(command, "LD_PRELOAD", path, ':');
    // A JVM tells nothing of what a thread takes from its first buffer.
    g_autofree char *options = g_strconcat("-XX:-UseTLAB -agentpath:", path, NULL);
    if (as_agent)
        command_prepend_env(command, "JAVA_TOOL_OPTIONS", options, ' ');
    return true;
}

Recording *recording_new(Command *command, RecordingOptions options, GError **error)
{
    g_autoptr(Recording) recording = g_new0(Recording, 1);
    recording->windowed = options.windowed;
    recording->directory = scratch_directory_new(error);
    if (!recording->directory ||
        !preload_recorder(recording->directory, command, options.objects, error))
        return NULL;
    g_autofree char *path = g_build_filename(recording->directory, "allocations", NULL);
    AllocTable *table = recording->table = create_table(path, error);
    if (!table)
        return NULL;
    command_setenv(command, ALLOC_TABLE_VARIABLE, path);

    table->records_stacks = options.stacks;
    if (options.stacks)
        recording->jit_files = options.names_generated_code ? jit_files_request(command, JIT_MAPS)
                                                            : jit_files_expect(command);
    g_autofree char *start = g_canonicalize_filename(command->directory ?: ".", NULL);
    recording->methods = jvm_methods_new(start);
    AllocProgram *first = &table->programs[table->program_count++];
    g_strlcpy(first->name, basename(command->argv[0]), sizeof first->name);
    first->started = 1;
    first->ready = true;
    if (!options.windowed)
        recording_open_window(recording);
    return g_steal_pointer(&recording);
}

void recording_free(Recording *recording)
{
    if (!recording)
        return;
    if (recording->table)
        munmap(recording->table, sizeof(AllocTable));
    scratch_directory_free(recording->directory);
    jit_files_free(recording->jit_files);
    jvm_methods_free(recording->methods);
    module_set_free(recording->modules);
    g_free(recording);
}

WindowId recording_open_window(Recording *recording)
{
    return alloc_table_control(recording->table, ALLOC_OPEN_WINDOW);
}

void recording_close_window(Recording *recording)
{
    alloc_table_control(recording->table, ALLOC_PAUSE);
}

bool recording_check(const Recording *recording, Diagnostics *diagnostics)
{
    return blind_spots_report(recording->table, !recording->windowed, diagnostics);
}

const AllocWindow *recording_totals(const Recording *recording, WindowId window)
{
    return window > 0 && window <= ALLOC_MAX_WINDOWS ? &recording->table->windows[window] : NULL;
}

bool recording_lacks_names(const Recording *recording, const Profile *profile)
{
    // V8's interpreter gets a copy of that routine for each function only when asked for names.
    static const char *const NAMELESS[] = {GENERATED_CODE_NAME,
                                           "Builtins_InterpreterEntryTrampoline", NULL};
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        if (g_strv_contains(NAMELESS, profile_function(profile, id)->name))
            return true;
    }
    return python_lacks_names(profile, recording->modules);
}

Profile *recording_profile(Recording *recording, WindowId window, const char *root,
                           Diagnostics *diagnostics)
{
    g_assert(recording->jit_files);
    if (!recording->modules)
        recording->modules = module_set_new(root, diagnostics);
    StackNames names = {recording->modules, recording->jit_files, recording->methods, diagnostics};
    g_autoptr(Profile) profile = allocation_stacks_read(recording->table, window, names);
    return profile_relative_to(profile, root);
}
