// The instrument_hooks_* API.
#include "common/clock.h"
#include "common/keep_errno.h"
#include "facts.h"
#include "frame.h"

#include <instrument-hooks/core.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { HANDSHAKE_TIMEOUT_MS = 4000, UNKNOWN_MARKER = 2, REQUEST_PRINTF = 0x1403 };

typedef enum { WATCHED_BY_NOBODY, WATCHED_BY_COUNTER, WATCHED_BY_RUNNER } Watcher;

struct InstrumentHooks {
    Watcher watcher;
    Channel channel;
    bool serves_tare; // and not CodSpeed's own runner
    _Atomic uint64_t start_ns;
    Fact *facts;
};

// One for all handles, since they share the FIFOs.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool caller_sends_requests;

static bool is_watched_by(const InstrumentHooks *hooks, Watcher watcher)
{
    return hooks && hooks->watcher == watcher;
}

// Succeeds at once if there is no runner.
static uint8_t ask(InstrumentHooks *hooks, Frame *request, int timeout_ms)
{
    if (!is_watched_by(hooks, WATCHED_BY_RUNNER))
        return 0;
    KEEP_ERRNO;
    pthread_mutex_lock(&lock);
    bool acknowledged = tare_channel_ask(&hooks->channel, request, timeout_ms);
    pthread_mutex_unlock(&lock);
    return !acknowledged;
}

static uint8_t tell(InstrumentHooks *hooks, Tag tag)
{
    Frame request;
    tare_frame_begin(&request, tag);
    return ask(hooks, &request, -1);
}

static void connect_to_runner(InstrumentHooks *hooks)
{
    // Without the variable, any runner on this machine is measuring something else.
    if (!getenv(VARIABLE_RUNNER) || !tare_channel_open(&hooks->channel, PROTOCOL_SHARED_DIRECTORY))
        return;
    hooks->watcher = WATCHED_BY_RUNNER;
    Frame request;
    tare_frame_begin(&request, TAG_VERSION);
    tare_frame_add_u64(&request, PROTOCOL_VERSION);
    if (ask(hooks, &request, HANDSHAKE_TIMEOUT_MS) == 0 && tell(hooks, TAG_ASK_MODE) == 0)
        return;
    tare_channel_close(&hooks->channel);
    hooks->watcher = WATCHED_BY_NOBODY;
}

InstrumentHooks *instrument_hooks_init(void)
{
    KEEP_ERRNO;
    InstrumentHooks *hooks = calloc(1, sizeof *hooks);
    if (!hooks)
        return NULL;
    if (TARE_REQUEST(TARE_REQUEST_RUNNING_ON_VALGRIND))
        hooks->watcher = WATCHED_BY_COUNTER;
    else
        connect_to_runner(hooks);
    hooks->serves_tare = getenv(VARIABLE_DIRECTORY) != NULL;
    // So that tare knows to expect a name after every window, even of a harness that has none.
    if (hooks->watcher == WATCHED_BY_COUNTER && hooks->serves_tare)
        instrument_hooks_set_integration(hooks, "instrument-hooks", "2");
    return hooks;
}

void instrument_hooks_deinit(InstrumentHooks *hooks)
{
    KEEP_ERRNO;
    if (!hooks)
        return;
    if (hooks->watcher == WATCHED_BY_RUNNER)
        tare_channel_close(&hooks->channel);
    tare_facts_free(hooks->facts);
    free(hooks);
}

bool instrument_hooks_is_instrumented(InstrumentHooks *hooks)
{
    return hooks && hooks->watcher != WATCHED_BY_NOBODY;
}

uint8_t instrument_hooks_set_integration(InstrumentHooks *hooks, const char *name,
                                         const char *version)
{
    if (!name || !version)
        return hooks != NULL;
    if (is_watched_by(hooks, WATCHED_BY_COUNTER)) {
        char label[512];
        snprintf(label, sizeof label, "Metadata: %s %s", name, version);
        tare_request_with_text(TARE_REQUEST_DUMP_STATS_AT, label);
    }
    Frame request;
    tare_frame_begin(&request, TAG_INTEGRATION);
    tare_frame_add_text(&request, name);
    tare_frame_add_text(&request, version);
    return ask(hooks, &request, -1);
}

// The halves that talk to a runner are out of line, so that a counted window holds no prologue.
__attribute__((noinline)) static uint8_t start_with_runner(InstrumentHooks *hooks)
{
    uint8_t result = tell(hooks, TAG_START);
    hooks->start_ns = instrument_hooks_current_timestamp();
    return result;
}

__attribute__((noinline)) static uint8_t stop_with_runner(InstrumentHooks *hooks)
{
    uint64_t end_ns = instrument_hooks_current_timestamp();
    uint8_t result = tell(hooks, TAG_STOP);
    // These give the window's length without the way through the FIFOs.
    if (hooks->serves_tare) {
        instrument_hooks_add_marker(hooks, getpid(), MARKER_TYPE_SAMPLE_START, hooks->start_ns);
        instrument_hooks_add_marker(hooks, getpid(), MARKER_TYPE_SAMPLE_END, end_ns);
    }
    return result;
}

