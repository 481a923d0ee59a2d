// An edit moves the lines after it, so the two sides are paired by the calling function, and within
// it by the lines' counts and by how far they have moved.
#include "compare/call_sites.h"

#include <inttypes.h>

enum { BASE, HEAD, SIDES };
enum { MAX_NAMED_CALLERS = 3, MAX_NAMED_LINES = 4, MAX_PAIRED_LINES = 64 };

typedef struct {
    const char *file;
    int64_t line, count;
} Site;

typedef struct {
    const char *name;
    int64_t rise;
    GArray *sites[SIDES]; // of Site
} Caller;

static void caller_free(void *data)
{
    Caller *caller = data;
    g_array_unref(caller->sites[BASE]);
    g_array_unref(caller->sites[HEAD]);
    g_free(caller);
}

static void add_site(GArray *sites, const CallTally *tally)
{
    for (guint i = 0; i < sites->len; i++) {
        Site *site = &g_array_index(sites, Site, i);
        if (site->line == tally->line && g_str_equal(site->file, tally->file)) {
            site->count += tally->count;
            return;
        }
    }
    if (sites->len < MAX_PAIRED_LINES)
        g_array_append_vals(sites, &(Site){tally->file, tally->line, tally->count}, 1);
}

// False if some calls have no caller, as in a run that an earlier tare stored.
static bool add_side(GHashTable *by_name, GPtrArray *callers, const GPtrArray *tallies, int side)
{
    for (guint i = 0; i < tallies->len; i++) {
        const CallTally *tally = tallies->pdata[i];
        if (!tally->caller && side == BASE)
            return false;
        if (!tally->caller)
            continue;
        Caller *caller = g_hash_table_lookup(by_name, tally->caller);
        if (!caller) {
            caller = g_new(Caller, 1);
            *caller = (Caller){tally->caller, .sites = {g_array_new(false, false, sizeof(Site)),
                                                        g_array_new(false, false, sizeof(Site))}};
            g_hash_table_insert(by_name, tally->caller, caller);
            g_ptr_array_add(callers, caller);
        }
        caller->rise += side == HEAD ? tally->count : -tally->count;
        if (tally->file)
            add_site(caller->sites[side], tally);
    }
    return true;
}

static int by_rise(const void *left, const void *right)
{
    const Caller *a = *(Caller *const *)left, *b = *(Caller *const *)right;
    return a->rise != b->rise ? (a->rise < b->rise ? 1 : -1) : g_strcmp0(a->name, b->name);
}

static int by_line(const void *left, const void *right)
{
    const Site *a = left, *b = right;
    return g_strcmp0(a->file, b->file) ?: (a->line > b->line) - (a->line < b->line);
}

// What it costs to take the two for the same call: most if its count has changed.
static int64_t distance(const Site *base, const Site *head)
{
    const int64_t farthest = 1 << 20;
    return MIN(ABS(head->line - base->line), farthest) + (base->count != head->count) * farthest;
}

// Marks the head's sites that have no partner in the base, or more calls than it. Partners keep
// their order, and are chosen for the least total distance.
static void find_risen(const GArray *base, const GArray *head, bool *has_risen)
{
    const int64_t unpaired = 1 << 21;
    const Site *before = (Site *)base->data, *after = (Site *)head->data;
    g_autofree int64_t(*costs)[MAX_PAIRED_LINES + 1] = g_malloc0_n(base->len + 1, sizeof *costs);
    for (guint i = 0; i <= base->len; i++)
        for (guint j = 0; j <= head->len; j++)
            costs[i][j] = !i || !j
                              ? (i + j) * unpaired
                              : MIN(MIN(costs[i - 1][j], costs[i][j - 1]) + unpaired,
                                    costs[i - 1][j - 1] + distance(&before[i - 1], &after[j - 1]));
    for (guint i = base->len, j = head->len; j;) {
        if (!i || costs[i][j] == costs[i][j - 1] + unpaired) {
            has_risen[--j] = true;
        } else if (costs[i][j] == costs[i - 1][j] + unpaired) {
            i--;
        } else {
            has_risen[j - 1] = after[j - 1].count > before[i - 1].count;
            i--;
            j--;
        }
    }
}

static void append_caller(GString *out, Caller *caller)
{
    g_array_sort(caller->sites[BASE], by_line);
    g_array_sort(caller->sites[HEAD], by_line);
    bool has_risen[MAX_PAIRED_LINES] = {false};
    find_risen(caller->sites[BASE], caller->sites[HEAD], has_risen);
    g_string_append(out, caller->name);
    unsigned count = 0;
    for (guint i = 0; i < caller->sites[HEAD]->len; i++) {
        const Site *site = &g_array_index(caller->sites[HEAD], Site, i);
        if (has_risen[i] && count++ < MAX_NAMED_LINES)
            g_string_append_printf(out, "%s%s:%" PRId64, count == 1 ? " (" : ", ", site->file,
                                   site->line);
    }
    if (count > MAX_NAMED_LINES)
        g_string_append_printf(out, " and %u more", count - MAX_NAMED_LINES);
    g_string_append(out, count ? ")" : "");
}

char *call_sites_describe_rise(const GPtrArray *base, const GPtrArray *head)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) callers = g_ptr_array_new_with_free_func(caller_free);
    if (!add_side(by_name, callers, base, BASE) || !add_side(by_name, callers, head, HEAD))
        return g_strdup("");
    g_ptr_array_sort(callers, by_rise);
    GString *out = g_string_new("");
    guint count = 0;
    for (; count < callers->len && ((Caller *)callers->pdata[count])->rise > 0; count++)
        if (count < MAX_NAMED_CALLERS)
            append_caller(g_string_append(out, count ? ", " : ", from "), callers->pdata[count]);
    if (count > MAX_NAMED_CALLERS)
        g_string_append_printf(out, " and %u more", count - MAX_NAMED_CALLERS);
    return g_string_free(out, false);
}
