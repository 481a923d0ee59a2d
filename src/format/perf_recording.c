#include "format/perf_recording.h"

#include "format/perf_queue.h"
#include "format/perf_stacks.h"
#include "symbol/unwinder.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#define KERNEL_NAME "[kernel.kallsyms]"

enum { WORD = sizeof(uint64_t), MAX_FORK_DEPTH = 16 };

static const char *const ANONYMOUS_PREFIXES[] = {
    "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack"};

// What a process runs, from one exec to the next.
typedef struct Image {
    uint32_t pid;
    AddressSpace *space;
    const struct Image *forked_from; // whose generated code it has too; or NULL
    bool has_dump;
} Image;

typedef struct {
    uint64_t time, period;
    const Image *image;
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
    GHashTable *build_ids;      // by path
    GHashTable *counter_values; // the last that was read, by event id
    GHashTable *current_images; // by pid
    GPtrArray *images;
    AddressSpace *kernel;
    Module *unknown, *truncated, *live_kernel; // each stands for one frame
    GArray *samples;
    GArray *places, *addresses; // of the sample in hand, innermost first
    PerfTally tally;
};

static void consume_record(const PerfRecord *record, void *context);

static void image_free(void *data)
{
    Image *image = data;
    address_space_free(image->space);
    g_free(image);
}

PerfRecording *perf_recording_new(PerfSetting setting)
{
    PerfRecording *recording = g_new(PerfRecording, 1);
    *recording = (PerfRecording){
        .setting = setting,
        .queue = perf_queue_new(consume_record, recording),
        .stacks = perf_stacks_new(setting.profile),
        .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .counter_values = g_hash_table_new(NULL, NULL),
        .current_images = g_hash_table_new(NULL, NULL),
        .images = g_ptr_array_new_with_free_func(image_free),
        .kernel = address_space_new(),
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
    g_hash_table_unref(recording->build_ids);
    g_hash_table_unref(recording->counter_values);
    g_hash_table_unref(recording->current_images);
    g_ptr_array_unref(recording->images);
    address_space_free(recording->kernel);
    g_array_unref(recording->samples);
    g_array_unref(recording->places);
    g_array_unref(recording->addresses);
    g_free(recording);
}

void perf_recording_set_build_id(PerfRecording *recording, const char *path, BuildId id)
{
    g_hash_table_insert(recording->build_ids, g_strdup(path), g_memdup2(&id, sizeof id));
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

static Image *start_image(PerfRecording *recording, uint32_t pid, const Image *parent)
{
    Image *image = g_new(Image, 1);
    *image = (Image){pid, parent ? address_space_copy(parent->space) : address_space_new(), parent};
    g_ptr_array_add(recording->images, image);
    g_hash_table_insert(recording->current_images, GUINT_TO_POINTER(pid), image);
    jit_files_note_process(recording->setting.jit_files, (pid_t)pid);
    return image;
}

static Image *image_of(PerfRecording *recording, uint32_t pid)
{
    Image *image = g_hash_table_lookup(recording->current_images, GUINT_TO_POINTER(pid));
    return image ? image : start_image(recording, pid, NULL);
}

static bool handle_fork(PerfRecording *recording, const PerfRecord *record)
{
    Cursor body = record->body;
    uint32_t pid = cursor_u32(&body), parent = cursor_u32(&body);
    // perf makes up a fork, so marked, for a process that was running before it started.
    if (!body.overrun && pid != parent && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
        start_image(recording, pid, image_of(recording, parent));
    return !body.overrun;
}

static bool handle_rename(PerfRecording *recording, const PerfRecord *record)
{
    Cursor body = record->body;
    uint32_t pid = cursor_u32(&body);
    if (!body.overrun && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        start_image(recording, pid, NULL);
    return !body.overrun;
}

typedef struct {
    uint32_t pid;
    Mapping mapping;
    const char *path;
    BuildId build_id;
    uint64_t inode; // or 0
    bool is_code;
} MapEvent;

static bool parse_map_event(const PerfRecord *record, MapEvent *event)
{
    Cursor body = record->body;
    *event = (MapEvent){.pid = (uint32_t)cursor_u64(&body),
                        .is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA)};
    event->mapping.start = cursor_u64(&body);
    if (__builtin_add_overflow(event->mapping.start, cursor_u64(&body), &event->mapping.end))
        event->mapping.end = UINT64_MAX;
    event->mapping.file_offset = cursor_u64(&body);
    if (record->type == PERF_RECORD_MMAP2) {
        Cursor identity = cursor_take(&body, 3 * WORD);
        uint8_t id_size = cursor_u32(&identity);
        if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
            event->build_id = build_id_from(identity.at, id_size);
        else if (cursor_bytes(&identity, sizeof(uint32_t))) // the rest of the device's number
            event->inode = cursor_u64(&identity);
        cursor_u64(&body); // protection and flags
    }
    event->path = cursor_string(&body);
    return !body.overrun;
}

static bool is_anonymous(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ANONYMOUS_PREFIXES); i++) {
        if (g_str_has_prefix(path, ANONYMOUS_PREFIXES[i]))
            return true;
    }
    return !*path;
}

// Without a build id, only the inode tells the file that ran from another at the same path, as on
// another machine. Overlay file systems may use its upper bits.
static bool may_be_the_file(const MapEvent *event)
{
    struct stat status;
    return event->path[0] == '/' && (!event->inode || stat(event->path, &status) != 0 ||
                                     (uint32_t)status.st_ino == (uint32_t)event->inode);
}

static Module *open_mapped_file(PerfRecording *recording, const MapEvent *event)
{
    const PerfSetting *setting = &recording->setting;
    const BuildId *id = event->build_id.size
                            ? &event->build_id
                            : g_hash_table_lookup(recording->build_ids, event->path);
    if (id || setting->is_live || may_be_the_file(event))
        return module_set_open(setting->modules, event->path, id);
    return module_set_open_unnamed(setting->modules, event->path);
}

static void map_kernel(PerfRecording *recording, MapEvent *event)
{
    // The kernel proper is named after its first symbol, as in "[kernel.kallsyms]_text".
    const char *name = g_str_has_prefix(event->path, KERNEL_NAME) ? KERNEL_NAME : event->path;
    event->mapping.module = module_set_open_unnamed(recording->setting.modules, name);
    address_space_map(recording->kernel, event->mapping);
}

static bool handle_map(PerfRecording *recording, const PerfRecord *record)
{
    MapEvent event;
    if (!parse_map_event(record, &event))
        return false;
    if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
        map_kernel(recording, &event);
        return true;
    }
    Image *image = image_of(recording, event.pid);
    if (jit_files_note_mapping(recording->setting.jit_files, (pid_t)event.pid, event.path)) {
        image->has_dump = true;
    } else if (event.is_code) {
        event.mapping.module =
            is_anonymous(event.path) ? NULL : open_mapped_file(recording, &event);
        address_space_map(image->space, event.mapping);
    }
    return true;
}