uint8_t instrument_hooks_start_benchmark(InstrumentHooks *hooks)
{
    if (is_watched_by(hooks, WATCHED_BY_RUNNER))
        return start_with_runner(hooks);
    if (is_watched_by(hooks, WATCHED_BY_COUNTER) && !caller_sends_requests) {
        TARE_REQUEST(TARE_REQUEST_ZERO_STATS);
        TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION);
    }
    return 0;
}

uint8_t instrument_hooks_stop_benchmark(InstrumentHooks *hooks)
{
    if (is_watched_by(hooks, WATCHED_BY_COUNTER) && !caller_sends_requests)
        TARE_REQUEST(TARE_REQUEST_STOP_INSTRUMENTATION);
    return is_watched_by(hooks, WATCHED_BY_RUNNER) ? stop_with_runner(hooks) : 0;
}

uint8_t instrument_hooks_set_executed_benchmark(InstrumentHooks *hooks, int32_t pid,
                                                const char *uri)
{
    if (!uri)
        return hooks != NULL;
    if (is_watched_by(hooks, WATCHED_BY_COUNTER))
        tare_request_with_text(TARE_REQUEST_DUMP_STATS_AT, uri);
    Frame request;
    tare_frame_begin(&request, TAG_BENCHMARK_NAME);
    tare_frame_add_u32(&request, pid);
    tare_frame_add_text(&request, uri);
    return ask(hooks, &request, -1);
}

uint8_t instrument_hooks_executed_benchmark(InstrumentHooks *hooks, int32_t pid, const char *uri)
{
    return instrument_hooks_set_executed_benchmark(hooks, pid, uri);
}

uint8_t instrument_hooks_add_marker(InstrumentHooks *hooks, int32_t pid, uint8_t marker_type,
                                    uint64_t timestamp)
{
    if (hooks && marker_type > MARKER_TYPE_BENCHMARK_END)
        return UNKNOWN_MARKER;
    Frame request;
    tare_frame_begin(&request, TAG_MARKER);
    tare_frame_add_u32(&request, pid);
    tare_frame_add_u32(&request, marker_type);
    tare_frame_add_u64(&request, timestamp);
    return ask(hooks, &request, -1);
}

uint64_t instrument_hooks_current_timestamp(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

void instrument_hooks_set_feature(uint64_t feature, bool enabled)
{
    if (feature == FEATURE_DISABLE_CALLGRIND_MARKERS)
        caller_sends_requests = enabled;
}

static uint8_t set_fact(InstrumentHooks *hooks, const char *section, const char *key,
                        const char *const *values, size_t count, bool is_list)
{
    KEEP_ERRNO;
    if (!hooks || !section || !key || !values)
        return 1;
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            return 1;
    }
    pthread_mutex_lock(&lock);
    bool stored = tare_facts_set(&hooks->facts, section, key, values, count, is_list);
    pthread_mutex_unlock(&lock);
    return !stored;
}

uint8_t instrument_hooks_set_environment(InstrumentHooks *hooks, const char *section,
                                         const char *key, const char *value)
{
    return set_fact(hooks, section, key, &value, 1, false);
}

uint8_t instrument_hooks_set_environment_list(InstrumentHooks *hooks, const char *section,
                                              const char *key, const char *const *values,
                                              uint32_t count)
{
    return set_fact(hooks, section, key, values, count, true);
}

static FILE *open_in_profile_folder(const char *name, const char *mode)
{
    const char *folder = getenv(VARIABLE_PROFILE_FOLDER);
    char path[PATH_MAX];
    if (!folder || snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return NULL;
    return fopen(path, mode);
}

uint8_t instrument_hooks_write_environment(InstrumentHooks *hooks, int32_t pid)
{
    KEEP_ERRNO;
    if (!hooks || !getenv(VARIABLE_PROFILE_FOLDER))
        return 0;
    char name[64];
    snprintf(name, sizeof name, "environment-%d.json", pid);
    FILE *file = open_in_profile_folder(name, "we");
    if (!file)
        return 1;
    pthread_mutex_lock(&lock);
    tare_facts_write(hooks->facts, file);
    pthread_mutex_unlock(&lock);
    return fclose(file) != 0;
}

static void print_to_valgrind_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tare_send_request((uintptr_t[6]){REQUEST_PRINTF, (uintptr_t)format, (uintptr_t)&arguments});
    va_end(arguments);
}

uint8_t instrument_hooks_callgrind_add_obj_skip(const char *path)
{
    KEEP_ERRNO;
    if (!path)
        return 1;
    char real_path[PATH_MAX];
    if (!realpath(path, real_path))
        return 0;
    tare_request_with_text(TARE_REQUEST_ADD_OBJ_SKIP, real_path);

    // Stock Valgrind discards that request, and a sampler never sees it.
    print_to_valgrind_log("tare-skip-object %s\n", real_path);
    FILE *file = open_in_profile_folder(PROTOCOL_SKIPPED_OBJECTS, "ae");
    if (file) {
        fprintf(file, "%s\n", real_path);
        fclose(file);
    }
    return 0;
}

void callgrind_start_instrumentation(void)
{
    TARE_REQUEST(TARE_REQUEST_START_INSTRUMENTATION);
}

void callgrind_stop_instrumentation(void)
{
    TARE_REQUEST(TARE_REQUEST_STOP_INSTRUMENTATION);
}

void callgrind_toggle_collect(void)
{
    TARE_REQUEST(TARE_REQUEST_TOGGLE_COLLECT);
}
