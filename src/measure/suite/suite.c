#include "measure/suite/suite.h"

#include "harness/protocol.h"

#include <string.h>

// Linked statically, a program holds libtare's text; dynamically, the names that it imports.
static bool is_libtare_program(const Command *command)
{
    static const char *const SIGNS[] = {VARIABLE_BENCHMARK, "tare_next_batch"};
    g_autofree char *path = command ? command_find_program(command, NULL) : NULL;
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(SIGNS); i++) {
        if (memmem(g_mapped_file_get_contents(file), size, SIGNS[i], strlen(SIGNS[i])))
            return true;
    }
    return false;
}

static void suite_free(void *data)
{
    Suite *suite = data;
    for (SuiteSide *side = suite->sides; side < suite->sides + MAX_SIDES; side++) {
        g_hash_table_unref(side->declared_set);
        g_ptr_array_unref(side->declared);
        g_free(side->integration);
        g_strfreev(side->node_timing_flags);
        g_strfreev(side->node_counting_flags);
        g_ptr_array_unref(side->skipped_objects);
    }
    g_hash_table_unref(suite->client_names);
    g_free(suite);
}

bool suite_side_is_node(const SuiteSide *side)
{
    return g_strcmp0(side->integration, "codspeed-node") == 0;
}

bool suite_side_is_pytest(const SuiteSide *side)
{
    return g_strcmp0(side->integration, "pytest-codspeed") == 0;
}

void suite_declare(SuiteSide *side, const char *name)
{
    if (g_hash_table_contains(side->declared_set, name))
        return;
    char *copy = g_strdup(name);
    g_ptr_array_add(side->declared, copy);
    g_hash_table_add(side->declared_set, copy);
}

void suite_skip_object(SuiteSide *side, const char *glob)
{
    GPtrArray *globs = side->skipped_objects;
    if (!g_strv_contains((const char *const *)globs->pdata, glob))
        g_ptr_array_insert(globs, (int)globs->len - 1, g_strdup(glob));
}

Suite *suite_of(Job *job)
{
    if (job->state)
        return job->state;
    Suite *suite = g_new0(Suite, 1);
    suite->client_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < MAX_SIDES; i++) {
        SuiteSide *side = &suite->sides[i];
        side->declared = g_ptr_array_new_with_free_func(g_free);
        side->declared_set = g_hash_table_new(g_str_hash, g_str_equal);
        side->may_have_clients = i < job->side_count && !is_libtare_program(job->sides[i].command);
        side->skipped_objects = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(side->skipped_objects, NULL);
        for (char **glob = job->spec->skip_objects; *glob; glob++)
            suite_skip_object(side, *glob);
    }
    job->free_state = suite_free;
    return job->state = suite;
}

bool suite_side_runs(Job *job, size_t side, const char *name)
{
    const SuiteSide *known = &suite_of(job)->sides[side];
    if (!job_side_is_sound(job, side))
        return false;
    if (!name)
        return known->may_have_clients;
    const Benchmark *benchmark = run_find(job->sides[side].run, name);
    return g_hash_table_contains(known->declared_set, name) &&
           (!benchmark || benchmark->status == STATUS_OK);
}

static gboolean is_selected(void *name, G_GNUC_UNUSED void *value, void *job)
{
    return job_selects(job, name);
}

bool suite_wants_clients(Job *job)
{
    GHashTable *names = suite_of(job)->client_names;
    return (suite_side_runs(job, 0, NULL) || suite_side_runs(job, job->side_count - 1, NULL)) &&
           (g_hash_table_size(names) == 0 || g_hash_table_find(names, is_selected, job));
}

GPtrArray *suite_declared(Job *job)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t side = job->side_count; side-- > 0;) {
        const GPtrArray *declared = suite_of(job)->sides[side].declared;
        for (size_t i = 0; i < declared->len; i++) {
            if (g_hash_table_add(seen, declared->pdata[i]) && job_selects(job, declared->pdata[i]))
                g_ptr_array_add(names, declared->pdata[i]);
        }
    }
    return names;
}

// Each entry has an equal share, which a suite divides among its benchmarks.
size_t suite_family_size(Job *job)
{
    const Suite *suite = suite_of(job);
    size_t own = g_hash_table_size(suite->client_names) +
                 MAX(suite->sides[0].declared->len, suite->sides[1].declared->len);
    return MAX(job->family_size, 1) * MAX(own, 1);
}

Job job_with_only(const Job *job, size_t side)
{
    Job narrow = *job;
    narrow.sides[0] = job->sides[side];
    narrow.side_count = 1;
    narrow.state = NULL;
    return narrow;
}

Job suite_narrow(Job *job, const char *name)
{
    Job narrow = *job;
    narrow.side_count = 0;
    narrow.state = NULL;
    for (size_t side = 0; side < job->side_count; side++) {
        if (suite_side_runs(job, side, name))
            narrow.sides[narrow.side_count++] = job->sides[side];
    }
    return narrow;
}

void suite_charge_time(Job *job, const char *const *names, size_t count, int64_t start_us)
{
    int64_t spent_ms = (g_get_monotonic_time() - start_us) / 1000;
    for (size_t side = 0; side < job->side_count; side++) {
        for (size_t i = 0; i < count; i++) {
            Benchmark *benchmark = run_find(job->sides[side].run, names[i]);
            if (benchmark)
                benchmark->duration_ms += spent_ms / (int64_t)count;
        }
    }
}
