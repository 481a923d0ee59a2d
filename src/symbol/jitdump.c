#include "symbol/jitdump.h"

#include "base/error.h"

#include <inttypes.h>

#define MAGIC "DTiJ"
#define BIG_ENDIAN_MAGIC "JiTD"
#define SAME_FILE '\xff'

enum { CODE_LOAD, CODE_MOVE, DEBUG_INFO, CODE_CLOSE, UNWINDING_INFO, MAX_RECORD_KIND = 255 };
enum { FILE_HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16, ALIGNMENT = 8 };
enum { FLAG_ARCH_TIMESTAMP = 1, MAX_PID = 1 << 22 };

typedef struct {
    uint32_t kind;
    size_t size;
    JitdumpCode code; // of a load, a move or the lines of the next load
    bool is_exact;    // a load whose name and code fill it, which chance does not produce
} Record;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    size_t content_end; // only zeros follow
} Dump;

static bool starts_with(const void *data, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

bool jitdump_recognise(const void *data, size_t size)
{
    return starts_with(data, size, MAGIC) || starts_with(data, size, BIG_ENDIAN_MAGIC);
}

static bool parse_load(Cursor body, Record *record)
{
    uint32_t pid = cursor_u32(&body);
    cursor_bytes(&body, sizeof(uint32_t) + sizeof(uint64_t)); // the thread, and a second address
    record->code.address = cursor_u64(&body);
    record->code.size = cursor_u64(&body);
    record->code.code_index = cursor_u64(&body);
    record->code.name = cursor_string(&body);
    if (body.overrun || record->code.size > body.left)
        return false;
    record->is_exact = body.left - record->code.size < ALIGNMENT && pid <= MAX_PID;
    return true;
}

static bool parse_move(Cursor body, Record *record)
{
    cursor_bytes(&body, 3 * sizeof(uint64_t)); // process and thread, and two other addresses
    record->code.address = cursor_u64(&body);
    record->code.size = cursor_u64(&body);
    record->code.code_index = cursor_u64(&body);
    return !body.overrun;
}

static bool parse_record(const Dump *dump, size_t offset, Record *record)
{
    Cursor cursor = cursor_over(dump->bytes + offset, dump->size - offset);
    *record = (Record){.kind = cursor_u32(&cursor)};
    record->size = cursor_u32(&cursor);
    record->code.time_ns = cursor_u64(&cursor);
    if (record->kind > MAX_RECORD_KIND || record->size < RECORD_HEADER_SIZE)
        return false;
    Cursor body = cursor_take(&cursor, record->size - RECORD_HEADER_SIZE);
    if (record->kind == CODE_LOAD)
        return parse_load(body, record);
    if (record->kind == DEBUG_INFO) {
        record->code.lines = body;
        record->code.address = cursor_u64(&record->code.lines);
        cursor_u64(&record->code.lines); // their number, which the record's size implies
    }
    return record->kind == CODE_MOVE ? parse_move(body, record) : !body.overrun;
}

// The first offset in [from, to) at which a load certainly starts, or `to`.
static size_t find_load(const Dump *dump, size_t from, size_t to)
{
    Record record;
    for (size_t offset = from; offset < to; offset++) {
        if (dump->bytes[offset] == CODE_LOAD && parse_record(dump, offset, &record) &&
            record.kind == CODE_LOAD && record.is_exact && *record.code.name)
            return offset;
    }
    return to;
}

// A forked child flushes a second copy of its parent's buffer, which may end inside a record. That
// record then swallows the start of what follows, which shows as nonsense after its end. Returns
// the offset of the next record, which is before that end if `record` is not whole.
static size_t check_whole(const Dump *dump, size_t offset, const Record *record, bool *is_whole)
{
    size_t end = offset + record->size;
    Record next;
    *is_whole = true;
    if (end == dump->size || parse_record(dump, end, &next))
        return end;
    size_t inner = find_load(dump, offset + 1, end);
    bool name_is_cut =
        record->kind == CODE_LOAD && !record->is_exact &&
        (const uint8_t *)strchr(record->code.name, 0) >= dump->bytes + dump->content_end;
    *is_whole = inner == end && !name_is_cut;
    return inner;
}

static bool read_records(const Dump *dump, size_t offset, bool has_clock, JitdumpVisitor *visit,
                         void *context)
{
    bool is_sound = true;
    JitdumpCode announced = {0};
    while (offset < dump->content_end) {
        Record record;
        bool is_whole = false;
        offset = parse_record(dump, offset, &record)
                     ? check_whole(dump, offset, &record, &is_whole)
                     : find_load(dump, offset + 1, dump->content_end);
        is_sound &= is_whole;
        if (!has_clock)
            record.code.time_ns = 0;
        if (is_whole && record.kind == DEBUG_INFO)
            announced = record.code;
        if (is_whole && record.kind == CODE_LOAD) {
            if (announced.address == record.code.address)
                record.code.lines = announced.lines;
            announced = (JitdumpCode){0};
        }
        if (is_whole && (record.kind == CODE_LOAD || record.kind == CODE_MOVE))
            visit(&record.code, context);
    }
    // The kind of a load is zero, so this little is a cut record rather than padding.
    return is_sound && (offset == dump->size || dump->size - offset > sizeof(uint32_t));
}

static bool read_v8_address(const JitdumpCode *code, Cursor *cursor, uint64_t *address)
{
    enum { ELF_HEADER_SIZE = 0x40 };
    *address = cursor_u64(cursor) - ELF_HEADER_SIZE;
    return !cursor->overrun && *address - code->address <= code->size;
}

bool jitdump_next_v8_line(JitdumpCode *code, JitdumpLine *line)
{
    Cursor *lines = &code->lines;
    bool is_inside = read_v8_address(code, lines, &line->address);
    line->line = cursor_u32(lines);
    line->column = cursor_u32(lines);
    line->file = (const char *)lines->at;
    // The name ends at the NUL that an entry or the record's padding follows.
    for (uint64_t next = 0; is_inside && cursor_string(lines);) {
        Cursor rest = *lines;
        line->file_length = (const char *)lines->at - 1 - line->file;
        if (lines->left >= ALIGNMENT && !read_v8_address(code, &rest, &next))
            continue;
        if (line->file_length == 1 && *line->file == SAME_FILE)
            line->file = NULL;
        return true;
    }
    return false;
}

bool jitdump_read(const void *data, size_t size, JitdumpVisitor *visit, void *context,
                  Diagnostics *diagnostics)
{
    Dump dump = {data, size, size};
    while (dump.content_end > 0 && dump.bytes[dump.content_end - 1] == 0)
        dump.content_end--;
    if (dump.content_end == 0)
        return true;

    Cursor header = cursor_over(data, size);
    cursor_u64(&header); // the magic number and the version
    uint32_t header_size = cursor_u32(&header);
    cursor_bytes(&header, 3 * sizeof(uint32_t) + sizeof(uint64_t)); // machine, process and time
    bool has_clock = !(cursor_u64(&header) & FLAG_ARCH_TIMESTAMP);
    bool has_header = !header.overrun && starts_with(data, size, MAGIC) &&
                      header_size >= FILE_HEADER_SIZE && header_size <= size;
    if (read_records(&dump, has_header ? header_size : 0, has_clock, visit, context) && has_header)
        return true;
    diagnostics_warn(diagnostics, "damaged-jitdump", NULL,
                     "let the process exit normally, so that it finishes the file",
                     "a jitdump is cut short or damaged, and only its whole records were kept");
    return false;
}

static void write_line(const JitdumpCode *code, void *context)
{
    GString *out = context;
    if (!code->name)
        return;
    size_t start = out->len;
    g_string_append_printf(out, "%" PRIx64 " %" PRIx64 " %s", code->address, code->size,
                           code->name);
    g_strdelimit(out->str + start, "\r\n", ' ');
    g_string_append_c(out, '\n');
}

bool jitdump_write_perf_map(const void *data, size_t size, GString *out, Diagnostics *diagnostics,
                            GError **error)
{
    if (starts_with(data, size, BIG_ENDIAN_MAGIC))
        return fail(error, TARE_ERROR_BAD_DATA,
                    "a jitdump from a big-endian machine, which tare cannot read");
    if (size > 0 && memcmp(data, MAGIC, MIN(size, strlen(MAGIC))) != 0)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "not a jitdump; only a jit-PID.dump file converts to a perf map");
    jitdump_read(data, size, write_line, out, diagnostics);
    return true;
}
