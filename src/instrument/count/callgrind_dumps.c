// Sums the files that Callgrind leaves into regions. Only their heads and totals are read here.
#include "callgrind/launcher.h"
#include "instrument/count/callgrind_log.h"
#include "instrument/count/source.h"

#include <sys/stat.h>

static const char CLIENT_TRIGGER[] = "Client Request";
static const char THREADS[] = "threads";
static const char CHILDREN[] = "child processes";

typedef struct {
    Part part;
    char *image;     // the same for all dumps of one process between two execs
    uint64_t number; // its place among them
    int64_t time_ns; // when it was written
    char *trigger;   // NULL if it was never written whole
    bool starts_threads;
    int64_t events[EVENT_COUNT];
} DumpFile;

static void dump_free(DumpFile *dump)
{
    g_free(dump->part.path);
    g_free(dump->image);
    g_free(dump->trigger);
    g_free(dump);
}

// The text between the first `opening` and the next `closing`, or NULL.
static char *text_between(const char *text, size_t size, const char *opening, const char *closing)
{
    const char *start = memmem(text, size, opening, strlen(opening));
    if (!start)
        return NULL;
    start += strlen(opening);
    const char *end = memmem(start, text + size - start, closing, strlen(closing));
    return end ? g_strndup(start, end - start) : NULL;
}

static bool read_totals(const char *text, size_t size, int64_t events[EVENT_COUNT])
{
    size_t tail_size = MIN(size, 512);
    g_autofree char *totals = text_between(text + size - tail_size, tail_size, "\ntotals:", "\n");
    char *at = totals;
    for (size_t event = 0; totals && event < EVENT_MODELLED; event++)
        events[event] = g_ascii_strtoll(at, &at, 10);
    return totals != NULL;
}

// Valgrind imitates one of a few processors, and the C library picks its routines by that.
static const char *imitated_cpu(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") ? "AVX2" : __builtin_cpu_supports("avx") ? "AVX" : "SSE";
#else
    return "the host's instruction set";
#endif
}

static void read_contents(DumpFile *dump, Counts *counts, const char *text, size_t size)
{
    if (size == 0 || !read_totals(text, size, dump->events))
        return;
    dump->trigger = text_between(text, size, "\ndesc: Trigger: ", "\n\npositions:");
    static const char *const STARTERS[] = {") pthread_create", ") runtime.clone"};
    for (size_t i = 0; i < G_N_ELEMENTS(STARTERS); i++)
        dump->starts_threads |= memmem(text, size, STARTERS[i], strlen(STARTERS[i])) != NULL;
    if (counts->conditions)
        return;
    g_autofree char *creator = text_between(text, size, "\ncreator: ", "\n");
    bool simulates = counts->source->mode == MODE_CACHE;
    counts->conditions = g_strdup_printf("%s, %s%s", creator ?: "callgrind", imitated_cpu(),
                                         simulates ? ", L1 " CACHE_L1 ", LL " CACHE_LL : "");
}

static bool add_dump(GPtrArray *dumps, Counts *counts, const char *path, GError **error)
{
    const char *name = strrchr(path, '/') + 1;
    const char *dash = strchr(name, '-');
    if (!dash)
        return true;
    struct stat status = {0};
    g_autoptr(GMappedFile) file = NULL;
    if (stat(path, &status) == 0 && !(file = g_mapped_file_new(path, false, error)))
        return false;
    const char *dot = strchrnul(name, '.');
    DumpFile *dump = g_new0(DumpFile, 1);
    *dump = (DumpFile){
        .part = {.path = g_strdup(path), .pid = g_ascii_strtoll(dash + 1, NULL, 10)},
        .image = g_strndup(name, dot - name),
        .number = *dot ? g_ascii_strtoull(dot + 1, NULL, 10) : UINT64_MAX,
        .time_ns = status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec,
    };
    g_ptr_array_add(dumps, dump);
    if (file)
        read_contents(dump, counts, g_mapped_file_get_contents(file),
                      g_mapped_file_get_length(file));
    if (counts->source->jit_files)
        jit_files_note_process(counts->source->jit_files, dump->part.pid);
    return true;
}

// Every process has a log, so one without a last dump ended without writing it.
static bool add_log(GPtrArray *dumps, Counts *counts, const char *path, GError **error)
{
    callgrind_log_read(path, counts);
    g_autofree char *last = g_strndup(path, strrchr(path, '.') - path);
    return g_file_test(last, G_FILE_TEST_EXISTS) || add_dump(dumps, counts, last, error);
}

