#include "instrument/count/source.h"

#include "model/profile_edit.h"

static void part_free(Part *part)
{
    g_free(part->path);
    g_free(part);
}

Region *region_new(const char *name)
{
    Region *region = g_new0(Region, 1);
    region->name = g_utf8_make_valid(name, -1);
    region->parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
    return region;
}

void region_free(Region *region)
{
    if (!region)
        return;
    g_free(region->name);
    g_ptr_array_unref(region->parts);
    g_free(region);
}

void region_add_part(Region *region, const Part *part, const int64_t events[EVENT_COUNT])
{
    Part *copy = g_memdup2(part, sizeof *part);
    copy->path = g_strdup(part->path);
    g_ptr_array_add(region->parts, copy);
    for (size_t event = 0; event < EVENT_COUNT; event++)
        region->events[event] = cost_add(region->events[event], events[event]);
}

void region_lose_process(Region *region, const CountSource *source)
{
    region->unsteady = "a process that was killed";
    diagnostics_warn(source->diagnostics, "count-incomplete", source->name,
                     "let it exit, or end it with SIGTERM",
                     "a child process was killed before all that it did was counted");
}

Counts *counts_new(const Trial *trial, Mode mode, Engine engine, GError **error)
{
    ScratchDirectory *directory = scratch_directory_new(error);
    if (!directory)
        return NULL;
    Counts *counts = g_new0(Counts, 1);
    counts->regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    counts->source = g_new0(CountSource, 1);
    *counts->source = (CountSource){
        .engine = engine,
        .mode = mode,
        .extent = trial->is_service    ? EXTENT_MARKED
                  : trial->has_windows ? EXTENT_REGIONS
                                       : EXTENT_WHOLE,
        .name = trial->spec->name,
        .root = trial->root,
        .diagnostics = trial->diagnostics,
        .directory = directory,
        .skip_objects = g_ptr_array_new_with_free_func(g_free),
        .module_offsets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
    };
    for (char **glob = trial->skip_objects; *glob; glob++)
        g_ptr_array_add(counts->source->skip_objects, g_strdup(*glob));
    return counts;
}

void counts_free(Counts *counts)
{
    if (!counts)
        return;
    CountSource *source = counts->source;
    scratch_directory_free(source->directory);
    g_ptr_array_unref(source->skip_objects);
    g_hash_table_unref(source->module_offsets);
    jit_files_free(source->jit_files);
    module_set_free(source->modules);
    g_free(source->refusal);
    g_free(source->unreadable);
    g_free(source);
    g_clear_error(&counts->failure);
    g_ptr_array_unref(counts->regions);
    g_free(counts->conditions);
    g_free(counts->hidden_extensions);
    g_free(counts);
}

Profile *counts_profile(Counts *counts, const Region *region, GError **error)
{
    CountSource *source = counts->source;
    if (!source->modules)
        source->modules = module_set_new(source->root, source->diagnostics);
    counts->unnamed_instructions = 0;
    g_autoptr(Profile) profile = source->engine == ENGINE_NATIVE
                                     ? native_profile(counts, region, error)
                                     : callgrind_profile(counts, region, error);
    if (!profile || !source->root)
        return g_steal_pointer(&profile);
    return profile_relative_to(profile, source->root);
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *source_list_files(const CountSource *source, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(source->directory, 0, error);
    if (!directory)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(directory));)
        g_ptr_array_add(paths, g_build_filename(source->directory, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}
