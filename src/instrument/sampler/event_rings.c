#include "instrument/sampler/event_rings.h"

#include "base/error.h"
#include "symbol/unwinder.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Every user may lock the usual size for each processor. The rest comes out of RLIMIT_MEMLOCK,
// commonly 8 MiB, which two samplers may have to share.
enum { USUAL_RING_SIZE = 512 << 10, SHARED_RING_BYTES = 4 << 20, MIN_RING_SIZE = 64 << 10 };
enum { STACK_COPY_SIZE = 32 << 10, SMALL_STACK_COPY_SIZE = 16 << 10 };
// Only sets the pace: cycles become time by what was counted.
enum { NOMINAL_CYCLES_PER_NS = 3 };

typedef struct {
    int fd;
    struct perf_event_mmap_page *page; // followed by the data; NULL if not mapped
} Ring;

struct EventRings {
    struct perf_event_attr attributes;
    size_t data_size;
    GArray *rings;
    GArray *polled; // of struct pollfd: the rings, then `stop_fd`
    int stop_fd;
    struct rusage children_before;
    uint8_t wrapped[UINT16_MAX]; // a record that runs past the end of its ring
};

static int open_event(const struct perf_event_attr *attributes, pid_t pid, int processor)
{
    return (int)syscall(SYS_perf_event_open, attributes, pid, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

static struct perf_event_attr clock_attributes(uint64_t interval_ns, size_t ring_size)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = interval_ns,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER,
        .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
        .sample_regs_user = unwinder_register_mask(),
        .sample_stack_user = ring_size > USUAL_RING_SIZE ? STACK_COPY_SIZE : SMALL_STACK_COPY_SIZE,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .exclude_guest = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = ring_size / 4,
    };
}

static bool is_accepted(const struct perf_event_attr *attributes)
{
    int fd = open_event(attributes, 0, -1);
    return fd >= 0 && close(fd) == 0;
}

int event_rings_probe(void)
{
    struct perf_event_attr attributes = clock_attributes(UINT32_MAX, USUAL_RING_SIZE);
    return is_accepted(&attributes) ? 0 : errno;
}

// The kernel's own time needs a privilege, and build ids need Linux 5.12.
static void add_what_is_allowed(struct perf_event_attr *attributes)
{
    attributes->exclude_kernel = 0;
    if (!is_accepted(attributes))
        attributes->exclude_kernel = 1;
    attributes->build_id = 1;
    if (!is_accepted(attributes))
        attributes->build_id = 0;
}

static Ring *ring_at(const EventRings *rings, size_t index)
{
    return &g_array_index(rings->rings, Ring, index);
}

static void close_rings(EventRings *rings)
{
    int cause = errno;
    for (size_t i = 0; i < rings->rings->len; i++) {
        if (ring_at(rings, i)->page)
            munmap(ring_at(rings, i)->page, getpagesize() + rings->data_size);
        close(ring_at(rings, i)->fd);
    }
    g_array_set_size(rings->rings, 0);
    errno = cause;
}

// An event that children inherit can be mapped only if it is bound to one processor.
static bool open_rings(EventRings *rings, pid_t pid)
{
    for (int processor = 0; processor < sysconf(_SC_NPROCESSORS_CONF); processor++) {
        Ring ring = {open_event(&rings->attributes, pid, processor)};
        if (ring.fd < 0 && errno == ENODEV) // it is offline
            continue;
        if (ring.fd >= 0) {
            void *mapped = mmap(NULL, getpagesize() + rings->data_size, PROT_READ | PROT_WRITE,
                                MAP_SHARED, ring.fd, 0);
            ring.page = mapped == MAP_FAILED ? NULL : mapped;
            g_array_append_val(rings->rings, ring);
        }
        if (!ring.page) {
            close_rings(rings);
            return false;
        }
    }
    return rings->rings->len > 0;
}

static bool open_best_event(EventRings *rings, pid_t pid, uint64_t interval_ns)
{
    struct perf_event_attr clock = clock_attributes(interval_ns, rings->data_size);
    add_what_is_allowed(&clock);
    rings->attributes = clock;
    rings->attributes.type = PERF_TYPE_HARDWARE;
    rings->attributes.config = PERF_COUNT_HW_CPU_CYCLES;
    rings->attributes.sample_period = interval_ns * NOMINAL_CYCLES_PER_NS;
    if (open_rings(rings, pid))
        return true;
    rings->attributes = clock;
    return open_rings(rings, pid);
}

static void prepare_polling(EventRings *rings)
{
    for (size_t i = 0; i <= rings->rings->len; i++) {
        struct pollfd entry = {i < rings->rings->len ? ring_at(rings, i)->fd : rings->stop_fd,
                               POLLIN};
        g_array_append_val(rings->polled, entry);
    }
}

