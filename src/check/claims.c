#include "check/claims.h"

// The part of a discarded match that lies before the claim that it ran into. A claim made there
// later would be met first, and the search would go on from another place.
typedef struct {
    Span exposed;
    const char *position; // from which the match was found
} Detour;

// The course of the searches for one pattern.
typedef struct {
    const char *position;
    GArray *detours;   // in order, or NULL
    guint claims_seen; // of the history, when the detours were last known to hold
} Course;

struct Claims {
    const char *start;
    bool may_overlap;
    GTree *starts;       // from each claim's end to its start
    GArray *history;     // of Span: the claims in the order in which they were made
    Span hull;           // starts at NULL while there is no claim
    GHashTable *courses; // by a pattern's identity
    GBytes *identity;    // of the present directive, or NULL
    Course *course;      // likewise; a pattern has none until a match of it is discarded
};

static int compare_positions(const void *left, const void *right)
{
    return (left > right) - (left < right);
}

static void course_free(void *data)
{
    Course *course = data;
    g_clear_pointer(&course->detours, g_array_unref);
    g_free(course);
}

Claims *claims_new(const char *start, bool may_overlap)
{
    Claims *claims = g_new(Claims, 1);
    *claims = (Claims){
        start,
        may_overlap,
        g_tree_new(compare_positions),
        g_array_new(false, false, sizeof(Span)),
        .courses = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         course_free),
    };
    return claims;
}

void claims_free(Claims *claims)
{
    if (!claims)
        return;
    g_tree_unref(claims->starts);
    g_array_unref(claims->history);
    g_hash_table_unref(claims->courses);
    g_bytes_unref(claims->identity);
    g_free(claims);
}

// Goes back to the first detour that the claim touches, if any.
static void rewind_for(Course *course, Span claim)
{
    const Detour *detours = (Detour *)course->detours->data;
    guint low = 0, high = course->detours->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (detours[middle].exposed.end < claim.start)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < course->detours->len && detours[low].exposed.start < claim.end) {
        course->position = detours[low].position;
        g_array_set_size(course->detours, low);
    }
}

const char *claims_resume_take(Claims *claims, GBytes *identity)
{
    g_bytes_unref(claims->identity);
    claims->identity = identity;
    Course *course = claims->course =
        identity ? g_hash_table_lookup(claims->courses, identity) : NULL;
    if (!course)
        return claims->start;
    for (guint i = course->claims_seen; course->detours && i < claims->history->len; i++)
        rewind_for(course, g_array_index(claims->history, Span, i));
    course->claims_seen = claims->history->len;
    return course->position;
}

static void note_discard(Claims *claims, Span match, Span claim)
{
    if (!claims->course) {
        claims->course = g_new(Course, 1);
        *claims->course = (Course){claims->start, .claims_seen = claims->history->len};
        g_hash_table_insert(claims->courses, g_bytes_ref(claims->identity), claims->course);
    }
    Course *course = claims->course;
    if (match.start < claim.start) {
        Detour detour = {{match.start, claim.start}, course->position};
        if (!course->detours)
            course->detours = g_array_new(false, false, sizeof detour);
        g_array_append_val(course->detours, detour);
    }
    course->position = claim.end;
}

bool claims_add(Claims *claims, Span match, const char **position)
{
    GTreeNode *next = g_tree_upper_bound(claims->starts, match.start);
    if (next && (const char *)g_tree_node_value(next) < match.end) {
        *position = g_tree_node_key(next);
        if (claims->identity)
            note_discard(claims, match, (Span){g_tree_node_value(next), *position});
        return false;
    }
    // An empty match adds nothing to a claim that ends at the same place.
    if (!claims->may_overlap &&
        !(span_is_empty(match) && g_tree_lookup(claims->starts, match.end))) {
        g_tree_insert(claims->starts, (char *)match.end, (char *)match.start);
        g_array_append_val(claims->history, match);
    }
    Span hull = claims->hull.start ? claims->hull : match;
    claims->hull = (Span){MIN(hull.start, match.start), MAX(hull.end, match.end)};
    return true;
}

Span claims_hull(const Claims *claims)
{
    return claims->hull;
}
