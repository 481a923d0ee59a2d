// What tare reads from a suite, and the FIFOs that it comes through.
#include "base/error.h"
#include "base/files.h"
#include "harness/hooks/client_results.h"
#include "harness/hooks/conversation.h"
#include "harness/hooks/fifos.h"
#include "harness/hooks/harness_report.h"
#include "model/percentile.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define START "04000000 01000000"
#define STOP "04000000 02000000"
#define ACKNOWLEDGE "04000000 03000000"
#define NAME_FIB "18000000 00000000 34120000 0800000000000000 612e633a3a666962"
#define HANDSHAKE                                                                                  \
    "0c000000 08000000 0200000000000000 04000000 09000000"                                         \
    "1d000000 05000000 0400000000000000 64656d6f 0500000000000000 312e302e30"
#define MARKER(type, time) "14000000 07000000 34120000 " type "000000 " time "00000000000000"

static GByteArray *from_hex(const char *hex)
{
    GByteArray *bytes = g_byte_array_new();
    for (const char *at = hex + strspn(hex, " "); *at; at += 2 + strspn(at + 2, " ")) {
        uint8_t byte = g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]);
        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

static bool say(Conversation *conversation, const char *hex, uint64_t now_ns, GError **error)
{
    g_autoptr(GByteArray) bytes = from_hex(hex);
    g_autoptr(GByteArray) replies = g_byte_array_new();
    return conversation_feed(conversation, bytes->data, bytes->len, now_ns, replies, error);
}

static void test_replies_do_not_depend_on_how_bytes_arrive(void)
{
    g_autoptr(GByteArray) sent = from_hex(HANDSHAKE START STOP NAME_FIB);
    g_autoptr(GByteArray) expected = from_hex(
        ACKNOWLEDGE "08000000 0a000000 02000000" ACKNOWLEDGE ACKNOWLEDGE ACKNOWLEDGE ACKNOWLEDGE);
    for (size_t piece = 1; piece <= sent->len; piece++) {
        g_autoptr(Conversation) conversation = conversation_new(RUNNER_MEMORY, (Listener){0});
        g_autoptr(GByteArray) replies = g_byte_array_new();
        for (size_t at = 0; at < sent->len; at += piece)
            g_assert_true(conversation_feed(conversation, sent->data + at,
                                            MIN(piece, sent->len - at), at, replies, NULL));
        g_assert_true(conversation_finish(conversation, NULL));
        g_assert_cmpmem(replies->data, replies->len, expected->data, expected->len);
        g_assert_cmpstr(conversation_integration(conversation), ==, "demo");
        g_assert_cmpuint(conversation_windows(conversation)->len, ==, 1);
    }
}

static void test_markers_go_to_windows_by_their_times(void)
{
    g_autoptr(Conversation) conversation = conversation_new(RUNNER_WALL_TIME, (Listener){0});
    const char *const steps[] = {START,
                                 STOP,
                                 START,
                                 STOP NAME_FIB,
                                 START,
                                 START,
                                 STOP STOP NAME_FIB,
                                 MARKER("02", "01") MARKER("03", "02") MARKER("03", "27")
                                     MARKER("02", "21")};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        g_assert_true(say(conversation, steps[i], 0x10 * i, NULL));
    g_assert_true(conversation_finish(conversation, NULL));

    const TimeWindow expected[] = {{0x21, 0x27}, {0x40, 0x60}};
    const GPtrArray *windows = conversation_windows(conversation);
    g_assert_cmpuint(windows->len, ==, 2);
    for (size_t i = 0; i < 2; i++) {
        const GArray *rounds = ((const NamedWindow *)windows->pdata[i])->rounds;
        g_assert_cmpmem(rounds->data, rounds->len * sizeof(TimeWindow), &expected[i],
                        sizeof(TimeWindow));
    }
}