static void add_place(PerfRecording *recording, const AddressSpace *space, uint64_t address)
{
    const Mapping *mapping = space ? address_space_find(space, address) : NULL;
    Place place = {recording->unknown};
    if (mapping && mapping->module)
        place = (Place){mapping->module, mapping_elf_address(mapping, address)};
    else if (mapping)
        place = (Place){NULL, address};
    else if (space == recording->kernel && recording->setting.is_live)
        place.module = recording->live_kernel;
    g_array_append_val(recording->places, place);
}

// Adds the addresses that the kernel found by frame pointers, and returns whether any is a user's.
static bool add_call_chain(PerfRecording *recording, const Image *image, Cursor chain)
{
    const AddressSpace *space = image->space;
    bool is_call = false, has_user_part = false;
    while (chain.left >= WORD) {
        uint64_t entry = cursor_u64(&chain);
        if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
            space = entry == (uint64_t)PERF_CONTEXT_USER     ? image->space
                    : entry == (uint64_t)PERF_CONTEXT_KERNEL ? recording->kernel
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

static void add_unwound(PerfRecording *recording, const Image *image, const PerfSample *sample)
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

static SiteId find_stack(PerfRecording *recording, const Image *image, const PerfSample *sample,
                         unsigned processor_mode)
{
    const AddressSpace *space = processor_mode == PERF_RECORD_MISC_USER     ? image->space
                                : processor_mode == PERF_RECORD_MISC_KERNEL ? recording->kernel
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
    const Image *image = image_of(recording, parsed.pid);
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
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return handle_map(recording, record);
    case PERF_RECORD_FORK:
        return handle_fork(recording, record);
    case PERF_RECORD_COMM:
        return handle_rename(recording, record);
    case PERF_RECORD_LOST:
        cursor_u64(&body); // the event
        recording->tally.lost += cursor_u64(&body);
        return !body.overrun;
    default:
        return true;
    }
}

static void consume_record(const PerfRecord *record, void *context)
{
    PerfRecording *recording = context;
    recording->tally.malformed += !handle_record(recording, record);
}

typedef struct {
    const PerfSetting *setting;
    const Image *image;
    uint64_t time_ns;
} Moment;

static const SourceFrame *find_generated(uint64_t runtime_address, void *context)
{
    const Moment *moment = context;
    const SourceFrame *frame = NULL;
    const Image *image = moment->image;
    for (int depth = 0; image && !frame && depth < MAX_FORK_DEPTH; depth++) {
        JitCode *code = jit_files_code(moment->setting->jit_files, (pid_t)image->pid,
                                       moment->setting->diagnostics);
        frame = jit_code_find(code, runtime_address, moment->time_ns);
        image = image->forked_from;
    }
    return frame;
}

PerfTally perf_recording_finish(PerfRecording *recording, PerfSampleVisitor *visit, void *context)
{
    const PerfSetting *setting = &recording->setting;
    perf_queue_flush(recording->queue);
    // So that every damaged dump is counted, whether or not a sample fell in its code.
    for (size_t i = 0; i < recording->images->len; i++) {
        const Image *image = recording->images->pdata[i];
        if (image->has_dump)
            jit_files_code(setting->jit_files, (pid_t)image->pid, setting->diagnostics);
    }

    for (size_t i = 0; i < recording->samples->len; i++) {
        const Sample *sample = &g_array_index(recording->samples, Sample, i);
        const PerfEvent *event = setting->events->all->pdata[sample->event];
        bool has_dump_clock =
            event->attributes.use_clockid && event->attributes.clockid == CLOCK_MONOTONIC;
        Moment moment = {setting, sample->image, has_dump_clock ? sample->time : JIT_LATEST};
        StackId stack = perf_stacks_name(recording->stacks, sample->site, find_generated, &moment);
        visit(&(NamedSample){sample->time, sample->period, stack, sample->event}, context);
    }
    recording->tally.samples = recording->samples->len;
    return recording->tally;
}
