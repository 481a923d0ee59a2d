// A search goes from the cheapest test to the dearest: the fixed text picks lines, the DFA skips
// what cannot match, the NFA finds the match's bounds, and groups are worked out only on request.
#include "check/regex/regex.h"

#include "check/regex/backtrack.h"
#include "check/regex/dfa.h"

enum {
    BYTES_BEFORE_DFA = 1024, // on less text, building states costs more than it saves
    LONG_LINE_BYTES = 4096,
};

// The regex is a sequence of pieces, once the groups around them are left out.
typedef struct {
    uint32_t node;
    uint32_t start, end; // its instructions in the forward code
    uint32_t backward_label;
} Piece;

typedef struct {
    uint32_t first, end;
} PieceRange;

struct Regex {
    RegexTree *tree;
    GArray *pieces;
    PieceRange *group_pieces; // by group number
    GArray *literals;
    RegexCode *forward; // NULL if the regex is only fixed text
    RegexCode *exact;   // NULL without back-references
    Nfa *nfa;
    Dfa *dfa;
    size_t bytes_searched;

    // The last search:
    Span text;
    Span *groups; // the whole match first
    bool groups_known;
};

static Piece *piece_at(const Regex *regex, size_t index)
{
    return &g_array_index(regex->pieces, Piece, index);
}

static void collect_pieces(Regex *regex, uint32_t id)
{
    const RegexNode *node = regex_node(regex->tree, id);
    uint32_t first = regex->pieces->len;
    if (node->kind == NODE_SEQUENCE || node->kind == NODE_GROUP) {
        for (uint32_t child = node->first_child; child;
             child = regex_node(regex->tree, child)->next)
            collect_pieces(regex, child);
    } else {
        g_array_append_vals(regex->pieces, &(Piece){.node = id}, 1);
    }
    if (node->kind == NODE_GROUP)
        regex->group_pieces[node->value] = (PieceRange){first, regex->pieces->len};
    if (node->kind == NODE_TEXT) {
        Span literal = regex_node_text(regex->tree, node);
        g_array_append_val(regex->literals, literal);
    }
}

static bool compile(Regex *regex, GError **error)
{
    regex->forward = regex_code_new(regex->tree, CODE_FORWARD);
    for (size_t i = 0; i < regex->pieces->len; i++) {
        Piece *piece = piece_at(regex, i);
        piece->start = regex->forward->instructions->len;
        regex_code_add_node(regex->forward, piece->node);
        piece->end = regex->forward->instructions->len;
    }
    if (!regex_code_finish(regex->forward, error))
        return false;
    regex->nfa = nfa_new(regex->forward);
    if (!regex->tree->has_references)
        return true;
    regex->exact = regex_code_new(regex->tree, CODE_EXACT);
    regex_code_add_node(regex->exact, regex->tree->root);
    return regex_code_finish(regex->exact, error);
}

Regex *regex_new(Span source, bool ignore_case, GError **error)
{
    RegexTree *tree = regex_tree_parse(source, ignore_case, error);
    if (!tree)
        return NULL;
    g_autoptr(Regex) regex = g_new0(Regex, 1);
    regex->tree = tree;
    regex->pieces = g_array_sized_new(false, false, sizeof(Piece), 8);
    regex->group_pieces = g_new0(PieceRange, tree->group_count + 1);
    regex->literals = g_array_sized_new(false, false, sizeof(Span), 4);
    regex->groups = g_new0(Span, tree->group_count + 1);
    collect_pieces(regex, tree->root);
    bool only_text = regex->pieces->len == 1 && regex->literals->len == 1;
    return only_text || compile(regex, error) ? g_steal_pointer(&regex) : NULL;
}

void regex_free(Regex *regex)
{
    if (!regex)
        return;
    dfa_free(regex->dfa);
    nfa_free(regex->nfa);
    regex_code_free(regex->exact);
    regex_code_free(regex->forward);
    g_free(regex->groups);
    g_array_unref(regex->literals);
    g_free(regex->group_pieces);
    g_array_unref(regex->pieces);
    regex_tree_free(regex->tree);
    g_free(regex);
}