EventRings *event_rings_open(pid_t pid, uint64_t interval_ns, GError **error)
{
    g_autoptr(EventRings) rings = g_new0(EventRings, 1);
    rings->rings = g_array_new(false, false, sizeof(Ring));
    rings->polled = g_array_new(false, false, sizeof(struct pollfd));
    rings->stop_fd = eventfd(0, EFD_CLOEXEC);
    getrusage(RUSAGE_CHILDREN, &rings->children_before);

    size_t share = USUAL_RING_SIZE + SHARED_RING_BYTES / sysconf(_SC_NPROCESSORS_CONF);
    size_t smallest = MAX(MIN_RING_SIZE, getpagesize());
    rings->data_size = (size_t)1 << (g_bit_storage(share) - 1);
    for (; rings->stop_fd >= 0 && rings->data_size >= smallest; rings->data_size /= 2) {
        if (open_best_event(rings, pid, interval_ns)) {
            prepare_polling(rings);
            return g_steal_pointer(&rings);
        }
        if (errno != EPERM && errno != ENOMEM)
            break;
    }
    fail_errno(error, "cannot start sampling");
    return NULL;
}

void event_rings_free(EventRings *rings)
{
    if (!rings)
        return;
    close_rings(rings);
    g_array_unref(rings->rings);
    g_array_unref(rings->polled);
    if (rings->stop_fd >= 0)
        close(rings->stop_fd);
    g_free(rings);
}

const struct perf_event_attr *event_rings_attributes(const EventRings *rings)
{
    return &rings->attributes;
}

bool event_rings_wait(EventRings *rings)
{
    struct pollfd *polled = (struct pollfd *)rings->polled->data;
    if (poll(polled, rings->polled->len, -1) < 0)
        return errno == EINTR;
    for (size_t i = 0; i < rings->rings->len; i++) {
        if (polled[i].revents & POLLHUP) // all its processes have ended
            polled[i].fd = -1;
    }
    return !polled[rings->rings->len].revents;
}

void event_rings_stop(EventRings *rings)
{
    for (size_t i = 0; i < rings->rings->len; i++)
        ioctl(ring_at(rings, i)->fd, PERF_EVENT_IOC_DISABLE, 0);
    eventfd_write(rings->stop_fd, 1);
}

static void drain_ring(EventRings *rings, struct perf_event_mmap_page *page, PerfConsumer *consume,
                       void *context)
{
    const uint8_t *data = (const uint8_t *)page + getpagesize();
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = page->data_tail; tail < head;) {
        size_t offset = tail % rings->data_size, before_end = rings->data_size - offset;
        struct perf_event_header header; // never split, as records are aligned to its size
        memcpy(&header, data + offset, sizeof header);
        Cursor bytes = cursor_over(data + offset, header.size);
        if (header.size > before_end) {
            memcpy(rings->wrapped, data + offset, before_end);
            memcpy(rings->wrapped + before_end, data, header.size - before_end);
            bytes.at = rings->wrapped;
        }
        PerfRecord record;
        bool is_whole = perf_record_next(&bytes, &record);
        if (is_whole)
            consume(&record, context);
        tail = is_whole ? tail + header.size : head;
        __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
    }
}

void event_rings_drain(EventRings *rings, PerfConsumer *consume, void *context)
{
    for (size_t i = 0; i < rings->rings->len; i++)
        drain_ring(rings, ring_at(rings, i)->page, consume, context);
}

typedef struct {
    uint64_t count, running_ns;
} Reading;

static Reading read_totals(const EventRings *rings)
{
    Reading total = {0}, one;
    for (size_t i = 0; i < rings->rings->len; i++) {
        if (read(ring_at(rings, i)->fd, &one, sizeof one) == sizeof one)
            total = (Reading){total.count + one.count, total.running_ns + one.running_ns};
    }
    return total;
}

static double seconds_between(struct timeval before, struct timeval after)
{
    return (double)(after.tv_sec - before.tv_sec) + (double)(after.tv_usec - before.tv_usec) / 1e6;
}

// Of the CPU time of the children that were reaped meanwhile, the part whose cycles were counted.
static double counted_share(const EventRings *rings)
{
    struct rusage after;
    getrusage(RUSAGE_CHILDREN, &after);
    double user = seconds_between(rings->children_before.ru_utime, after.ru_utime);
    double system = seconds_between(rings->children_before.ru_stime, after.ru_stime);
    return rings->attributes.exclude_kernel && user > 0 ? user / (user + system) : 1;
}

double event_rings_sample_ns(const EventRings *rings)
{
    double period = (double)rings->attributes.sample_period;
    if (rings->attributes.type == PERF_TYPE_SOFTWARE)
        return period;
    Reading total = read_totals(rings);
    double counted_ns = (double)total.running_ns * counted_share(rings);
    return total.count ? period * counted_ns / (double)total.count : 0;
}

uint64_t event_rings_cpu_ns(const EventRings *rings)
{
    return read_totals(rings).running_ns;
}
