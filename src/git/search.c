#include "git/search.h"

#include "base/error.h"
#include "git/git.h"

typedef struct {
    GStrv hashes; // its own, then its parents'
    bool suspect, skipped;
} Commit;

struct Search {
    Commit *commits; // children before parents
    size_t count;
    GHashTable *by_hash;
    size_t earliest_bad;
};

void search_free(Search *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < search->count; i++)
        g_strfreev(search->commits[i].hashes);
    g_hash_table_unref(search->by_hash);
    g_free(search->commits);
    g_free(search);
}

Search *search_new(const char *root, const char *good, const char *bad, GError **error)
{
    g_autofree char *descends =
        git_ask(root, GIT_WORDS("merge-base", "--is-ancestor", good, bad), NULL);
    if (!descends || g_str_equal(good, bad)) {
        fail(error, TARE_ERROR_USAGE,
             "%.7s is not an ancestor of %.7s; give the older, good commit "
             "first, and in a shallow clone run `git fetch --unshallow`",
             good, bad);
        return NULL;
    }
    g_autofree char *list = git_ask(
        root, GIT_WORDS("rev-list", "--topo-order", "--parents", bad, "--not", good), error);
    if (!list)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    Search *search = g_new0(Search, 1);
    search->count = g_strv_length(lines);
    search->commits = g_new0(Commit, search->count);
    search->by_hash = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < search->count; i++) {
        search->commits[i] = (Commit){g_strsplit(lines[i], " ", -1), true};
        g_hash_table_insert(search->by_hash, search->commits[i].hashes[0], &search->commits[i]);
    }
    return search;
}

// Marks the commit and its ancestors in `reached`, and counts the suspects among them.
static size_t reach(const Search *search, size_t from, bool *reached)
{
    size_t suspects = 0;
    reached[from] = true;
    for (size_t i = from; i < search->count; i++) {
        if (!reached[i])
            continue;
        suspects += search->commits[i].suspect;
        for (char **hash = search->commits[i].hashes + 1; *hash; hash++) {
            const Commit *parent = g_hash_table_lookup(search->by_hash, *hash);
            if (parent)
                reached[parent - search->commits] = true;
        }
    }
    return suspects;
}

static bool is_untried(const Search *search, size_t index)
{
    return search->commits[index].suspect && !search->commits[index].skipped &&
           index != search->earliest_bad;
}

const char *search_next(const Search *search)
{
    // Weighing a commit takes a pass over all, so in a long history only some are weighed.
    enum { MOST_WEIGHED = 256 };
    size_t suspects = 0;
    size_t untried = 0;
    for (size_t i = 0; i < search->count; i++) {
        suspects += search->commits[i].suspect;
        untried += is_untried(search, i);
    }
    const char *best = NULL;
    size_t best_gain = 0;
    for (size_t i = 0, seen = 0; i < search->count; i++) {
        if (!is_untried(search, i) || seen++ % (untried / MOST_WEIGHED + 1) != 0)
            continue;
        g_autofree bool *reached = g_new0(bool, search->count);
        size_t before = reach(search, i, reached);
        size_t gain = MIN(before, suspects - before);
        if (gain > best_gain) {
            best_gain = gain;
            best = search->commits[i].hashes[0];
        }
    }
    return best;
}

void search_mark(Search *search, const char *commit, bool bad)
{
    size_t index = (const Commit *)g_hash_table_lookup(search->by_hash, commit) - search->commits;
    g_autofree bool *reached = g_new0(bool, search->count);
    reach(search, index, reached);
    for (size_t i = 0; i < search->count; i++)
        search->commits[i].suspect &= reached[i] == bad;
    if (bad)
        search->earliest_bad = index;
}

void search_skip(Search *search, const char *commit)
{
    ((Commit *)g_hash_table_lookup(search->by_hash, commit))->skipped = true;
}

GStrv search_suspects(const Search *search)
{
    g_autoptr(GStrvBuilder) suspects = g_strv_builder_new();
    for (size_t i = search->earliest_bad; i < search->count; i++) {
        if (search->commits[i].suspect)
            g_strv_builder_add(suspects, search->commits[i].hashes[0]);
    }
    return g_strv_builder_end(suspects);
}
