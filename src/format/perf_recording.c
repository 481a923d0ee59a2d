#include "format/perf_recording.h"

#include "format/perf_processes.h"
#include "format/perf_queue.h"
#include "format/perf_stacks.h"
#include "symbol/unwinder.h"

#include <time.h>

enum { WORD = sizeof(uint64_t) };

// In a file, a binary of the system's with less than this share of the samples is not worth the
// time that its details take to read.
static const double DETAILED_SHARE = 0.1;

typedef struct {
    uint64_t time, period;
    const ProcessImage *image;
    SiteId site;
    uint32_t event;
} Sample;

typedef struct {
    Module *module;
    uint64_t address;
} Place;

struct PerfRecording {
    PerfSetting setting;
    PerfQueue *queue;
    PerfStacks *stacks;
    GHashTable *counter_values; // the last that was read, by event id
    PerfProcesses *processes;
    GHashTable *leaf_counts;                   // by module, for each that is on a stack
    Module *unknown, *truncated, *live_kernel; // each stands for one frame
    GArray *samples;
    GArray *places, *addresses; // of the sample in hand, innermost first
    PerfTally tally;
};

static void consume_record(const PerfRecord *record, void *context);

PerfRecording *perf_recording_new(PerfSetting setting)
{
    PerfRecording *recording = g_new(PerfRecording, 1);
    *recording = (PerfRecording){
        .setting = setting,
        .queue = perf_queue_new(consume_record, recording),
        .stacks = perf_stacks_new(setting.profile),
        .counter_values = g_hash_table_new(NULL, NULL),
        .processes = perf_processes_new(setting.modules, setting.jit_files, setting.is_live),
        .leaf_counts = g_hash_table_new(NULL, NULL),
        .unknown = module_set_open_unnamed(setting.modules, "[unknown]"),
        .truncated = module_set_open_unnamed(setting.modules, "[truncated]"),
        .live_kernel = module_set_open_unnamed(setting.modules, "[kernel]"),
        .samples = g_array_new(false, false, sizeof(Sample)),
        .places = g_array_new(false, false, sizeof(Place)),
        .addresses = g_array_new(false, false, sizeof(uint64_t)),
    };
    return recording;
}

void perf_recording_free(PerfRecording *recording)
{
    if (!recording)
        return;
    perf_queue_free(recording->queue);
    perf_stacks_free(recording->stacks);
    g_hash_table_unref(recording->counter_values);
    perf_processes_free(recording->processes);
    g_hash_table_unref(recording->leaf_counts);
    g_array_unref(recording->samples);
    g_array_unref(recording->places);
    g_array_unref(recording->addresses);
    g_free(recording);
}

void perf_recording_set_build_id(PerfRecording *recording, const char *path, BuildId id)
{
    perf_processes_set_build_id(recording->processes, path, id);
}

void perf_recording_add(PerfRecording *recording, const PerfRecord *record)
{
    perf_queue_add(recording->queue, record,
                   perf_events_time_of(recording->setting.events, record));
}

void perf_recording_end_round(PerfRecording *recording)
{
    perf_queue_end_round(recording->queue);
}

static void add_place(PerfRecording *recording, const AddressSpace *space, uint64_t address)
{
    const Mapping *mapping = space ? address_space_find(space, address) : NULL;
    Place place = {recording->unknown};
    if (mapping && mapping->module)
        place = (Place){mapping->module, mapping_elf_address(mapping, address)};
    else if (mapping)
        place = (Place){NULL, address};
    else if (space == perf_processes_kernel(recording->processes) && recording->setting.is_live)
        place.module = recording->live_kernel;
    g_array_append_val(recording->places, place);
}

// Adds the addresses that the kernel found by frame pointers, and returns whether any is a user's.
static bool add_call_chain(PerfRecording *recording, const ProcessImage *image, Cursor chain)
{
    const AddressSpace *space = image->space;
    bool is_call = false, has_user_part = false;
    while (chain.left >= WORD) {
        uint64_t entry = cursor_u64(&chain);
        if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
            space = entry == (uint64_t)PERF_CONTEXT_USER ? image->space
                    : entry == (uint64_t)PERF_CONTEXT_KERNEL
                        ? perf_processes_kernel(recording->processes)
                        : NULL;
            is_call = false;
        } else if (entry) {
            add_place(recording, space, entry - is_call);
            has_user_part |= space == image->space;
            is_call = true;
        }
    }
    return has_user_part;
}

static void add_unwound(PerfRecording *recording, const ProcessImage *image,
                        const PerfSample *sample)
{
    Registers registers;
    if (!sample->registers || !unwinder_load_registers(sample->event->attributes.sample_regs_user,
                                                       sample->registers, &registers))
        return;
    GArray *addresses = g_array_set_size(recording->addresses, 0);
    bool is_whole =
        unwinder_walk(image->space, registers, sample->stack.at, sample->stack.left, addresses);
    for (size_t i = 0; i < addresses->len; i++)
        add_place(recording, image->space, g_array_index(addresses, uint64_t, i));
    if (!is_whole && sample->stack.left > 0)
        g_array_append_vals(recording->places, &(Place){recording->truncated}, 1);
}

