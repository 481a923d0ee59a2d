#include "trace/decoder.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "trace/stream.h"

enum {
    SMALLEST_PIECE = 1 << 10,
    LARGEST_PIECE = 1 << 17,
    ALL_PIECES = 16 << 20,
    // Ends of nested calls this long are remembered, so that deep nesting is not read over and
    // over.
    REMEMBERED_SPAN = 4096,
    MAX_REMEMBERED = 200000,
};

// Where a call's records end: at its exit, or at the record that shows that it has none.
typedef struct {
    uint64_t start; // of its entry; first, as the key in `Thread.ends`
    uint64_t offset, ticks;
    CallEnding ending;
} End;

typedef struct {
    Stream stream;
    Piece piece;
    uint64_t offset, ticks; // of its next entry
    GArray *open;           // of uint64_t: where each call in progress ends
    GHashTable *ends;       // of End
} Thread;

typedef struct {
    uint64_t start;
    uint32_t frame;
    uint16_t function;
} OpenCall;

struct Decoder {
    const CallRecording *recording;
    Thread *threads;
    unsigned thread_count;
    Thread **heap; // the earliest next entry first
    unsigned heap_size;
    bool has_started, is_unfiltered;
    size_t piece_size;
    Piece ahead;    // for looking past a thread's own piece
    GArray *nested; // of OpenCall, while looking ahead
    unsigned remembered;
    GHashTable *process_labels, *thread_labels;
    const Thread *labelled;
    Call call;
};

static const RecordHeader *look_ahead(Decoder *decoder, Thread *thread, uint64_t offset)
{
    return piece_find(&thread->piece, &thread->stream, offset)
               ?: piece_find(&decoder->ahead, &thread->stream, offset)
               ?: piece_load(&decoder->ahead, &thread->stream, offset, decoder->piece_size);
}

static const RecordHeader *current_record(Decoder *decoder, Thread *thread)
{
    return piece_find(&thread->piece, &thread->stream, thread->offset)
               ?: piece_load(&thread->piece, &thread->stream, thread->offset, decoder->piece_size);
}

static void thread_rest(Thread *thread)
{
    piece_clear(&thread->piece);
    g_clear_pointer(&thread->open, g_array_unref);
    g_clear_pointer(&thread->ends, g_hash_table_unref);
}

static bool seek_entry(Decoder *decoder, Thread *thread)
{
    for (const RecordHeader *record; (record = current_record(decoder, thread));
         thread->offset += record_size(record))
        if (!record->is_exit) {
            thread->ticks = record->ticks;
            return true;
        }
    thread_rest(thread);
    return false;
}

static bool is_earlier(const Thread *thread, const Thread *other)
{
    return thread->ticks != other->ticks ? thread->ticks < other->ticks : thread < other;
}

static void sift_down(Decoder *decoder, unsigned at)
{
    Thread **heap = decoder->heap;
    for (unsigned child; (child = 2 * at + 1) < decoder->heap_size; at = child) {
        child += child + 1 < decoder->heap_size && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], heap[at]))
            return;
        Thread *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

Decoder *decoder_new(const CallRecording *recording)
{
    unsigned count = recording->control->stream_count;
    Decoder *decoder = g_new(Decoder, 1);
    *decoder = (Decoder){
        .recording = recording,
        .call.api = recording->tracer->api,
        .threads = g_new0(Thread, count),
        .thread_count = count,
        .heap = g_new(Thread *, count),
        .piece_size = CLAMP(ALL_PIECES / MAX(count, 1), SMALLEST_PIECE, LARGEST_PIECE),
        .nested = g_array_new(false, false, sizeof(OpenCall)),
        .process_labels = g_hash_table_new(NULL, NULL),
        .thread_labels = g_hash_table_new(NULL, NULL),
    };
    for (unsigned i = 0; i < count; i++) {
        Thread *thread = &decoder->threads[i];
        if (stream_open(&thread->stream, recording->directory, i) && seek_entry(decoder, thread))
            decoder->heap[decoder->heap_size++] = thread;
        thread_rest(thread);
    }
    for (unsigned i = decoder->heap_size / 2; i-- > 0;)
        sift_down(decoder, i);
    return decoder;
}

Decoder *decoder_new_unfiltered(const CallRecording *recording)
{
    Decoder *decoder = decoder_new(recording);
    decoder->is_unfiltered = true;
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    for (unsigned i = 0; i < decoder->thread_count; i++) {
        thread_rest(&decoder->threads[i]);
        stream_clear(&decoder->threads[i].stream);
    }
    g_free(decoder->threads);
    g_free(decoder->heap);
    piece_clear(&decoder->ahead);
    g_array_unref(decoder->nested);
    g_hash_table_unref(decoder->process_labels);
    g_hash_table_unref(decoder->thread_labels);
    g_free(decoder);
}

// Stacks grow downwards, so a record from the call's own frame or above comes after it is over.
static bool ends_call(const RecordHeader *record, const OpenCall *call, CallEnding *ending)
{
    if (!record) {
        *ending = CALL_UNFINISHED;
        return true;
    }
    bool is_its_exit =
        record->is_exit && record->frame == call->frame && record->function == call->function;
    *ending = is_its_exit ? CALL_RETURNED : CALL_UNWOUND;
    return (int32_t)(record->frame - call->frame) >= 0;
}

static void remember(Decoder *decoder, Thread *thread, const End *end)
{
    if (end->offset - end->start < REMEMBERED_SPAN || decoder->remembered == MAX_REMEMBERED)
        return;
    if (!thread->ends)
        thread->ends = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    decoder->remembered += g_hash_table_add(thread->ends, g_memdup2(end, sizeof *end));
}

