#include "measure/selection.h"

#include "base/digest.h"
#include "base/text.h"

struct Selection {
    GStrv filters;
    unsigned shard; // from 0
    unsigned shard_count;
    GHashTable *assigned; // a name to its shard plus one; other names go by their hash
    size_t entry_count;
    char *digest;
    char *joined_filters;
};

typedef struct {
    const char *name;
    int64_t duration_ms;
} Load;

bool filters_match(const char *const *filters, const char *name)
{
    for (const char *const *filter = filters; *filter; filter++) {
        if (text_matches(*filter, name))
            return true;
    }
    return !*filters;
}

static bool is_wanted(const Selection *selection, const char *name)
{
    return filters_match((const char **)selection->filters, name);
}

static int longest_first(const void *left, const void *right)
{
    const Load *a = left;
    const Load *b = right;
    return (a->duration_ms < b->duration_ms) - (a->duration_ms > b->duration_ms);
}

// The entries, and the suites' benchmarks that `earlier` knows. What is new is taken to be average.
static GArray *collect_loads(const Selection *selection, const GPtrArray *specs, const Run *earlier)
{
    GArray *loads = g_array_new(false, false, sizeof(Load));
    size_t known = earlier ? earlier->benchmarks->len : 0;
    double average_ms = 1;
    for (size_t i = 0; i < known; i++) {
        const Benchmark *benchmark = earlier->benchmarks->pdata[i];
        Load load = {benchmark->name, MAX(benchmark->duration_ms, 1)};
        average_ms += (double)load.duration_ms / known;
        if (benchmark->suite &&
            (is_wanted(selection, load.name) || is_wanted(selection, benchmark->suite)))
            g_array_append_val(loads, load);
    }
    for (size_t i = 0; i < specs->len; i++) {
        const Spec *spec = specs->pdata[i];
        const Benchmark *before = earlier ? run_find(earlier, spec->name) : NULL;
        Load load = {spec->name, before ? MAX(before->duration_ms, 1) : (int64_t)average_ms};
        if (!spec->is_suite && is_wanted(selection, spec->name))
            g_array_append_val(loads, load);
    }
    g_array_sort(loads, longest_first);
    return loads;
}

// The longest goes first, each to the shard with least so far. Equal loads are dealt out in turn.
static void assign(Selection *selection, const GArray *loads, GChecksum *digest)
{
    g_autofree double *totals = g_new0(double, selection->shard_count);
    for (size_t i = 0; i < loads->len; i++) {
        const Load *load = &g_array_index(loads, Load, i);
        unsigned lightest = 0;
        for (unsigned shard = 1; shard < selection->shard_count; shard++)
            lightest = totals[shard] < totals[lightest] ? shard : lightest;
        totals[lightest] += load->duration_ms;
        g_hash_table_insert(selection->assigned, g_strdup(load->name),
                            GUINT_TO_POINTER(lightest + 1));
        g_autofree char *line = g_strdup_printf("%u %s", lightest, load->name);
        digest_add(digest, line);
    }
}

Selection *selection_new(const GPtrArray *specs, const char *const *filters, unsigned shard,
                         unsigned shard_count, const Run *earlier)
{
    Selection *selection = g_new0(Selection, 1);
    selection->filters = g_strdupv((char **)filters);
    selection->joined_filters = g_strjoinv("\n", selection->filters);
    selection->shard = shard - 1;
    selection->shard_count = shard_count;
    selection->assigned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (const char *const *filter = filters; *filter; filter++)
        digest_add(digest, *filter);
    for (size_t i = 0; i < specs->len; i++) {
        const Spec *spec = specs->pdata[i];
        g_autofree char *line = g_strdup_printf("%x %s", spec->modes, spec->name);
        digest_add(digest, line);
        selection->entry_count += spec->is_suite || is_wanted(selection, spec->name);
    }
    g_autoptr(GArray) loads = collect_loads(selection, specs, earlier);
    assign(selection, loads, digest);
    selection->digest = g_strdup(g_checksum_get_string(digest));
    return selection;
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    g_strfreev(selection->filters);
    g_hash_table_unref(selection->assigned);
    g_free(selection->digest);
    g_free(selection->joined_filters);
    g_free(selection);
}

static unsigned shard_of(const Selection *selection, const char *name)
{
    unsigned assigned = GPOINTER_TO_UINT(g_hash_table_lookup(selection->assigned, name));
    if (assigned)
        return assigned - 1;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    hash[8] = '\0';
    return g_ascii_strtoull(hash, NULL, 16) % selection->shard_count;
}

bool selection_shard_has(const Selection *selection, const Spec *spec)
{
    return shard_of(selection, spec->name) == selection->shard;
}

bool selection_has(const Selection *selection, const Spec *spec, const char *name)
{
    return (is_wanted(selection, name) || is_wanted(selection, spec->name)) &&
           shard_of(selection, spec->is_suite ? name : spec->name) == selection->shard;
}

bool selection_has_entry(const Selection *selection, const Spec *spec)
{
    return spec->is_suite || selection_has(selection, spec, spec->name);
}

size_t selection_entry_count(const Selection *selection)
{
    return MAX(selection->entry_count, 1);
}

const char *selection_filters(const Selection *selection)
{
    return selection->joined_filters;
}

const char *selection_digest(const Selection *selection)
{
    return selection->digest;
}