static void test_malformed_frames_are_refused(void)
{
    const char *const frames[] = {
        "00000000",
        "ffffff7f",
        ACKNOWLEDGE,
        "05000000 01000000 00",
        "10000000 00000000 34120000 ffffffffffffffff",
        MARKER("04", "01"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        g_autoptr(Conversation) conversation = conversation_new(RUNNER_WALL_TIME, (Listener){0});
        g_autoptr(GError) error = NULL;
        g_assert_false(say(conversation, frames[i], 0, &error));
        g_assert_error(error, TARE_ERROR, TARE_ERROR_FAILED);
        g_assert_nonnull(strstr(error->message, "malformed frame"));
    }
}

static void test_a_report_is_read_whole_or_refused(void)
{
    g_autoptr(GByteArray) bytes =
        from_hex("26000000 04020000 0100000000000000 71 0100000000000000 42 000000000000f03f "
                 "0000000000001040"
                 "1c000000 05020000 000000000000f03f 000000000020f03f 6300000000000000"
                 "06000000 ffff0000 abcd"
                 "1c000000 05020000 0000000000001040 0000000000001040 0100000000000000");
    g_autoptr(HarnessReport) report = harness_report_new();
    g_assert_true(harness_report_parse(report, bytes->data, bytes->len, NULL));
    const Observed *value = report->values->pdata[0];
    g_assert_cmpstr(value->id, ==, "q");
    g_assert_cmpint(value->count, ==, 100);
    g_assert_cmpfloat(observed_percentile(value, 0.99), ==, 1);
    g_assert_cmpfloat(observed_percentile(value, 0.999), ==, 4);

    size_t accepted = 0;
    for (size_t size = 1; size < bytes->len; size++) {
        g_autoptr(HarnessReport) cut = harness_report_new();
        accepted += harness_report_parse(cut, bytes->data, size, NULL);
    }
    g_assert_cmpuint(accepted, ==, 3); // the ends of whole frames
}

static void test_only_wall_time_results_are_taken(void)
{
    const char *const files[] = {
        "{\"instrument\": {\"type\": \"analysis\"}, \"benchmarks\": [{\"uri\": \"a\"}]}",
        "{\"instrument\": {\"type\": \"walltime\"}, \"benchmarks\": [{\"uri\": \"b\", \"stats\":"
        " {\"median_ns\": 0, \"mean_ns\": 20, \"total_time\": 2}}]}",
        "{\"benchmarks\": [{\"uri\": \"c\", \"stats\": {}}]}",
    };
    g_autoptr(GArray) timings = client_timings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_assert_cmpint(client_results_parse(files[i], strlen(files[i]), timings, NULL), ==, i < 2);
    g_assert_cmpuint(timings->len, ==, 1);
    g_assert_cmpfloat(g_array_index(timings, ClientTiming, 0).wall_ns, ==, 20);
    g_assert_cmpfloat(g_array_index(timings, ClientTiming, 0).iterations, ==, 1e8);
}

static void test_stale_fifos_are_replaced_and_none_is_left(void)
{
    g_autoptr(ScratchDirectory) directory = scratch_directory_new(NULL);
    g_autofree char *path = g_build_filename(directory, PROTOCOL_REQUEST_FIFO, NULL);
    g_assert_no_errno(mkfifo(path, 0600));
    int orphan_fd = open(path, O_RDWR | O_CLOEXEC);
    g_assert_cmpint(write(orphan_fd, "old", 3), ==, 3);

    Fifos *fifos = fifos_open(directory, NULL, NULL, NULL);
    char byte;
    g_assert_cmpint(read(fifos_request_fd(fifos), &byte, 1), ==, -1);
    g_assert_false(fifos_have_stranger(fifos, getpid()));
    g_assert_false(fifos_have_stranger(fifos, getppid()));
    fifos_free(fifos);
    close(orphan_fd);
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void assert_refused(const char *directory, const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(fifos_open(directory, NULL, NULL, &error));
    g_assert_error(error, TARE_ERROR, TARE_ERROR_SYSTEM);
    g_assert_nonnull(strstr(error->message, cause));
    g_assert_no_errno(unlink(path));
}

static void test_what_is_not_ours_is_left_alone(void)
{
    g_autoptr(ScratchDirectory) directory = scratch_directory_new(NULL);
    g_autofree char *path = g_build_filename(directory, PROTOCOL_REPLY_FIFO, NULL);
    g_assert_no_errno(symlink("elsewhere", path));
    assert_refused(directory, path, "is not a FIFO");

    g_assert_no_errno(mkfifo(path, 0666));
    if (chown(path, geteuid() + 1, -1) == 0)
        assert_refused(directory, path, "belongs to another user");
    else
        g_test_skip("only root can make a FIFO of another user's");
}

static void release(const void *first)
{
    g_clear_pointer((Fifos **)first, fifos_free);
}

static void test_a_second_runner_waits_for_the_first(void)
{
    g_autoptr(ScratchDirectory) directory = scratch_directory_new(NULL);
    Fifos *first = fifos_open(directory, NULL, NULL, NULL);
    g_assert_nonnull(first);
    g_autoptr(Fifos) second = fifos_open(directory, release, &first, NULL);
    g_assert_null(first);
    g_assert_nonnull(second);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/conversation/pieces", test_replies_do_not_depend_on_how_bytes_arrive);
    g_test_add_func("/conversation/markers", test_markers_go_to_windows_by_their_times);
    g_test_add_func("/conversation/malformed", test_malformed_frames_are_refused);
    g_test_add_func("/report/whole-or-refused", test_a_report_is_read_whole_or_refused);
    g_test_add_func("/results/wall-time-only", test_only_wall_time_results_are_taken);
    g_test_add_func("/fifos/stale", test_stale_fifos_are_replaced_and_none_is_left);
    g_test_add_func("/fifos/not-ours", test_what_is_not_ours_is_left_alone);
    g_test_add_func("/fifos/waiting", test_a_second_runner_waits_for_the_first);
    return g_test_run();
}
