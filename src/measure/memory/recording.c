#include "measure/memory/recording.h"

#include "base/error.h"
#include "base/files.h"
#include "base/units.h"
#include "measure/memory/stacks.h"
#include "measure/rounds.h"
#include "model/profile_edit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// Less than this, taken straight from the kernel, is no sign of an allocator.
enum { NOTABLE_MAPPED_BYTES = 512 * 1024 };

struct Recording {
    ScratchDirectory *directory;
    AllocTable *table;
    bool windowed;
    JitFiles *jit_files;
    ModuleSet *modules;
};

typedef struct {
    int64_t unattached;
    uint64_t mapped;
    bool own_malloc, own_new;
} Sighting;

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

// LD_PRELOAD has no way to quote its separators, so a path with one is reached through a link.
static bool preload_recorder(const char *directory, Command *command, GError **error)
{
    g_autofree char *library = companion_path("runtime/alloc/libtare-alloc.so", error);
    if (!library)
        return false;
    g_autofree char *link = g_build_filename(directory, "libtare-alloc.so", NULL);
    const char *path = strpbrk(library, " :") ? link : library;
    if (strpbrk(path, " :"))
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "cannot preload %s; set TMPDIR to a path with no space or colon", library);
    if (path == link && symlink(library, link) != 0)
        return fail_errno(error, "cannot make %s", link);
    command_prepend_env(command, "LD_PRELOAD", path, ':');
    return true;
}

Recording *recording_new(Command *command, RecordingOptions options, GError **error)
{
    g_autoptr(Recording) recording = g_new0(Recording, 1);
    recording->windowed = options.windowed;
    recording->directory = scratch_directory_new(error);
    if (!recording->directory || !preload_recorder(recording->directory, command, error))
        return NULL;
    g_autofree char *path = g_build_filename(recording->directory, "allocations", NULL);
    AllocTable *table = recording->table = create_table(path, error);
    if (!table)
        return NULL;
    command_setenv(command, ALLOC_TABLE_VARIABLE, path);

    table->records_stacks = options.stacks;
    if (options.stacks) {
        // Asking for names would change what is allocated; those written anyway are read.
        g_autoptr(Command) unasked = command_copy(command);
        recording->jit_files = jit_files_request(unasked, JIT_MAPS);
    }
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

void recording_reopen_window(Recording *recording)
{
    alloc_table_control(recording->table, ALLOC_RESUME);
}

// Of Sighting, by the program's name.
static GHashTable *gather_sightings(const AllocTable *table)
{
    GHashTable *sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < MIN(table->program_count, ALLOC_MAX_PROGRAMS); i++) {
        const AllocProgram *program = &table->programs[i];
        if (!program->ready)
            continue;
        g_autofree char *name =
            g_utf8_make_valid(program->name, strnlen(program->name, sizeof program->name));
        Sighting *sighting = g_hash_table_lookup(sightings, name);
        if (!sighting)
            g_hash_table_insert(sightings, g_strdup(name), sighting = g_new0(Sighting, 1));
        sighting->unattached += (int64_t)program->started - program->attached;
        sighting->mapped += program->mapped;
        sighting->own_malloc |= program->own_malloc;
        sighting->own_new |= program->own_new;
    }
    return sightings;
}

// Returns whether some of the program's allocations may have gone unseen.
static bool warn_of_blindness(const char *name, const Sighting *sighting, uint64_t notable_bytes,
                              Diagnostics *diagnostics)
{
    g_autofree char *mapped = format_quantity(sighting->mapped, "bytes");
    if (sighting->unattached > 0)
        diagnostics_warn(diagnostics, "allocations-unseen", name,
                         "link it dynamically, and leave LD_PRELOAD in its environment",
                         "its allocations cannot be seen: it is static or set-user-ID, or was "
                         "started with a cleared environment");
    else if (sighting->own_malloc)
        diagnostics_warn(diagnostics, "own-allocator", name,
                         "build it with the system's malloc, or link the allocator dynamically",
                         "its allocations cannot be seen: it has a malloc of its own");
    else if (sighting->mapped >= notable_bytes)
        diagnostics_warn(diagnostics, "own-allocator", name,
                         g_str_has_prefix(name, "python") ? "set PYTHONMALLOC=malloc under `env`"
                                                          : NULL,
                         "it took %s straight from the kernel, probably for an allocator of its "
                         "own; only what it got from malloc or new is counted",
                         mapped);
    else if (sighting->own_new)
        diagnostics_warn(diagnostics, "own-allocator", name, NULL,
                         "it has an operator new of its own, which is counted only where it "
                         "calls malloc");
    else
        return false;
    return true;
}

