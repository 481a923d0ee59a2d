#include "format/perf_event.h"

#include <inttypes.h>

// Newer than the oldest kernel headers that tare builds with.
enum { FORMAT_LOST = 1 << 4, BRANCH_COUNTERS = 1 << 19 };
enum { WORD = sizeof(uint64_t), BRANCH_ENTRY_SIZE = 3 * WORD };

static const char *const HARDWARE_NAMES[] = {
    "cycles",   "instructions",  "cache-references", "cache-misses",
    "branches", "branch-misses", "bus-cycles",
};
static const char *const SOFTWARE_NAMES[] = {
    "cpu-clock",      "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations", "minor-faults", "major-faults",
};

bool perf_record_next(Cursor *data, PerfRecord *record)
{
    Cursor rest = *data;
    record->type = cursor_u32(&rest);
    record->misc = cursor_u16(&rest);
    uint16_t size = cursor_u16(&rest);
    record->body = cursor_take(&rest, (uint64_t)size - PERF_HEADER_SIZE);
    if (!rest.overrun)
        *data = rest;
    return !rest.overrun;
}

char *perf_event_name(const PerfEvent *event)
{
    uint32_t type = event->attributes.type;
    uint64_t config = event->attributes.config;
    if (event->name && *event->name)
        return g_strdup(event->name);
    if (type == PERF_TYPE_HARDWARE && (uint32_t)config < G_N_ELEMENTS(HARDWARE_NAMES))
        return g_strdup(HARDWARE_NAMES[(uint32_t)config]);
    if (type == PERF_TYPE_SOFTWARE && config < G_N_ELEMENTS(SOFTWARE_NAMES))
        return g_strdup(SOFTWARE_NAMES[config]);
    return g_strdup_printf("event %" PRIu32 ":0x%" PRIx64, type, config);
}

bool perf_event_is_clock(const PerfEvent *event)
{
    return event->attributes.type == PERF_TYPE_SOFTWARE &&
           (event->attributes.config == PERF_COUNT_SW_CPU_CLOCK ||
            event->attributes.config == PERF_COUNT_SW_TASK_CLOCK);
}

static void event_free(void *data)
{
    PerfEvent *event = data;
    g_free(event->name);
    g_free(event);
}

PerfEvents *perf_events_new(void)
{
    PerfEvents *events = g_new(PerfEvents, 1);
    *events =
        (PerfEvents){g_ptr_array_new_with_free_func(event_free), g_hash_table_new(NULL, NULL)};
    return events;
}

void perf_events_free(PerfEvents *events)
{
    if (!events)
        return;
    g_ptr_array_unref(events->all);
    g_hash_table_unref(events->by_id);
    g_free(events);
}

void perf_events_add(PerfEvents *events, Cursor attributes, Cursor ids)
{
    PerfEvent *event = g_new0(PerfEvent, 1);
    if (attributes.left)
        memcpy(&event->attributes, attributes.at, MIN(attributes.left, sizeof event->attributes));
    event->index = events->all->len;
    g_ptr_array_add(events->all, event);
    while (ids.left >= WORD)
        g_hash_table_insert(events->by_id, GSIZE_TO_POINTER(cursor_u64(&ids)), event);
}

PerfEvent *perf_events_find(const PerfEvents *events, uint64_t id)
{
    return g_hash_table_lookup(events->by_id, GSIZE_TO_POINTER(id));
}

static size_t field_count(const PerfEvent *event, uint64_t fields)
{
    return __builtin_popcountll(event->attributes.sample_type & fields);
}

static uint64_t word_at(Cursor body, size_t index)
{
    cursor_bytes(&body, index * WORD);
    return cursor_u64(&body);
}

static uint64_t word_from_end(Cursor body, size_t index)
{
    return word_at(body, body.left / WORD - 1 - index);
}

