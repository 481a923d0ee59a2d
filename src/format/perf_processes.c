#include "format/perf_processes.h"

#include "symbol/kernel_symbols.h"

#include <sys/stat.h>

enum { FILE_IDENTITY_SIZE = 24, MAX_FORK_DEPTH = 16 };

static const char *const ANONYMOUS_PREFIXES[] = {
    "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack"};

struct PerfProcesses {
    ModuleSet *modules;
    JitFiles *jit_files;
    bool is_live;
    GHashTable *build_ids; // by path
    GHashTable *current;   // images by pid
    GPtrArray *images;
    AddressSpace *kernel;
};

typedef struct {
    pid_t pid;
    Mapping mapping;
    const char *path;
    BuildId build_id;
    uint64_t inode; // or 0
} MapEvent;

static void image_free(void *data)
{
    ProcessImage *image = data;
    address_space_free(image->space);
    g_free(image);
}

PerfProcesses *perf_processes_new(ModuleSet *modules, JitFiles *jit_files, bool is_live)
{
    PerfProcesses *processes = g_new(PerfProcesses, 1);
    *processes = (PerfProcesses){
        .modules = modules,
        .jit_files = jit_files,
        .is_live = is_live,
        .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .current = g_hash_table_new(NULL, NULL),
        .images = g_ptr_array_new_with_free_func(image_free),
        .kernel = address_space_new(),
    };
    return processes;
}

void perf_processes_free(PerfProcesses *processes)
{
    if (!processes)
        return;
    g_hash_table_unref(processes->build_ids);
    g_hash_table_unref(processes->current);
    g_ptr_array_unref(processes->images);
    address_space_free(processes->kernel);
    g_free(processes);
}

void perf_processes_set_build_id(PerfProcesses *processes, const char *path, BuildId id)
{
    g_hash_table_insert(processes->build_ids, g_strdup(path), g_memdup2(&id, sizeof id));
}

static ProcessImage *start_image(PerfProcesses *processes, pid_t pid, const ProcessImage *parent)
{
    AddressSpace *space = parent ? address_space_copy(parent->space) : address_space_new();
    ProcessImage *image = g_new(ProcessImage, 1);
    *image = (ProcessImage){pid, space, parent};
    g_ptr_array_add(processes->images, image);
    g_hash_table_insert(processes->current, GINT_TO_POINTER(pid), image);
    jit_files_note_process(processes->jit_files, pid);
    return image;
}

static ProcessImage *image_of(PerfProcesses *processes, pid_t pid)
{
    ProcessImage *image = g_hash_table_lookup(processes->current, GINT_TO_POINTER(pid));
    return image ? image : start_image(processes, pid, NULL);
}

const ProcessImage *perf_processes_image(PerfProcesses *processes, pid_t pid)
{
    return image_of(processes, pid);
}

const AddressSpace *perf_processes_kernel(const PerfProcesses *processes)
{
    return processes->kernel;
}

static bool follow_fork(PerfProcesses *processes, const PerfRecord *record)
{
    Cursor body = record->body;
    pid_t pid = (pid_t)cursor_u32(&body), parent = (pid_t)cursor_u32(&body);
    // perf makes up a fork, so marked, for a process that was running before it started.
    if (!body.overrun && pid != parent && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
        start_image(processes, pid, image_of(processes, parent));
    return !body.overrun;
}

static bool follow_rename(PerfProcesses *processes, const PerfRecord *record)
{
    Cursor body = record->body;
    pid_t pid = (pid_t)cursor_u32(&body);
    if (!body.overrun && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        start_image(processes, pid, NULL);
    return !body.overrun;
}

static bool parse_map_event(const PerfRecord *record, MapEvent *event)
{
    Cursor body = record->body;
    *event = (MapEvent){.pid = (pid_t)cursor_u32(&body)};
    cursor_u32(&body); // the thread
    event->mapping.start = cursor_u64(&body);
    if (__builtin_add_overflow(event->mapping.start, cursor_u64(&body), &event->mapping.end))
        event->mapping.end = UINT64_MAX;
    event->mapping.file_offset = cursor_u64(&body);
    if (record->type == PERF_RECORD_MMAP2) {
        Cursor identity = cursor_take(&body, FILE_IDENTITY_SIZE);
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

static const BuildId *find_build_id(PerfProcesses *processes, const MapEvent *event,
                                    const char *path)
{
    return event->build_id.size ? &event->build_id
                                : g_hash_table_lookup(processes->build_ids, path);
}

static Module *open_mapped_file(PerfProcesses *processes, const MapEvent *event)
{
    const BuildId *id = find_build_id(processes, event, event->path);
    if (id || processes->is_live || may_be_the_file(event))
        return module_set_open(processes->modules, event->path, id);
    return module_set_open_unnamed(processes->modules, event->path);
}

// The kernel proper has one of its symbols after its name, and that symbol's address for an offset.
static void map_kernel(PerfProcesses *processes, MapEvent *event)
{
    const BuildId *id = find_build_id(processes, event, KERNEL_MODULE);
    bool is_named = id && g_str_equal(event->path, KERNEL_MODULE KERNEL_FIRST_SYMBOL);
    const char *path = g_str_has_prefix(event->path, KERNEL_MODULE) ? KERNEL_MODULE : event->path;
    event->mapping.module = is_named ? module_set_open(processes->modules, path, id)
                                     : module_set_open_unnamed(processes->modules, path);
    event->mapping.file_offset = event->mapping.start - event->mapping.file_offset;
    address_space_map(processes->kernel, event->mapping);
}

static bool follow_map(PerfProcesses *processes, const PerfRecord *record)
{
    MapEvent event;
    if (!parse_map_event(record, &event))
        return false;
    if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
        map_kernel(processes, &event);
        return true;
    }
    ProcessImage *image = image_of(processes, event.pid);
    if (jit_files_note_mapping(processes->jit_files, event.pid, event.path)) {
        image->has_dump = true;
    } else if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
        event.mapping.module =
            is_anonymous(event.path) ? NULL : open_mapped_file(processes, &event);
        address_space_map(image->space, event.mapping);
    }
    return true;
}

bool perf_processes_follow(PerfProcesses *processes, const PerfRecord *record)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return follow_map(processes, record);
    case PERF_RECORD_FORK:
        return follow_fork(processes, record);
    case PERF_RECORD_COMM:
        return follow_rename(processes, record);
    default:
        return true;
    }
}

void perf_processes_read_dumps(PerfProcesses *processes, Diagnostics *diagnostics)
{
    for (size_t i = 0; i < processes->images->len; i++) {
        const ProcessImage *image = processes->images->pdata[i];
        if (image->has_dump)
            jit_files_code(processes->jit_files, image->pid, diagnostics);
    }
}

const SourceFrame *perf_processes_generated(PerfProcesses *processes, const ProcessImage *image,
                                            uint64_t runtime_address, uint64_t time_ns,
                                            Diagnostics *diagnostics)
{
    const SourceFrame *frame = NULL;
    for (int depth = 0; image && !frame && depth < MAX_FORK_DEPTH; depth++) {
        JitCode *code = jit_files_code(processes->jit_files, image->pid, diagnostics);
        frame = jit_code_find(code, runtime_address, time_ns);
        image = image->forked_from;
    }
    return frame;
}
