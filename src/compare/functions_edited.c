#include "compare/functions_edited.h"

#include "compare/functions_names.h"

#include <math.h>

// Blame moves up to an edited call from this far, and to an edit elsewhere in a caller from less.
enum { FARTHEST_CALL = 8, FARTHEST_CALLER = 2, MOST_LISTED = 8 };

typedef enum { STATE_UNKNOWN, STATE_UNTOUCHED, STATE_EDITED } State;

struct Edited {
    const Graph *graph;
    const Edits *edits;
    State *states;       // by match
    GHashTable *renames; // the hunks that only rename
    GHashTable *placed;  // those, and the hunks within a function that ran
};

// A hunk only renames if the word that it replaces is in the old name of a renamed function.
static void find_renames(Edited *edited)
{
    const Sides *sides = edited->graph->sides;
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    for (uint32_t match = 0; match < sides->match_count; match++) {
        g_autofree char *name = function_bare_name(sides->matching->base_names[match] ?: "");
        size_t length = 0;
        for (const char *at = name; *at; at += length ?: 1)
            g_hash_table_add(words, GUINT_TO_POINTER(word_hash(at, &length)));
    }
    for (size_t i = 0; i < edited->edits->files->len; i++) {
        const GArray *hunks = ((const FileEdits *)edited->edits->files->pdata[i])->hunks;
        for (size_t k = 0; k < hunks->len; k++) {
            Hunk *hunk = &g_array_index(hunks, Hunk, k);
            if (g_hash_table_contains(words, GUINT_TO_POINTER(hunk->replaced_word))) {
                g_hash_table_add(edited->renames, hunk);
                g_hash_table_add(edited->placed, hunk);
            }
        }
    }
}

static bool is_in_scope(const Hunk *hunk, uint32_t first_line)
{
    for (size_t i = 0; i < MOST_SCOPES; i++) {
        if (hunk->scopes[i] == first_line)
            return true;
    }
    return false;
}

static bool changes_inlining(const Link *link)
{
    return link->total[SIDE_BASE] != 0 && link->total[SIDE_HEAD] != 0 &&
           link->is_called[SIDE_BASE] != link->is_called[SIDE_HEAD];
}

// An attribute that decides whether a function is inlined stands on the lines above it.
static uint32_t lines_of_attributes(const Graph *graph, uint32_t match)
{
    enum { MOST_LINES = 2 };
    for (size_t i = graph->incoming.start[match]; i < graph->incoming.start[match + 1]; i++) {
        if (changes_inlining(graph_link(graph, graph->incoming.ids[i])))
            return MOST_LINES;
    }
    return 0;
}

// Adds the hunks that touch the lines of the function that ran. False if that cannot be told.
static bool find_hunks(const Edited *edited, int side, uint32_t match, GPtrArray *hunks)
{
    const Usage *usage = &edited->graph->sides->sides[side].usage[match];
    const FileEdits *file =
        usage->chief ? edits_file(edited->edits, side, usage->chief->file) : NULL;
    if (!file || !usage->chief->line)
        return file && !file->hunks->len;
    uint32_t first = usage->chief->line, last = MAX(usage->last_line, first);
    uint32_t top = first - MIN(first - 1, lines_of_attributes(edited->graph, match));
    for (size_t i = 0; i < file->hunks->len; i++) {
        Hunk *hunk = &g_array_index(file->hunks, Hunk, i);
        if (hunk_touches(hunk, side, top, last) || (side == SIDE_HEAD && is_in_scope(hunk, first)))
            g_ptr_array_add(hunks, hunk);
    }
    return true;
}

static State find_state(Edited *edited, uint32_t match)
{
    g_autoptr(GPtrArray) hunks = g_ptr_array_new();
    bool is_known = false;
    for (int side = 0; side < SIDES; side++)
        is_known |= find_hunks(edited, side, match, hunks);
    State state = is_known ? STATE_UNTOUCHED : STATE_UNKNOWN;
    for (size_t i = 0; i < hunks->len; i++) {
        g_hash_table_add(edited->placed, hunks->pdata[i]);
        if (!g_hash_table_contains(edited->renames, hunks->pdata[i]))
            state = STATE_EDITED;
    }
    return state;
}