// All events of a recording have their id in the same place. Records that perf made up have none.
static const PerfEvent *event_of(const PerfEvents *events, const PerfRecord *record)
{
    const PerfEvent *first = events->all->len ? events->all->pdata[0] : NULL;
    if (events->all->len <= 1 || !field_count(first, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID))
        return first;
    bool has_identifier = field_count(first, PERF_SAMPLE_IDENTIFIER);
    size_t before =
        field_count(first, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
    size_t after = field_count(first, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
    uint64_t id = record->type == PERF_RECORD_SAMPLE
                      ? word_at(record->body, has_identifier ? 0 : before)
                      : word_from_end(record->body, has_identifier ? 0 : after);
    return id ? perf_events_find(events, id) : first;
}

uint64_t perf_events_time_of(const PerfEvents *events, const PerfRecord *record)
{
    const PerfEvent *event = event_of(events, record);
    if (!event || !event->attributes.sample_id_all || !field_count(event, PERF_SAMPLE_TIME))
        return 0;
    if (record->type == PERF_RECORD_SAMPLE)
        return word_at(record->body, field_count(event, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
                                                            PERF_SAMPLE_TID));
    return word_from_end(record->body,
                         field_count(event, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                                PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
}

static uint64_t optional_word(Cursor *body, uint64_t present)
{
    return present ? cursor_u64(body) : 0;
}

static Cursor take_array(Cursor *body, uint64_t count, size_t element_size)
{
    return cursor_take(body, count > body->left ? UINT64_MAX : count * element_size);
}

static void skip_counter_times(Cursor *body, uint64_t format)
{
    optional_word(body, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
    optional_word(body, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

static void parse_counters(Cursor *body, PerfSample *sample)
{
    uint64_t format = sample->event->attributes.read_format;
    uint64_t fields = format & (PERF_FORMAT_ID | FORMAT_LOST);
    uint64_t count = 1;
    if (format & PERF_FORMAT_GROUP) {
        count = cursor_u64(body);
        skip_counter_times(body, format);
    } else {
        fields |= format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    }
    sample->counters = take_array(body, count, (1 + __builtin_popcountll(fields)) * WORD);
    sample->counter_count = format & PERF_FORMAT_ID && !body->overrun ? count : 0;
}

void perf_sample_next_counter(PerfSample *sample, uint64_t *id, uint64_t *value)
{
    uint64_t format = sample->event->attributes.read_format;
    *value = cursor_u64(&sample->counters);
    if (!(format & PERF_FORMAT_GROUP))
        skip_counter_times(&sample->counters, format);
    *id = cursor_u64(&sample->counters);
    optional_word(&sample->counters, format & FORMAT_LOST);
}

static void skip_branches(Cursor *body, uint64_t branch_type)
{
    uint64_t count = cursor_u64(body);
    optional_word(body, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
    take_array(body, count, BRANCH_ENTRY_SIZE + (branch_type & BRANCH_COUNTERS ? WORD : 0));
}

static void parse_user_state(Cursor *body, PerfSample *sample)
{
    const struct perf_event_attr *attributes = &sample->event->attributes;
    uint64_t abi = optional_word(body, attributes->sample_type & PERF_SAMPLE_REGS_USER);
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        Cursor values = take_array(body, __builtin_popcountll(attributes->sample_regs_user), WORD);
        sample->registers = abi == PERF_SAMPLE_REGS_ABI_64 ? values.at : NULL;
    }
    uint64_t room = optional_word(body, attributes->sample_type & PERF_SAMPLE_STACK_USER);
    if (room) {
        sample->stack = cursor_take(body, room);
        uint64_t copied = cursor_u64(body);
        sample->stack.left = MIN(sample->stack.left, copied);
    }
}

bool perf_events_parse_sample(const PerfEvents *events, const PerfRecord *record,
                              PerfSample *sample)
{
    *sample = (PerfSample){.event = event_of(events, record)};
    if (!sample->event)
        return false;
    const struct perf_event_attr *attributes = &sample->event->attributes;
    uint64_t fields = attributes->sample_type;
    Cursor body = record->body;
    optional_word(&body, fields & PERF_SAMPLE_IDENTIFIER);
    sample->address = optional_word(&body, fields & PERF_SAMPLE_IP);
    sample->pid = optional_word(&body, fields & PERF_SAMPLE_TID);
    sample->time = optional_word(&body, fields & PERF_SAMPLE_TIME);
    take_array(&body,
               field_count(sample->event, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                                              PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU),
               WORD);
    uint64_t fixed_period = attributes->freq ? 1 : attributes->sample_period;
    sample->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(&body) : fixed_period;
    if (fields & PERF_SAMPLE_READ)
        parse_counters(&body, sample);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        sample->call_chain = take_array(&body, cursor_u64(&body), WORD);
    if (fields & PERF_SAMPLE_RAW)
        cursor_bytes(&body, cursor_u32(&body));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(&body, attributes->branch_sample_type);
    parse_user_state(&body, sample);
    return !body.overrun;
}