static End search_end(Decoder *decoder, Thread *thread, const RecordHeader *entry)
{
    GArray *nested = g_array_set_size(decoder->nested, 0);
    OpenCall call = {thread->offset, entry->frame, entry->function};
    End end = {.offset = thread->offset + record_size(entry), .ticks = entry->ticks};
    for (;;) {
        const RecordHeader *record = look_ahead(decoder, thread, end.offset);
        while (ends_call(record, &call, &end.ending)) {
            end.start = call.start;
            end.ticks = end.ending == CALL_RETURNED ? record->ticks : end.ticks;
            if (!nested->len)
                return end;
            remember(decoder, thread, &end);
            call = g_array_index(nested, OpenCall, nested->len - 1);
            g_array_set_size(nested, nested->len - 1);
        }
        if (!record->is_exit) {
            g_array_append_val(nested, call);
            call = (OpenCall){end.offset, record->frame, record->function};
        }
        end.offset += record_size(record);
        end.ticks = record->ticks;
    }
}

static End find_end(Decoder *decoder, Thread *thread, const RecordHeader *entry)
{
    const End *known = thread->ends ? g_hash_table_lookup(thread->ends, &thread->offset) : NULL;
    if (!known) {
        OpenCall call = {thread->offset, entry->frame, entry->function};
        End end = {thread->offset, thread->offset + record_size(entry)};
        const RecordHeader *next = look_ahead(decoder, thread, end.offset);
        if (!ends_call(next, &call, &end.ending) || end.ending != CALL_RETURNED)
            return search_end(decoder, thread, entry);
        end.ticks = next->ticks;
        return end;
    }
    End end = *known;
    g_hash_table_remove(thread->ends, &end);
    decoder->remembered--;
    return end;
}

static unsigned enter_call(Thread *thread, const End *end, bool has_nested_calls)
{
    GArray *open = thread->open;
    while (open && open->len && g_array_index(open, uint64_t, open->len - 1) <= thread->offset)
        g_array_set_size(open, open->len - 1);
    unsigned depth = open ? open->len : 0;
    if (has_nested_calls) {
        thread->open = open ?: g_array_new(false, false, sizeof(uint64_t));
        g_array_append_val(thread->open, end->offset);
    }
    return depth;
}

static unsigned label(GHashTable *labels, uint32_t number)
{
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(labels, GUINT_TO_POINTER(number)));
    if (!known) {
        known = g_hash_table_size(labels) + 1;
        g_hash_table_insert(labels, GUINT_TO_POINTER(number), GUINT_TO_POINTER(known));
    }
    return known;
}

static uint64_t ns_between(const Decoder *decoder, uint64_t from_ticks, uint64_t to_ticks)
{
    int64_t ticks = to_ticks - from_ticks;
    return (uint64_t)((double)MAX(ticks, 0) * decoder->recording->ns_per_tick);
}

static bool skip_unwanted(Decoder *decoder, Thread *thread)
{
    const GPtrArray *functions = decoder->recording->tracer->api->functions;
    const RecordHeader *entry = decoder->is_unfiltered ? NULL : current_record(decoder, thread);
    if (!entry || entry->function >= functions->len ||
        ((ApiFunction *)functions->pdata[entry->function])->plan.is_wanted)
        return false;
    thread->offset += record_size(entry);
    return true;
}

static bool read_call(Decoder *decoder, Thread *thread)
{
    const GPtrArray *functions = decoder->recording->tracer->api->functions;
    const RecordHeader *entry = current_record(decoder, thread);
    if (!entry || entry->function >= functions->len)
        return false;
    Call *call = &decoder->call;
    End end = find_end(decoder, thread, entry);
    uint64_t after_entry = thread->offset + record_size(entry);
    call->function_index = entry->function;
    call->function = functions->pdata[entry->function];
    call->ending = end.ending;
    call->depth = enter_call(thread, &end, end.offset > after_entry);
    call->start_ns = ns_between(decoder, decoder->recording->start_ticks, entry->ticks);
    call->duration_ns = ns_between(decoder, entry->ticks, end.ticks);
    if (decoder->labelled != thread) {
        decoder->labelled = thread;
        call->origin = &thread->stream.header;
        call->process_label = label(decoder->process_labels, call->origin->process);
        call->thread_label = label(decoder->thread_labels, call->origin->thread);
    }
    thread->offset = after_entry;
    return !call->function->refusal &&
           call_unpack(call, entry,
                       end.ending == CALL_RETURNED ? look_ahead(decoder, thread, end.offset)
                                                   : NULL);
}

const Call *decoder_next(Decoder *decoder)
{
    while (decoder->heap_size && interrupt_check(NULL)) {
        // The last call pointed into its thread's piece, so that thread moves on only now.
        if (decoder->has_started && !seek_entry(decoder, decoder->heap[0]))
            decoder->heap[0] = decoder->heap[--decoder->heap_size];
        decoder->has_started = true;
        if (!decoder->heap_size)
            break;
        sift_down(decoder, 0);
        Thread *thread = decoder->heap[0];
        if (skip_unwanted(decoder, thread))
            continue;
        if (read_call(decoder, thread))
            return &decoder->call;
        thread->stream.is_damaged = true;
        thread->offset = UINT64_MAX;
    }
    return NULL;
}

bool decoder_finish(const Decoder *decoder, GError **error)
{
    for (unsigned i = 0; i < decoder->thread_count; i++)
        if (decoder->threads[i].stream.is_damaged)
            return fail(error, TARE_ERROR_BAD_DATA,
                        "the trace is incomplete, because a thread's records are damaged; did the "
                        "program write to memory that is not its own?");
    return interrupt_check(error);
}
