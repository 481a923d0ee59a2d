#include "capture.h"

#include "objects.h"
#include "walk.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, MAX_RANGES = 4, LARGEST_STACK = 8 << 20, KERNEL_SIGNAL_SET_SIZE = 8 };

extern void *__curbrk, *__libc_stack_end;

typedef struct {
    uintptr_t start, end;
} Range;

static Range image[MAX_RANGES]; // the program's readable pages; most programs have one range
static uintptr_t heap_start;
static pthread_t first_thread;
static _Atomic bool has_guard_pages; // so no memory is known to be readable
static int (*next_mprotect)(void *, size_t, int);

// Weak, since the traced header may declare it too.
__attribute__((visibility("default"), weak)) int mprotect(void *addr, size_t len, int prot)
{
    if (!(prot & PROT_READ))
        has_guard_pages = true;
    return next_mprotect ? next_mprotect(addr, len, prot)
                         : (int)syscall(SYS_mprotect, addr, len, prot);
}

void capture_prepare(void)
{
    next_mprotect = dlsym(RTLD_NEXT, "mprotect");
    first_thread = pthread_self();
    heap_start = (uintptr_t)sbrk(0);
    Object program = {0};
    object_find(getauxval(AT_PHDR), &program);
    size_t count = 0;
    for (unsigned i = 0; i < program.segment_count; i++) {
        const Elf64_Phdr *segment = &program.segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
            continue;
        uintptr_t start = program.bias + segment->p_vaddr, end = start + segment->p_memsz;
        Range pages = {start / PAGE * PAGE, (end + PAGE - 1) / PAGE * PAGE};
        if (count && pages.start <= image[count - 1].end)
            image[count - 1].end = pages.end;
        else if (count < MAX_RANGES)
            image[count++] = pages;
    }
}

static bool is_in_image(uintptr_t address)
{
    for (size_t i = 0; i < MAX_RANGES && image[i].start <= address; i++)
        if (address < image[i].end)
            return true;
    return false;
}

// The kernel reads the signal set before it looks at the invalid operation, and changes nothing.
bool capture_probe(uintptr_t address)
{
    int saved = errno;
    syscall(SYS_rt_sigprocmask, -1, address & -(uintptr_t)PAGE, NULL, KERNEL_SIGNAL_SET_SIZE);
    bool is_readable = errno != EFAULT;
    errno = saved;
    return is_readable;
}

static bool is_on_stack(uintptr_t address, uintptr_t frame, uintptr_t top)
{
    return frame <= address && address < top && top - frame < LARGEST_STACK;
}

// Other threads' stacks end at their descriptors.
static inline bool is_in_usual_memory(uintptr_t address, uintptr_t frame)
{
    return is_in_image(address) || is_on_stack(address, frame, (uintptr_t)__libc_stack_end) ||
           (heap_start <= address && address < (uintptr_t)__curbrk) ||
           (pthread_self() != first_thread &&
            is_on_stack(address, frame, (uintptr_t)pthread_self()));
}

// A pointer into the stack, the program's image or the main heap is taken at its word, which
// spares a system call.
static inline bool is_readable(uintptr_t address, uintptr_t frame)
{
    return (!has_guard_pages && is_in_usual_memory(address, frame)) ||
           (address >= PAGE && capture_probe(address));
}

// Copies up to `size` bytes, stopping before unreadable memory or, in a string, before a NUL.
static inline __attribute__((always_inline)) CaptureHeader
copy(void *out, uintptr_t from, size_t size, bool is_string, uintptr_t frame)
{
    if (size && !is_readable(from, frame))
        return (CaptureHeader){0, CAPTURED_NOTHING};
    for (size_t done = 0; done < size;) {
        const char *source = (const char *)from + done;
        if (done && !capture_probe((uintptr_t)source))
            return (CaptureHeader){done, CAPTURED_CUT};
        size_t step = PAGE - (uintptr_t)source % PAGE;
        if (step > size - done)
            step = size - done;
        size_t length = capture_copy((char *)out + done, (uintptr_t)source, step, is_string);
        done += length;
        if (length < step)
            return (CaptureHeader){done, CAPTURED_WHOLE};
    }
    return (CaptureHeader){size, CAPTURED_WHOLE};
}

static bool read_integer(uintptr_t from, size_t size, uintptr_t frame, TareValue *value)
{
    *value = 0;
    return copy(value, from, size, false, frame).outcome == CAPTURED_WHOLE;
}

// In elements, or negative if there is none.
static int64_t length_of(const Capture *capture, const TareCall *call)
{
    if (capture->length_kind == LENGTH_NONE)
        return -1;
    if (capture->length_kind == LENGTH_FIXED)
        return capture->length;
    TareValue length = call->tare_values[capture->length];
    if (capture->length_kind == LENGTH_POINTED &&
        !read_integer(length, capture->length_size, (uintptr_t)call->tare_frame, &length))
        return -1;
    if (capture->length_size < sizeof(int32_t))
        return length;
    return capture->length_size == sizeof(int32_t) ? (int32_t)length : (int64_t)length;
}

static CaptureHeader take(uint8_t *out, const Capture *capture, const TareCall *call, size_t limit)
{
    const CaptureHeader nothing = {0, CAPTURED_NOTHING};
    uintptr_t frame = (uintptr_t)call->tare_frame;
    TareValue from = call->tare_values[capture->pointer];
    if (capture->kind == CAPTURE_POINTED_STRING && !read_integer(from, sizeof from, frame, &from))
        return nothing;
    bool is_string = capture->kind == CAPTURE_STRING || capture->kind == CAPTURE_POINTED_STRING;
    int64_t length = length_of(capture, call);
    if (!from || (length < 0 && !is_string))
        return nothing;

    // One element more than is kept shows whether there were more.
    size_t most = capture->kind == CAPTURE_ELEMENTS ? CALLS_MAX_ELEMENTS : limit;
    size_t count = (uint64_t)length > most ? most + 1 : (size_t)length;
    CaptureHeader header = copy(out, from, count * capture->element_size, is_string, frame);
    if (header.size > most * capture->element_size)
        return (CaptureHeader){most * capture->element_size, CAPTURED_CUT};
    return header;
}

uint8_t *capture_write(uint8_t *out, const Capture *capture, const TareCall *call,
                       const Control *control, bool is_exit)
{
    uint8_t *bytes = out + sizeof(CaptureHeader);
    CaptureHeader header =
        capture->kind >= CAPTURE_WALK
            ? (CaptureHeader){walk_write(bytes, capture, call, control, is_exit), CAPTURED_WHOLE}
            : take(bytes, capture, call, control->capture_limit);
    memcpy(out, &header, sizeof header);
    return out + sizeof header + ((header.size + 7) & ~7U);
}
