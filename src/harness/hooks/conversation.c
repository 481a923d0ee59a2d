#include "harness/hooks/conversation.h"

#include "base/error.h"
#include "harness/hooks/wire.h"

#include <instrument-hooks/core.h>
#include <inttypes.h>

// Some clients send two markers for every pause. Past the first limit a window keeps only its first
// few, which are a sample of its rounds, and past the second none.
enum { MANY_MARKERS = 4000000, MOST_MARKERS = 5000000, FEW_MARKERS = 512 };
enum { MOST_NAME_BYTES = 32000000 };

typedef struct {
    uint64_t time_ns;
    uint32_t type;
    uint32_t arrival;
} Marker;

typedef enum { WINDOW_NONE, WINDOW_OPEN, WINDOW_AWAITING_NAME } WindowState;

struct Conversation {
    RunnerMode mode;
    Listener listener;
    bool has_begun;
    char *integration;
    GByteArray *unread;
    WindowState state;
    NamedWindow current;
    GPtrArray *windows;
    size_t name_bytes; // of all windows
    GArray *markers;
    size_t recent_markers; // since a window last opened
    GHashTable *processes;
};

static void named_window_free(void *data)
{
    NamedWindow *window = data;
    g_free(window->name);
    g_array_unref(window->rounds);
    g_free(window);
}

Conversation *conversation_new(RunnerMode mode, Listener listener)
{
    Conversation *conversation = g_new0(Conversation, 1);
    conversation->mode = mode;
    conversation->listener = listener;
    conversation->unread = g_byte_array_new();
    conversation->windows = g_ptr_array_new_with_free_func(named_window_free);
    conversation->markers = g_array_new(false, false, sizeof(Marker));
    conversation->processes = g_hash_table_new(NULL, NULL);
    return conversation;
}

void conversation_free(Conversation *conversation)
{
    if (!conversation)
        return;
    g_free(conversation->integration);
    g_byte_array_unref(conversation->unread);
    g_ptr_array_unref(conversation->windows);
    g_array_unref(conversation->markers);
    g_hash_table_unref(conversation->processes);
    g_free(conversation);
}

// One frame, with the fields that its tag has.
typedef struct {
    uint32_t tag;
    pid_t pid;
    char *name;
    uint32_t marker_type;
    uint64_t number;
} Message;