Edited *edited_new(const Graph *graph)
{
    const Sides *sides = graph->sides;
    Edited *edited = g_new(Edited, 1);
    *edited = (Edited){graph, sides->edits, g_new0(State, sides->match_count),
                       g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    if (!sides->edits)
        return edited;
    find_renames(edited);
    for (uint32_t match = 0; match < sides->match_count; match++)
        edited->states[match] = find_state(edited, match);
    return edited;
}

void edited_free(Edited *edited)
{
    if (!edited)
        return;
    g_free(edited->states);
    g_hash_table_unref(edited->renames);
    g_hash_table_unref(edited->placed);
    g_free(edited);
}

// An edit between the functions of its file may be to a constant, a macro or a type that it uses.
static bool has_edited_surroundings(const Edited *edited, int side, uint32_t match)
{
    const Function *function = edited->graph->sides->sides[side].usage[match].chief;
    const FileEdits *file = function ? edits_file(edited->edits, side, function->file) : NULL;
    for (size_t i = 0; file && i < file->hunks->len; i++) {
        if (!g_hash_table_contains(edited->placed, &g_array_index(file->hunks, Hunk, i)))
            return true;
    }
    return false;
}

static bool is_edited_call(const Edited *edited, int side, const Frame *site)
{
    const FileEdits *file = edits_file(edited->edits, side, site->file);
    const Hunk *hunk = file ? file_edits_hunk(file, side, site->line) : NULL;
    return hunk && !g_hash_table_contains(edited->renames, hunk);
}

// The edited function on the path that can have made the last one costlier, or NO_MATCH.
static uint32_t find_editor(const Edited *edited, Path path)
{
    const Side *side = &edited->graph->sides->sides[path.side];
    uint32_t match = side_match(side, path.stack);
    StackId stack = path.stack;
    for (int distance = 1; distance <= FARTHEST_CALL; distance++) {
        stack = profile_stack_caller(side->profile, stack);
        stack = stack ? edited->graph->charges[path.side][stack].holder : stack;
        if (!stack)
            break;
        uint32_t caller = side_match(side, stack);
        if (edited->states[caller] != STATE_EDITED)
            continue;
        bool is_near = distance <= FARTHEST_CALLER || !sides_share(edited->graph->sides, match);
        bool is_cause = is_edited_call(edited, path.side, side_frame(side, stack)) ||
                        (is_near && !has_edited_surroundings(edited, path.side, match));
        return is_cause ? caller : NO_MATCH;
    }
    return NO_MATCH;
}

// An edited function that it calls on one side and has inlined on the other, or NO_MATCH.
static uint32_t find_inlining_change(const Edited *edited, uint32_t match)
{
    const Graph *graph = edited->graph;
    for (size_t i = graph->outgoing.start[match]; i < graph->outgoing.start[match + 1]; i++) {
        const Link *link = graph_link(graph, graph->outgoing.ids[i]);
        if (changes_inlining(link) && edited->states[link->callee] == STATE_EDITED)
            return link->callee;
    }
    return NO_MATCH;
}

void edited_move_blame(const Edited *edited, const Paths *paths, Blame *blames)
{
    const Sides *sides = edited->graph->sides;
    for (uint32_t match = 0; match < sides->match_count; match++) {
        Blame *blame = &blames[match];
        if (edited->states[match] != STATE_UNTOUCHED || fabs(blame->amount) < 1)
            continue;
        uint32_t inlined = find_inlining_change(edited, match);
        uint32_t editor =
            inlined != NO_MATCH
                ? inlined
                : find_editor(edited, paths_find(paths, match, blame->amount > 0, true));
        if (editor == NO_MATCH)
            continue;
        blames[editor].amount += blame->amount;
        PartKind kind = inlined != NO_MATCH         ? PART_INLINING
                        : sides_share(sides, match) ? PART_WORK
                                                    : PART_CALLS;
        blame_add_part(&blames[editor], (BlamedPart){match, kind, blame->amount, NO_LINK});
        blame->amount = 0;
    }
}

static void changed_lines_clear(void *data)
{
    ChangedLines *lines = data;
    g_free(lines->function);
    g_free(lines->file);
}

static GArray *changed_lines_new(void)
{
    GArray *list = g_array_new(false, false, sizeof(ChangedLines));
    g_array_set_clear_func(list, changed_lines_clear);
    return list;
}

static void list_function(const Edited *edited, uint32_t match, GHashTable *listed, GArray *list)
{
    const Sides *sides = edited->graph->sides;
    const Function *function = sides->sides[SIDE_HEAD].usage[match].chief;
    if (!function || edited->states[match] != STATE_EDITED || list->len >= MOST_LISTED)
        return;
    g_autoptr(GPtrArray) hunks = g_ptr_array_new();
    for (int side = SIDES; side-- > 0;)
        find_hunks(edited, side, match, hunks);
    for (size_t i = 0; i < hunks->len && list->len < MOST_LISTED; i++) {
        const Hunk *hunk = hunks->pdata[i];
        if (g_hash_table_contains(edited->renames, hunk) || !g_hash_table_add(listed, (void *)hunk))
            continue;
        ChangedLines lines = {g_strdup(sides->matching->names->pdata[match]),
                              g_strdup(function->file), hunk->start[SIDE_HEAD],
                              hunk->count[SIDE_HEAD]};
        g_array_append_val(list, lines);
    }
}

GArray *edited_lines_on(const Edited *edited, Path path)
{
    const Side *side = &edited->graph->sides->sides[path.side];
    GArray *list = changed_lines_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (StackId stack = path.stack; edited->edits && stack;
         stack = profile_stack_caller(side->profile, stack))
        list_function(edited, side_match(side, stack), listed, list);
    return list;
}

GArray *edited_lines_anywhere(const Edited *edited)
{
    GArray *list = changed_lines_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (uint32_t match = 0; match < edited->graph->sides->match_count; match++)
        list_function(edited, match, listed, list);
    return list;
}
