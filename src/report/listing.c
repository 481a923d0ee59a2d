#include "report/listing.h"

enum { CONTEXT_LINES = 2 };

Subject *subject_of_pair(const Profile *const profiles[SIDES], ColumnPair columns,
                         const Run *const runs[SIDES])
{
    const Edits *edits = runs[SIDE_BASE] && runs[SIDE_HEAD] ? runs[SIDE_HEAD]->edits : NULL;
    Subject *subject = g_new(Subject, 1);
    *subject = (Subject){sides_new(profiles[SIDE_BASE], profiles[SIDE_HEAD], columns, edits),
                         NULL,
                         {runs[SIDE_BASE], runs[SIDE_HEAD]},
                         columns,
                         profile_column(profiles[SIDE_HEAD], columns.head)};
    for (int side = 0; side < SIDES; side++)
        subject->recursions[side] = profile_stack_recursions(subject->sides->sides[side].profile);
    return subject;
}

Subject *subject_of_profile(const Profile *profile, size_t column, const Run *run)
{
    Profile *nothing = profile_new();
    profile_add_column(nothing, "nothing", "count");
    Subject *subject = subject_of_pair((const Profile *[]){nothing, profile},
                                       (ColumnPair){0, column, 1}, (const Run *[]){NULL, run});
    subject->stand_in = nothing;
    return subject;
}

void subject_free(Subject *subject)
{
    if (!subject)
        return;
    sides_free(subject->sides);
    profile_free(subject->stand_in);
    for (int side = 0; side < SIDES; side++)
        g_free(subject->recursions[side]);
    g_free(subject);
}

static GArray *line_costs(const Subject *subject, int index, uint32_t match)
{
    const Side *side = &subject->sides->sides[index];
    GArray *costs = g_array_new(false, false, sizeof(LineCost));
    for (size_t i = side->stacks.start[match]; i < side->stacks.start[match + 1]; i++) {
        StackId stack = side->stacks.ids[i];
        const Frame *frame = side_frame(side, stack);
        LineCost cost = {frame->function, frame->line, frame->file, side_cost(side, stack),
                         cost_round(side->total[stack])};
        g_array_append_val(costs, cost);
        // What it costs within a call of itself counts on its own lines, not on that call's.
        StackId outer = stack;
        for (int step = 0; subject->recursions[index][stack] && outer && step < 64; step++) {
            outer = profile_stack_caller(side->profile, outer);
            if (outer && side_match(side, outer) == match) {
                frame = side_frame(side, outer);
                LineCost less = {frame->function, frame->line, frame->file, 0, -cost.total};
                g_array_append_val(costs, less);
                break;
            }
        }
    }
    return costs;
}

static char **source_lines(const Subject *subject, int side, const char *path)
{
    const Run *run = subject->runs[side];
    return run && run->sources && path ? g_hash_table_lookup(run->sources, path) : NULL;
}

const char *listing_source(const Listing *listing, int side, const char *path, uint32_t line)
{
    char **lines = line ? source_lines(listing->subject, side, path) : NULL;
    for (uint32_t i = 0; lines && lines[i]; i++) {
        if (i == line - 1)
            return lines[i];
    }
    return NULL;
}

const char *listing_row_source(const Listing *listing, const FileLines *file, const LineRow *row)
{
    int side = row->line[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    return listing_source(listing, side, file->path[side], row->line[side]);
}

static int64_t change_in(const LineRow *row)
{
    return MAX(llabs(cost_subtract(row->self[SIDE_HEAD], row->self[SIDE_BASE])),
               llabs(cost_subtract(row->total[SIDE_HEAD], row->total[SIDE_BASE])));
}

static int larger_change_first(const void *left, const void *right)
{
    return (change_in(left) < change_in(right)) - (change_in(left) > change_in(right));
}

static int position_order(const void *left, const void *right)
{
    uint32_t first = ((const LineRow *)left)->position, second = ((const LineRow *)right)->position;
    return (first > second) - (first < second);
}

// Keeps the rows near the chosen ones, with all lines among them where their text is known.
static void keep_around(const Listing *listing, FileLines *file, GArray *chosen, uint32_t context)
{
    int side = file->path[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    char **text = source_lines(listing->subject, side, file->path[side]);
    uint32_t length = text ? g_strv_length(text) : 0;
    g_array_sort(chosen, position_order);
    const LineRow *centres = (const LineRow *)chosen->data;
    for (size_t first = 0, last = 0; first < chosen->len; first = ++last) {
        while (last + 1 < chosen->len &&
               centres[last + 1].position - centres[last].position <= 2 * context + 1)
            last++;
        file_lines_fill(file, MAX(centres[first].position, context) - context,
                        MIN((uint64_t)centres[last].position + context, length));
    }
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < file->rows->len; i++) {
        LineRow row = g_array_index(file->rows, LineRow, i);
        while (next < chosen->len && (uint64_t)centres[next].position + context < row.position)
            next++;
        if (next < chosen->len && centres[next].position <= (uint64_t)row.position + context)
            g_array_index(file->rows, LineRow, kept++) = row;
    }
    g_array_set_size(file->rows, kept);
}

static void choose_rows(const Listing *listing, FileLines *file, size_t most_lines)
{
    g_autoptr(GArray) chosen = g_array_copy(file->rows);
    g_array_sort(chosen, larger_change_first);
    size_t count = 0;
    while (count < MIN(chosen->len, most_lines) &&
           change_in(&g_array_index(chosen, LineRow, count)))
        count++;
    keep_around(listing, file, most_lines ? g_array_set_size(chosen, count) : chosen,
                CONTEXT_LINES);
}

static const char *find_unkept_side(const Listing *listing)
{
    for (int side = 0; listing->assembly->len && side < SIDES; side++) {
        bool is_kept = false;
        for (size_t i = 0; i < listing->assembly->len; i++)
            is_kept |= g_array_index(listing->assembly, AssemblyRow, i).instruction[side] != NULL;
        if (!is_kept && listing->subject->sides->sides[side].usage[listing->match].self)
            return side == SIDE_BASE ? "base" : "head";
    }
    return NULL;
}

Listing *listing_new(const Subject *subject, uint32_t match, size_t most_lines,
                     size_t most_instructions)
{
    const Sides *sides = subject->sides;
    const Function *functions[SIDES] = {sides->sides[SIDE_BASE].usage[match].chief,
                                        sides->sides[SIDE_HEAD].usage[match].chief};
    g_autoptr(GArray) base = line_costs(subject, SIDE_BASE, match);
    g_autoptr(GArray) head = line_costs(subject, SIDE_HEAD, match);
    Listing *listing = g_new(Listing, 1);
    *listing =
        (Listing){subject, match, lines_pair(functions, (GArray *[]){base, head}, sides->edits),
                  assembly_pair(sides, match, most_instructions)};
    listing->unkept_side = find_unkept_side(listing);
    for (size_t i = listing->files->len; i-- > 0;) {
        FileLines *file = listing->files->pdata[i];
        choose_rows(listing, file, most_lines);
        if (!file->rows->len)
            g_ptr_array_remove_index(listing->files, i);
    }
    return listing;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    g_ptr_array_unref(listing->files);
    g_array_unref(listing->assembly);
    g_free(listing);
}