bool regex_count_groups(Span source, unsigned *count, GError **error)
{
    g_autoptr(RegexTree) tree = regex_tree_parse(source, false, error);
    *count = tree ? tree->group_count : 0;
    return tree != NULL;
}

void regex_append_escaped(GString *source, Span text)
{
    for (const char *at = text.start; at < text.end; at++) {
        if (g_ascii_ispunct(*at) && strchr("\\^$.[]|()*+?{}", *at))
            g_string_append_c(source, '\\');
        g_string_append_c(source, *at);
    }
}

const GArray *regex_literals(const Regex *regex)
{
    return regex->literals;
}

// Leaves the match in the first group.
static SearchOutcome search_window(Regex *regex, Span window, GError **error)
{
    regex->bytes_searched += span_length(window);
    if (!regex->dfa && regex->bytes_searched > BYTES_BEFORE_DFA)
        regex->dfa = dfa_new(regex->nfa);
    for (;;) {
        if (regex->dfa)
            window.start = dfa_scan(regex->dfa, regex->text, window);
        if (!window.start || !nfa_search(regex->nfa, regex->text, window, &regex->groups[0]))
            return SEARCH_ABSENT;
        if (!regex->exact)
            return SEARCH_FOUND;
        Span candidate = regex->groups[0];
        SearchOutcome outcome =
            backtrack_match(regex->exact, regex->text, candidate, regex->groups, error);
        if (outcome != SEARCH_ABSENT || candidate.start == window.end)
            return outcome;
        window.start = candidate.start + 1;
    }
}

static const char *find_literal(const Regex *regex, size_t which, const char *from,
                                LiteralIndex *index)
{
    return literal_find(g_array_index(regex->literals, Span, which), (Span){from, regex->text.end},
                        regex->tree->ignore_case, index);
}

// The start of the first line that holds every literal. Each in turn may move the line forward, so
// the rarest one soon does all the skipping.
static const char *next_promising_line(const Regex *regex, const char *line, LiteralIndex *index)
{
    size_t count = regex->literals->len;
    for (size_t which = 0, present = 0; present < count; which = (which + 1) % count) {
        const char *found = find_literal(regex, which, line, index);
        if (!found)
            return NULL;
        const char *newline = memrchr(line, '\n', found - line);
        present = newline ? 1 : present + 1;
        line = newline ? newline + 1 : line;
    }
    return line;
}

static SearchOutcome search_line_by_line(Regex *regex, LiteralIndex *index, GError **error)
{
    const char *end = regex->text.end;
    for (const char *line = regex->text.start; (line = next_promising_line(regex, line, index));) {
        // Looking for the end of a huge line before each of many searches would take too long.
        const char *newline = memchr(line, '\n', MIN(end - line, LONG_LINE_BYTES));
        SearchOutcome outcome = search_window(regex, (Span){line, newline ? newline : end}, error);
        if (outcome != SEARCH_ABSENT || !newline)
            return outcome;
        line = newline + 1;
    }
    return SEARCH_ABSENT;
}

static SearchOutcome search_across_lines(Regex *regex, LiteralIndex *index, GError **error)
{
    for (size_t which = 0; which < regex->literals->len; which++) {
        if (!find_literal(regex, which, regex->text.start, index))
            return SEARCH_ABSENT;
    }
    return search_window(regex, regex->text, error);
}

static SearchOutcome search_only_text(Regex *regex, LiteralIndex *index)
{
    const char *found = find_literal(regex, 0, regex->text.start, index);
    if (!found)
        return SEARCH_ABSENT;
    regex->groups[0] = (Span){found, found + span_length(g_array_index(regex->literals, Span, 0))};
    return SEARCH_FOUND;
}

