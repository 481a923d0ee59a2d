#include "base/host.h"

#include <sys/mman.h>

#include "base/output.h"

static uint64_t reserved_end = LAYOUT_RESERVE;

void *host_reserve(size_t size, size_t alignment)
{
    uint64_t start = page_ceiling((reserved_end + alignment - 1) & -alignment);
    if (KERNEL(mmap, start, size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) < 0)
        refuse("its address space is limited (ulimit -v, or overcommit is off)");
    reserved_end = start + size;
    return (void *)start;
}

void host_wipe(void *memory, size_t size)
{
    uint64_t start = (uint64_t)memory, end = start + size;
    uint64_t first = page_ceiling(start), last = page_floor(end);
    if (first >= last || KERNEL(madvise, first, last - first, MADV_DONTNEED) < 0) {
        memset(memory, 0, size);
        return;
    }
    memset(memory, 0, first - start);
    memset((void *)last, 0, end - last);
}

// Different words give different results.
static uint64_t absorb(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 29;
}

uint64_t host_digest(Bytes bytes)
{
    const uint8_t *next = bytes.start, *end = next + bytes.size;
    uint64_t lanes[4] = {0}, digest = ~bytes.size;
    for (; next + sizeof lanes <= end; next += sizeof lanes) {
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(lanes); i++) {
            uint64_t word;
            __builtin_memcpy(&word, next + i * sizeof word, sizeof word);
            lanes[i] = absorb(lanes[i] + 1, word);
        }
    }
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        digest = absorb(digest, lanes[i]);
    while (next < end)
        digest = absorb(digest, *next++);
    return digest;
}

void text_set(Text *text, const char *string)
{
    text->length = 0;
    text_append(text, string);
}

void text_append(Text *text, const char *string)
{
    while (*string && text->length < sizeof text->bytes - 1)
        text->bytes[text->length++] = *string++;
    text->bytes[text->length] = '\0';
}

void text_append_number(Text *text, uint64_t number, unsigned base)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do
        *--first = "0123456789abcdef"[number % base];
    while (number /= base);
    text_append(text, first);
}

bool text_set_descriptor_path(Text *text, long descriptor)
{
    Text link;
    text_set(&link, "/proc/self/fd/");
    text_append_number(&link, descriptor, 10);
    long length = KERNEL(readlink, link.bytes, text->bytes, PATH_MAX);
    text->length = MAXIMUM(length, 0);
    text->bytes[text->length] = '\0';
    return length > 0;
}

uint64_t text_read_number(const char **text, unsigned base)
{
    for (uint64_t number = 0;; ++*text) {
        char letter = **text;
        unsigned digit = letter >= 'a' ? letter - 'a' + 10 : letter <= '9' ? letter - '0' : -1;
        if (digit >= base)
            return number;
        number = number * base + digit;
    }
}

bool text_starts_with(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return !*prefix;
}

const char *text_file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/')
        name--;
    return name;
}
