#include "base/output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/directory.h"

static RecordHeader unmapped_header, *header = &unmapped_header;
static Text name;
static uint32_t recent_disturbances, recent_uses;

static _Alignas(8) char buffer[1 << 18];
static size_t buffered;
static RecordChunk *open_chunk;
static uint64_t file_size, committed_size;

static long create_file(RecordId *id)
{
    for (*id = (RecordId){KERNEL(getpid), 0};; id->serial++) {
        text_set(&name, "");
        text_append_number(&name, id->pid, 10);
        text_append(&name, "-");
        text_append_number(&name, id->serial, 10);
        text_append(&name, RECORD_SUFFIX);
        long descriptor = directory_open(name.bytes, O_RDWR | O_CREAT | O_EXCL);
        if (descriptor != -EEXIST)
            return descriptor;
    }
}

void output_create(void)
{
    static void *page;
    page = page ?: host_reserve(PAGE_BYTES, PAGE_BYTES);
    RecordHeader fresh = {.rules_version = RECORD_RULES_VERSION, .threads = 1};
    memcpy(fresh.magic, RECORD_MAGIC, sizeof fresh.magic);
    memcpy(fresh.cpu, header->cpu, sizeof fresh.cpu);
    memcpy(fresh.added_extensions, header->added_extensions, sizeof fresh.added_extensions);
    memcpy(fresh.hidden_extensions, header->hidden_extensions, sizeof fresh.hidden_extensions);
    // If this fails in a forked child, the refusal goes to the parent's record.
    long descriptor = create_file(&fresh.id);
    if (descriptor < 0 || KERNEL(write, descriptor, &fresh, sizeof fresh) != sizeof fresh ||
        KERNEL(mmap, page, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor,
               0) < 0)
        refuse("its record cannot be created");
    KERNEL(fchmod, descriptor, 0600); // whatever the guest's umask
    KERNEL(close, descriptor);
    header = page;
    file_size = committed_size = sizeof fresh;
    buffered = recent_disturbances = recent_uses = 0;
    open_chunk = NULL;
}

void output_delete(void)
{
    directory_remove(name.bytes);
}

const char *output_name(void)
{
    return name.bytes;
}

RecordHeader *output_header(void)
{
    return header;
}

static void flush(void)
{
    long descriptor = directory_open(name.bytes, O_WRONLY);
    if (descriptor < 0 ||
        KERNEL(pwrite64, descriptor, buffer, buffered, file_size) != (long)buffered)
        refuse("its record cannot be written");
    KERNEL(close, descriptor);
    file_size += buffered;
    buffered = 0;
    open_chunk = NULL;
}

static char *extend_chunk(RecordChunkType type, size_t size)
{
    size = (size + 7) & -8;
    if (buffered + sizeof *open_chunk + size > sizeof buffer)
        flush();
    if (!open_chunk || open_chunk->type != type) {
        open_chunk = (RecordChunk *)(buffer + buffered);
        *open_chunk = (RecordChunk){type, 0};
        buffered += sizeof *open_chunk;
    }
    open_chunk->size += size;
    buffered += size;
    __builtin_memset(buffer + buffered - 8, 0, 8);
    return buffer + buffered - size;
}

void output_write(RecordChunkType type, const void *item, size_t size)
{
    memcpy(extend_chunk(type, size), item, size);
}

void output_write_with_text(RecordChunkType type, const void *item, size_t size, const char *text)
{
    size_t length = MINIMUM(strlen(text), sizeof buffer / 2);
    char *payload = extend_chunk(type, size + length + 1);
    memcpy(payload, item, size);
    memcpy(payload + size, text, length + 1);
    payload[size + length] = '\0';
    open_chunk = NULL;
}

void output_commit(void)
{
    flush();
    committed_size = file_size;
}

void output_discard(void)
{
    if (file_size > committed_size) {
        long descriptor = directory_open(name.bytes, O_WRONLY);
        if (KERNEL(ftruncate, descriptor, committed_size) < 0)
            refuse("its record cannot be written");
        KERNEL(close, descriptor);
    }
    file_size = committed_size;
    buffered = 0;
    open_chunk = NULL;
}

void output_disturb(RecordDisturbance cause)
{
    header->disturbances |= cause;
    recent_disturbances |= cause;
}

uint32_t output_take_disturbances(void)
{
    uint32_t disturbances = recent_disturbances;
    recent_disturbances = 0;
    return disturbances;
}

void output_note_use(RecordUse use)
{
    header->uses |= use;
    recent_uses |= use;
}

uint32_t output_take_uses(void)
{
    uint32_t uses = recent_uses;
    recent_uses = 0;
    return uses;
}

void refuse(const char *cause)
{
    memcpy(header->cause, cause, MINIMUM(strlen(cause), sizeof header->cause - 1));
    header->state = RECORD_REFUSED;
    Text message;
    text_set(&message, "tare-counter: cannot count this program: ");
    text_append(&message, cause);
    text_append(&message, "\n");
    KERNEL(write, STDERR_FILENO, message.bytes, message.length);
    for (;;)
        KERNEL(exit_group, RECORD_REFUSAL_STATUS);
}

void refuse_at(const char *cause, uint64_t address)
{
    Text text;
    text_set(&text, cause);
    text_append(&text, ", at 0x");
    text_append_number(&text, address, 16);
    refuse(text.bytes);
}
