#include "format/perf_script_lines.h"

static bool is_time(Span word)
{
    uint64_t digits = 0;
    return span_take_digits(&word, 10, &digits) && span_take_prefix(&word, ".") &&
           span_take_digits(&word, 10, &digits) && span_equals(word, ":");
}

static bool is_event(Span word)
{
    return span_length(word) > 1 && word.end[-1] == ':' && g_ascii_isalpha(*word.at);
}

// A command may hold spaces and colons, so the fields are found from the time.
static bool skip_time(Span *line)
{
    Span rest = *line;
    for (Span word; !span_is_empty(word = span_take_word(&rest));) {
        if (is_time(word)) {
            *line = rest;
            return true;
        }
    }
    return false;
}

bool script_parse_heading(Span line, ScriptHeading *heading)
{
    bool timed = skip_time(&line);
    *heading = (ScriptHeading){.event = {line.at, line.at}, .period = 1, .rest = line};
    // Without a time, a number before the event may be the period or the process.
    uint64_t numbers = 0, number = 0, last_number = 0;
    for (Span word; !span_is_empty(word = span_take_word(&line));) {
        if (is_event(word)) {
            heading->event = (Span){word.at, word.end - 1};
            heading->period = numbers > !timed ? last_number : 1;
            heading->rest = line;
            return timed || numbers > 0;
        }
        if (span_has_prefix(word, "PERF_RECORD_")) {
            heading->event = word;
            return true;
        }
        if (span_to_number(word, 10, &number)) {
            last_number = number;
            numbers++;
        } else if (timed) {
            break;
        } else {
            numbers += g_ascii_isdigit(*word.at);
        }
    }
    return timed;
}

// Removes " (MODULE)" from the end. Both symbols and modules may hold parentheses.
static Span take_module(Span *text)
{
    Span none = {text->end, text->end};
    if (span_is_empty(*text) || text->end[-1] != ')')
        return none;
    size_t depth = 0;
    for (const char *at = text->end - 1; at > text->at; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth)
            continue;
        if (at[-1] != ' ')
            break;
        Span module = {at + 1, text->end - 1};
        text->end = at - 1;
        return module;
    }
    return none;
}

static void drop_offset(Span *symbol)
{
    const char *plus = memrchr(symbol->at, '+', span_length(*symbol));
    Span offset = {plus, symbol->end};
    uint64_t value = 0;
    if (plus && span_take_prefix(&offset, "+0x") && span_to_number(offset, 16, &value))
        symbol->end = plus;
}

bool script_parse_frame(Span line, ScriptFrame *frame)
{
    uint64_t address = 0;
    if (!span_to_number(span_take_word(&line), 16, &address))
        return false;
    frame->module = take_module(&line);
    frame->inlined = span_equals(frame->module, "inlined");
    if (frame->inlined || span_equals(frame->module, "[unknown]"))
        frame->module.end = frame->module.at;
    span_skip_blanks(&line);
    span_drop_final_blanks(&line);
    drop_offset(&line);
    frame->symbol = line;
    return true;
}

bool script_parse_source(Span line, Span *file, uint32_t *line_number, bool *inlined)
{
    if (!span_take_prefix(&line, "  ") || span_is_empty(line) || is_blank(*line.at))
        return false;
    Span place = line;
    *inlined = span_equals(take_module(&place), "inlined");
    const char *colon = memrchr(place.at, ':', span_length(place));
    uint64_t number = 0;
    // Code without lines is given as MODULE[ADDRESS].
    if (!colon || !span_to_number((Span){colon + 1, place.end}, 10, &number))
        return !span_is_empty(place) && place.end[-1] == ']';
    *file = (Span){place.at, colon};
    *line_number = number <= UINT32_MAX ? number : 0;
    return true;
}