static bool was_triggered_by(const DumpFile *dump, const char *trigger)
{
    return dump->trigger && g_str_has_prefix(dump->trigger, trigger);
}

static void add_to_region(Region *region, const DumpFile *dump)
{
    if (!dump->trigger)
        return;
    const Part *first = region->parts->len > 0 ? region->parts->pdata[0] : &dump->part;
    if (dump->starts_threads || first->pid != dump->part.pid)
        region->unsteady = dump->starts_threads ? THREADS : region->unsteady ?: CHILDREN;
    region_add_part(region, &dump->part, dump->events);
}

// The images that have a dump with that trigger.
static GHashTable *images_with(const GPtrArray *dumps, const char *trigger)
{
    GHashTable *images = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < dumps->len; i++) {
        const DumpFile *dump = dumps->pdata[i];
        if (was_triggered_by(dump, trigger))
            g_hash_table_add(images, dump->image);
    }
    return images;
}

static void gather_whole(Counts *counts, const GPtrArray *dumps)
{
    g_autoptr(GHashTable) replaced = images_with(dumps, LAUNCHER_EXEC_TRIGGER);
    g_autoptr(Region) region = region_new("");
    bool lost = false;
    for (size_t i = 0; i < dumps->len; i++) {
        const DumpFile *dump = dumps->pdata[i];
        add_to_region(region, dump);
        lost |= !dump->trigger && !g_hash_table_contains(replaced, dump->image);
    }
    if (lost && !counts->failure)
        region_lose_process(region, counts->source);
    if (region->parts->len > 0)
        g_ptr_array_add(counts->regions, g_steal_pointer(&region));
}

// File times are coarse. On a tie a child's dump goes first, as its parent waited for it.
static int compare_dumps(const void *left, const void *right, void *clients)
{
    const DumpFile *first = *(DumpFile *const *)left;
    const DumpFile *second = *(DumpFile *const *)right;
    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    int order = g_hash_table_contains(clients, first->image) -
                g_hash_table_contains(clients, second->image);
    return order ?: (first->number > second->number) - (first->number < second->number);
}

// Moves to `region` the waiting dumps of its own process, and of those that ask for no regions.
static void claim(Region *region, const DumpFile *last, GPtrArray *waiting, GHashTable *clients)
{
    size_t kept = 0;
    for (size_t i = 0; i < waiting->len; i++) {
        DumpFile *dump = waiting->pdata[i];
        if (g_hash_table_contains(clients, dump->image) && strcmp(dump->image, last->image) != 0)
            waiting->pdata[kept++] = dump;
        else
            add_to_region(region, dump);
    }
    g_ptr_array_set_size(waiting, kept);
}

static void gather_regions(Counts *counts, GPtrArray *dumps)
{
    g_autoptr(GHashTable) clients = images_with(dumps, CLIENT_TRIGGER);
    g_ptr_array_sort_with_data(dumps, compare_dumps, clients);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (size_t i = 0; i < dumps->len; i++) {
        DumpFile *dump = dumps->pdata[i];
        if (!was_triggered_by(dump, CLIENT_TRIGGER)) {
            if (dump->events[EVENT_INSTRUCTIONS] > 0)
                g_ptr_array_add(waiting, dump);
            continue;
        }
        const char *text = dump->trigger + strlen(CLIENT_TRIGGER);
        Region *region = region_new(g_str_has_prefix(text, ": ") ? text + 2 : "");
        add_to_region(region, dump);
        claim(region, dump, waiting, clients);
        g_ptr_array_add(counts->regions, region);
    }
    for (size_t i = 0; i < waiting->len; i++) {
        const DumpFile *dump = waiting->pdata[i];
        if (counts->regions->len == 0 || g_hash_table_contains(clients, dump->image))
            counts->undumped_instructions =
                cost_add(counts->undumped_instructions, dump->events[EVENT_INSTRUCTIONS]);
    }
}

bool callgrind_collect(Counts *counts, GError **error)
{
    g_autoptr(GPtrArray) paths = source_list_files(counts->source, error);
    if (!paths)
        return false;
    g_autoptr(GPtrArray) dumps = g_ptr_array_new_with_free_func((GDestroyNotify)dump_free);
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!(g_str_has_suffix(path, ".log") ? add_log : add_dump)(dumps, counts, path, error))
            return false;
    }
    if (counts->source->extent == EXTENT_REGIONS)
        gather_regions(counts, dumps);
    else
        gather_whole(counts, dumps);
    return true;
}