static void count_leaf(PerfRecording *recording, Module *module, size_t samples)
{
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(recording->leaf_counts, module));
    g_hash_table_insert(recording->leaf_counts, module, GSIZE_TO_POINTER(count + samples));
}

static SiteId find_stack(PerfRecording *recording, const ProcessImage *image,
                         const PerfSample *sample, unsigned processor_mode)
{
    const AddressSpace *space = processor_mode == PERF_RECORD_MISC_USER ? image->space
                                : processor_mode == PERF_RECORD_MISC_KERNEL
                                    ? perf_processes_kernel(recording->processes)
                                    : NULL;
    GArray *places = g_array_set_size(recording->places, 0);
    add_place(recording, space, sample->address);
    bool has_user_part = add_call_chain(recording, image, sample->call_chain);
    bool repeats_leaf = places->len > 1;
    if (!has_user_part)
        add_unwound(recording, image, sample);
    // The chain starts where the interrupt came, which the sample's own address may improve on.
    if (places->len > 1 && (repeats_leaf || space == image->space))
        g_array_remove_index(places, 1);

    SiteId site = SITE_NONE;
    for (size_t i = places->len; i-- > 0;) {
        Place place = g_array_index(places, Place, i);
        site = perf_stacks_push(recording->stacks, site, place.module, place.address);
        if (i == 0 || place.module != g_array_index(places, Place, i - 1).module)
            count_leaf(recording, place.module, i == 0);
    }
    return site;
}

// A group's leader samples for all its members, and gives each one's running total.
static void add_group_samples(PerfRecording *recording, PerfSample *parsed, Sample sample)
{
    for (size_t i = 0; i < parsed->counter_count; i++) {
        uint64_t id = 0, value = 0;
        perf_sample_next_counter(parsed, &id, &value);
        const PerfEvent *event = perf_events_find(recording->setting.events, id);
        void *key = GSIZE_TO_POINTER(id);
        uint64_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(recording->counter_values, key));
        g_hash_table_insert(recording->counter_values, key, GSIZE_TO_POINTER(value));
        if (event && value > before) {
            sample.event = event->index;
            sample.period = value - before;
            g_array_append_val(recording->samples, sample);
        }
    }
}

static bool handle_sample(PerfRecording *recording, const PerfRecord *record)
{
    PerfSample parsed;
    if (!perf_events_parse_sample(recording->setting.events, record, &parsed))
        return false;
    const ProcessImage *image = perf_processes_image(recording->processes, (pid_t)parsed.pid);
    SiteId site =
        find_stack(recording, image, &parsed, record->misc & PERF_RECORD_MISC_CPUMODE_MASK);
    Sample sample = {parsed.time, parsed.period, image, site, parsed.event->index};
    if (parsed.counter_count)
        add_group_samples(recording, &parsed, sample);
    else
        g_array_append_val(recording->samples, sample);
    return true;
}

static bool handle_record(PerfRecording *recording, const PerfRecord *record)
{
    Cursor body = record->body;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        return handle_sample(recording, record);
    case PERF_RECORD_LOST:
        cursor_u64(&body); // the event
        recording->tally.lost += cursor_u64(&body);
        return !body.overrun;
    default:
        return perf_processes_follow(recording->processes, record);
    }
}

static void consume_record(const PerfRecord *record, void *context)
{
    PerfRecording *recording = context;
    recording->tally.malformed += !handle_record(recording, record);
}

typedef struct {
    PerfRecording *recording;
    const ProcessImage *image;
    uint64_t time_ns;
} Moment;

static const SourceFrame *find_generated(uint64_t runtime_address, void *context)
{
    const Moment *moment = context;
    return perf_processes_generated(moment->recording->processes, moment->image, runtime_address,
                                    moment->time_ns, moment->recording->setting.diagnostics);
}

static void skip_details_if_minor(void *module, void *leaf_count, void *context)
{
    const PerfRecording *recording = context;
    if (module && (double)GPOINTER_TO_SIZE(leaf_count) < DETAILED_SHARE * recording->samples->len)
        module_skip_details(module);
}

PerfTally perf_recording_finish(PerfRecording *recording, PerfSampleVisitor *visit, void *context)
{
    const PerfSetting *setting = &recording->setting;
    perf_queue_flush(recording->queue);
    perf_processes_read_dumps(recording->processes, setting->diagnostics);
    if (!setting->is_live)
        g_hash_table_foreach(recording->leaf_counts, skip_details_if_minor, recording);

    for (size_t i = 0; i < recording->samples->len; i++) {
        const Sample *sample = &g_array_index(recording->samples, Sample, i);
        const PerfEvent *event = setting->events->all->pdata[sample->event];
        bool has_dump_clock =
            event->attributes.use_clockid && event->attributes.clockid == CLOCK_MONOTONIC;
        Moment moment = {recording, sample->image, has_dump_clock ? sample->time : JIT_LATEST};
        StackId stack = perf_stacks_name(recording->stacks, sample->site, find_generated, &moment);
        visit(&(NamedSample){sample->time, sample->period, stack, sample->event}, context);
    }
    recording->tally.samples = recording->samples->len;
    return recording->tally;
}
