#include "instrument/heap/blind_spots.h"

#include "base/units.h"

// Less than this, taken straight from the kernel, is no sign of an allocator.
enum { NOTABLE_MAPPED_BYTES = 512 * 1024 };

typedef struct {
    int64_t unattached;
    uint64_t mapped;
    bool own_malloc, own_new;
} Sighting;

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
        sighting->mapped += program->tells_of_objects ? 0 : program->mapped;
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

static void warn_of_limits(const AllocTable *table, Diagnostics *diagnostics)
{
    if (table->shortened_stacks)
        diagnostics_warn(diagnostics, "allocation-stacks-shortened", NULL, NULL,
                         "there were over a million distinct frames, so later stacks hold only "
                         "their innermost ones");
    if (table->state / 2 > ALLOC_MAX_WINDOWS)
        diagnostics_warn(diagnostics, "too-many-windows", NULL,
                         "start and stop once for each benchmark, or divide the suite",
                         "measuring was started more than 65,535 times in one run, so later "
                         "benchmarks have no memory figures");
}

bool blind_spots_report(const AllocTable *table, bool is_whole_run, Diagnostics *diagnostics)
{
    bool has_seen_any = false;
    uint64_t seen_bytes = 0;
    for (size_t window = 1; window <= MIN(table->state / 2, ALLOC_MAX_WINDOWS); window++) {
        has_seen_any |= table->windows[window].allocations > 0;
        seen_bytes += table->windows[window].bytes;
    }
    bool never_called = is_whole_run && !has_seen_any;
    uint64_t notable_bytes = never_called ? 1 : MAX(NOTABLE_MAPPED_BYTES, seen_bytes / 8);

    g_autoptr(GHashTable) sightings = gather_sightings(table);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(sightings), (GCompareFunc)strcmp);
    bool is_blind = false;
    for (const GList *name = names; name; name = name->next)
        is_blind |= warn_of_blindness(name->data, g_hash_table_lookup(sightings, name->data),
                                      notable_bytes, diagnostics);
    warn_of_limits(table, diagnostics);
    if (!is_blind && never_called)
        diagnostics_warn(diagnostics, "no-allocations", names ? names->data : NULL, NULL,
                         "it never called malloc or new; an allocator of its own is not counted");
    return !is_blind || has_seen_any;
}