static HeapTotals sum_windows(const Recording *recording)
{
    HeapTotals sum = {0};
    for (WindowId window = 1; window <= MIN(recording->table->state / 2, ALLOC_MAX_WINDOWS);
         window++) {
        HeapTotals totals = recording_totals(recording, window);
        sum.allocations = cost_add(sum.allocations, totals.allocations);
        sum.allocated_bytes = cost_add(sum.allocated_bytes, totals.allocated_bytes);
    }
    return sum;
}

bool recording_check(const Recording *recording, Diagnostics *diagnostics)
{
    HeapTotals seen = sum_windows(recording);
    g_autoptr(GHashTable) sightings = gather_sightings(recording->table);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(sightings), (GCompareFunc)strcmp);
    bool never_called = !recording->windowed && seen.allocations == 0;
    uint64_t notable_bytes = never_called ? 1 : MAX(NOTABLE_MAPPED_BYTES, seen.allocated_bytes / 8);
    bool blind = false;
    for (const GList *name = names; name; name = name->next)
        blind |= warn_of_blindness(name->data, g_hash_table_lookup(sightings, name->data),
                                   notable_bytes, diagnostics);
    if (recording->table->shortened_stacks)
        diagnostics_warn(diagnostics, "allocation-stacks-shortened", NULL, NULL,
                         "there were over a million distinct frames, so later stacks hold only "
                         "their innermost ones");
    if (!blind && never_called)
        diagnostics_warn(diagnostics, "no-allocations", names ? names->data : NULL, NULL,
                         "it never called malloc or new; an allocator of its own is not counted");
    return !blind || seen.allocations > 0;
}

HeapTotals recording_totals(const Recording *recording, WindowId window)
{
    const AllocWindow *figures =
        &recording->table->windows[window <= ALLOC_MAX_WINDOWS ? window : 0];
    return (HeapTotals){figures->allocations, figures->bytes, figures->peak};
}

void recording_add_round(const Recording *recording, WindowId window, Job *job, size_t side,
                         const char *name, double iterations)
{
    HeapTotals totals = recording_totals(recording, window);
    // The order in which threads happen to run decides what is held at once.
    bool threaded = window <= ALLOC_MAX_WINDOWS && recording->table->windows[window].threaded;
    rounds_add(job, side, name, "allocations", "count", MODE_MEMORY,
               (double)totals.allocations / iterations, true);
    rounds_add(job, side, name, "allocated_bytes", "bytes", MODE_MEMORY,
               (double)totals.allocated_bytes / iterations, true);
    rounds_add(job, side, name, "peak_heap", "bytes", MODE_MEMORY, totals.peak_heap, !threaded);
}

Profile *recording_profile(Recording *recording, WindowId window, Job *job, size_t side,
                           GError **error)
{
    if (!recording->jit_files) {
        fail(error, TARE_ERROR_UNSUPPORTED, "allocation stacks were not recorded");
        return NULL;
    }
    const char *root = job->sides[side].root;
    if (!recording->modules)
        recording->modules = module_set_new(root, job->diagnostics);
    StackNames names = {recording->modules, recording->jit_files, job->diagnostics};
    g_autoptr(Profile) all = allocation_stacks_read(recording->table, window, names);
    g_autoptr(Profile) kept =
        profile_skip_objects(all, (const char *const *)job->spec->skip_objects);
    return root ? profile_relative_to(kept, root) : g_steal_pointer(&kept);
}