static void message_clear(Message *message)
{
    g_free(message->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)

static bool decode(Message *message, Cursor *fields, GError **error)
{
    switch (message->tag) {
    case TAG_BENCHMARK_NAME:
        message->pid = (pid_t)cursor_u32(fields);
        message->name = wire_text(fields);
        break;
    case TAG_INTEGRATION:
        message->name = wire_text(fields);
        cursor_bytes(fields, cursor_u64(fields));
        break;
    case TAG_MARKER:
        message->pid = (pid_t)cursor_u32(fields);
        message->marker_type = cursor_u32(fields);
        message->number = cursor_u64(fields);
        break;
    case TAG_VERSION:
        message->number = cursor_u64(fields);
        break;
    case TAG_START:
    case TAG_STOP:
    case TAG_PING:
    case TAG_ASK_MODE:
        break;
    default:
        return fail(error, TARE_ERROR_FAILED, "sent a malformed frame: no request has the tag %u",
                    message->tag);
    }
    if (fields->overrun || fields->left > 0)
        return fail(error, TARE_ERROR_FAILED, "sent a malformed frame: too %s for its tag, %u",
                    fields->overrun ? "short" : "long", message->tag);
    if (message->marker_type > MARKER_TYPE_BENCHMARK_END)
        return fail(error, TARE_ERROR_FAILED, "sent a malformed frame: no marker has the type %u",
                    message->marker_type);
    return true;
}

// A repeated Start and a stray Stop change nothing, and a window without a name was a warm-up.
static void open_window(Conversation *conversation, uint64_t now_ns)
{
    if (conversation->state == WINDOW_OPEN)
        return;
    const Listener *listener = &conversation->listener;
    conversation->state = WINDOW_OPEN;
    conversation->recent_markers = 0;
    conversation->current = (NamedWindow){
        .was_measured = true,
        .span.start_ns = now_ns,
        .token = listener->opened ? listener->opened(listener->data) : 0,
    };
}

static void close_window(Conversation *conversation, uint64_t now_ns)
{
    if (conversation->state != WINDOW_OPEN)
        return;
    conversation->state = WINDOW_AWAITING_NAME;
    conversation->current.span.end_ns = now_ns;
    if (conversation->listener.closed)
        conversation->listener.closed(conversation->listener.data);
}

static bool name_window(Conversation *conversation, const char *name, uint64_t now_ns,
                        GError **error)
{
    conversation->name_bytes += strlen(name);
    if (conversation->windows->len == WIRE_MOST_BENCHMARKS ||
        conversation->name_bytes > MOST_NAME_BYTES)
        return fail(error, TARE_ERROR_FAILED,
                    "reported more than 100,000 benchmarks or 32 MB of names; divide the suite");
    close_window(conversation, now_ns);
    NamedWindow *window = g_memdup2(&conversation->current, sizeof *window);
    window->name = g_strdup(name);
    window->rounds = g_array_new(false, false, sizeof(TimeWindow));
    g_ptr_array_add(conversation->windows, window);
    conversation->state = WINDOW_NONE;
    conversation->current = (NamedWindow){0};
    return true;
}

static void add_marker(Conversation *conversation, const Message *message)
{
    GArray *markers = conversation->markers;
    bool is_early = conversation->recent_markers++ < FEW_MARKERS;
    if (markers->len < (is_early ? MOST_MARKERS : MANY_MARKERS))
        g_array_append_vals(markers, &(Marker){message->number, message->marker_type, markers->len},
                            1);
}

static bool check_version(uint64_t version, GError **error)
{
    return (version >= 1 && version <= PROTOCOL_VERSION) ||
           fail(error, TARE_ERROR_FAILED,
                "speaks version %" PRIu64 " of CodSpeed's protocol, and tare knows 1 to %d; "
                "update tare, or use an older integration",
                version, PROTOCOL_VERSION);
}

static bool act_on(Conversation *conversation, const Message *message, uint64_t now_ns,
                   GError **error)
{
    const Listener *listener = &conversation->listener;
    if (message->pid > 0 && listener->met_process &&
        g_hash_table_add(conversation->processes, GINT_TO_POINTER(message->pid)) &&
        !listener->met_process(listener->data, message->pid, error))
        return false;

    switch (message->tag) {
    case TAG_START:
        open_window(conversation, now_ns);
        return true;
    case TAG_STOP:
        close_window(conversation, now_ns);
        return true;
    case TAG_INTEGRATION:
        conversation->integration = conversation->integration ?: g_strdup(message->name);
        return true;
    case TAG_BENCHMARK_NAME:
        return name_window(conversation, message->name, now_ns, error);
    case TAG_MARKER:
        add_marker(conversation, message);
        return true;
    case TAG_VERSION:
        return check_version(message->number, error);
    default:
        return true;
    }
}

static void append_reply(const Conversation *conversation, uint32_t request, GByteArray *replies)
{
    bool is_mode = request == TAG_ASK_MODE;
    uint32_t length = is_mode ? 8 : 4;
    uint32_t words[] = {GUINT32_TO_LE(length), GUINT32_TO_LE(is_mode ? TAG_MODE : TAG_ACKNOWLEDGE),
                        GUINT32_TO_LE(conversation->mode)};
    g_byte_array_append(replies, (const uint8_t *)words, sizeof length + length);
}

bool conversation_feed(Conversation *conversation, const void *bytes, size_t size, uint64_t now_ns,
                       GByteArray *replies, GError **error)
{
    GByteArray *unread = g_byte_array_append(conversation->unread, bytes, size);
    Cursor stream = cursor_over(unread->data, unread->len);
    conversation->has_begun |= size > 0;
    while (true) {
        g_auto(Message) message = {0};
        Cursor fields;
        WireStatus status = wire_next_frame(&stream, &message.tag, &fields);
        if (status == WIRE_INCOMPLETE)
            break;
        if (status == WIRE_BAD_LENGTH)
            return fail(error, TARE_ERROR_FAILED, "sent a malformed frame: it claims %u bytes",
                        cursor_u32(&stream));
        if (!decode(&message, &fields, error) || !act_on(conversation, &message, now_ns, error))
            return false;
        append_reply(conversation, message.tag, replies);
    }
    if (stream.left < unread->len)
        g_byte_array_remove_range(unread, 0, unread->len - stream.left);
    return true;
}

static int by_time(const void *left, const void *right)
{
    const Marker *a = left;
    const Marker *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

// Each type that ends a stretch is one more than the type that starts it.
static void pair_markers(const Marker *markers, size_t count, uint32_t start_type, GArray *rounds)
{
    const Marker *start = NULL;
    for (size_t i = 0; i < count; i++) {
        if (markers[i].type == start_type) {
            start = &markers[i];
        } else if (markers[i].type == start_type + 1 && start) {
            g_array_append_vals(rounds, &(TimeWindow){start->time_ns, markers[i].time_ns}, 1);
            start = NULL;
        }
    }
}

// By their times, since clients send a window's markers before, inside or after it.
static void assign_markers(Conversation *conversation)
{
    GArray *markers = conversation->markers;
    g_array_sort(markers, by_time);
    size_t next = 0;
    for (size_t i = 0; i < conversation->windows->len; i++) {
        NamedWindow *window = conversation->windows->pdata[i];
        if (!window->was_measured || window->rounds->len > 0)
            continue;
        size_t first = next;
        for (; next < markers->len; next++) {
            uint64_t time_ns = g_array_index(markers, Marker, next).time_ns;
            if (time_ns > window->span.end_ns)
                break;
            first += time_ns < window->span.start_ns;
        }
        const Marker *inside = first < next ? &g_array_index(markers, Marker, first) : NULL;
        pair_markers(inside, next - first, MARKER_TYPE_BENCHMARK_START, window->rounds);
        if (window->rounds->len == 0)
            pair_markers(inside, next - first, MARKER_TYPE_SAMPLE_START, window->rounds);
        window->has_markers = window->rounds->len > 0;
        if (!window->has_markers)
            g_array_append_val(window->rounds, window->span);
    }
}

bool conversation_finish(Conversation *conversation, GError **error)
{
    assign_markers(conversation);
    if (conversation_is_inside_frame(conversation))
        return fail(error, TARE_ERROR_FAILED, "sent a malformed frame: it stops after %u bytes",
                    conversation->unread->len);
    if (conversation->state == WINDOW_OPEN)
        return fail(error, TARE_ERROR_FAILED, "ended in the middle of a benchmark");
    if (conversation->state == WINDOW_AWAITING_NAME)
        return fail(error, TARE_ERROR_FAILED,
                    "ended without naming its last benchmark; call "
                    "instrument_hooks_set_executed_benchmark() after each one stops");
    return true;
}

bool conversation_has_begun(const Conversation *conversation)
{
    return conversation->has_begun;
}

bool conversation_is_inside_frame(const Conversation *conversation)
{
    return conversation->unread->len > 0;
}

bool conversation_is_inside_window(const Conversation *conversation)
{
    return conversation->state == WINDOW_OPEN;
}

const char *conversation_integration(const Conversation *conversation)
{
    return conversation->integration;
}

const GPtrArray *conversation_windows(const Conversation *conversation)
{
    return conversation->windows;
}
