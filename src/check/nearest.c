// Sellers' algorithm: an edit distance in which the match may start and end anywhere.
#include "check/nearest.h"

enum { MAX_GOAL_BYTES = 300, MAX_CELLS = 4000000 };

// The cheapest way to have matched the goal up to one of its bytes.
typedef struct {
    char byte;
    bool gap_follows; // any text may come after this byte, at no cost
    unsigned edits;
    const char *start;
} Cell;

// The first cell stands for the empty beginning of the goal. Returns the last one's index.
static size_t spell_goal(const GArray *literals, Cell *cells)
{
    size_t last = 0;
    cells[0] = (Cell){0};
    for (guint i = 0; i < literals->len; i++) {
        Span literal = g_array_index(literals, Span, i);
        cells[last].gap_follows = true;
        while (!span_is_empty(literal) && last < MAX_GOAL_BYTES)
            cells[++last] = (Cell){g_ascii_tolower(*literal.start++)};
    }
    return last;
}

static void start_line(Cell *cells, size_t last, const char *line)
{
    for (size_t i = 0; i <= last; i++) {
        cells[i].edits = i;
        cells[i].start = line;
    }
}

static void consider(Cell *cell, const Cell *from, unsigned cost)
{
    if (from->edits + cost < cell->edits) {
        cell->edits = from->edits + cost;
        cell->start = from->start;
    }
}

static void read_byte(Cell *cells, size_t last, const char *at)
{
    char byte = g_ascii_tolower(*at);
    Cell diagonal = cells[0];
    cells[0].start = at + 1;
    for (size_t i = 1; i <= last; i++) {
        Cell before = cells[i];
        cells[i].edits += !cells[i].gap_follows;
        consider(&cells[i], &diagonal, cells[i].byte != byte);
        consider(&cells[i], &cells[i - 1], 1);
        diagonal = before;
    }
}

bool nearest_miss(const GArray *literals, Span text, Span *miss)
{
    Cell cells[MAX_GOAL_BYTES + 1];
    size_t last = spell_goal(literals, cells);
    if (last == 0)
        return false;
    text.end = text.start + MIN(span_length(text), MAX_CELLS / last);
    unsigned too_many = last / 2 + 1;
    unsigned fewest = too_many;
    start_line(cells, last, text.start);
    for (const char *at = text.start; at < text.end; at++) {
        if (*at == '\n') {
            start_line(cells, last, at + 1);
            continue;
        }
        read_byte(cells, last, at);
        if (cells[last].edits < fewest) {
            fewest = cells[last].edits;
            *miss = (Span){cells[last].start, at + 1};
        }
    }
    return fewest < too_many;
}