SearchOutcome regex_search(Regex *regex, Span text, LiteralIndex *index, Span *match,
                           GError **error)
{
    regex->text = text;
    regex->groups_known = regex->exact != NULL;
    SearchOutcome outcome;
    if (!regex->forward)
        outcome = search_only_text(regex, index);
    else if (regex->literals->len > 0 && !regex->tree->matches_newline)
        outcome = search_line_by_line(regex, index, error);
    else
        outcome = search_across_lines(regex, index, error);
    *match = regex->groups[0];
    return outcome;
}

// False if the piece's matches differ in length.
static bool fixed_length(const Regex *regex, const Piece *piece, size_t *length)
{
    const RegexNode *node = regex_node(regex->tree, piece->node);
    *length = node->kind == NODE_TEXT ? node->length : node->kind == NODE_SET;
    return node->kind != NODE_REPEAT && node->kind != NODE_CHOICE;
}

// For each piece of varying length, a bitmap of the offsets in the match from which the pieces
// after it can reach the match's end. One run from right to left finds them all.
static GPtrArray *find_possible_ends(Regex *regex)
{
    Span match = regex->groups[0];
    GPtrArray *bitmaps = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(bitmaps, regex->pieces->len);
    g_autoptr(RegexCode) code = regex_code_new(regex->tree, CODE_BACKWARD);
    for (size_t i = regex->pieces->len, length = 0; i-- > 0;) {
        Piece *piece = piece_at(regex, i);
        if (!fixed_length(regex, piece, &length)) {
            piece->backward_label = regex_code_add_label(code);
            bitmaps->pdata[i] = g_malloc0(span_length(match) / 8 + 1);
        }
        regex_code_add_node(code, piece->node);
    }
    regex_code_add_label(code);

    g_autoptr(Nfa) nfa = nfa_new(code);
    nfa_add(nfa, (NfaThread){0}, assertions_at(regex->text, match.end));
    for (size_t offset = span_length(match);; offset--) {
        for (size_t i = 0; i < bitmaps->len; i++) {
            uint8_t *bitmap = bitmaps->pdata[i];
            if (bitmap && nfa_thread_at(nfa, piece_at(regex, i)->backward_label))
                bitmap[offset / 8] |= 1 << offset % 8;
        }
        if (offset == 0)
            return bitmaps;
        const char *before = match.start + offset - 1;
        nfa_advance(nfa, *before, assertions_at(regex->text, before));
    }
}

static const char *furthest_end(Regex *regex, const Piece *piece, const char *start,
                                const uint8_t *possible_ends)
{
    Span match = regex->groups[0];
    Nfa *nfa = regex->nfa;
    nfa->count = 0;
    nfa->stop = piece->end;
    nfa_add(nfa, (NfaThread){piece->start}, assertions_at(regex->text, start));
    const char *furthest = start;
    for (const char *at = start;; at++) {
        size_t offset = at - match.start;
        if (nfa_thread_at(nfa, piece->end) && possible_ends[offset / 8] >> offset % 8 & 1)
            furthest = at;
        if (at == match.end || nfa->count == 0)
            return furthest;
        nfa_advance(nfa, *at, assertions_at(regex->text, at + 1));
    }
}

// From left to right, each piece takes as much as leaves a match for the others.
static void work_out_groups(Regex *regex)
{
    size_t count = regex->pieces->len;
    g_autoptr(GPtrArray) possible_ends = find_possible_ends(regex);
    g_autofree const char **starts = g_new(const char *, count + 1);
    starts[0] = regex->groups[0].start;
    for (size_t i = 0, length = 0; i < count; i++) {
        const Piece *piece = piece_at(regex, i);
        starts[i + 1] = fixed_length(regex, piece, &length)
                            ? starts[i] + length
                            : furthest_end(regex, piece, starts[i], possible_ends->pdata[i]);
    }
    for (uint32_t number = 1; number <= regex->tree->group_count; number++) {
        PieceRange range = regex->group_pieces[number];
        regex->groups[number] = (Span){starts[range.first], starts[range.end]};
    }
    regex->groups_known = true;
}

Span regex_group(Regex *regex, unsigned number)
{
    if (!regex->groups_known)
        work_out_groups(regex);
    return regex->groups[number];
}
