#include "unwind.h"

#include "frame_rule.h"
#include "recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SITE_SETS = 1 << 13, SITE_WAYS = 4, MODULE_SLOTS = 1024, PAGE_SLOTS = 4096 };

// All that is known about a return address.
typedef struct {
    uint64_t place; // 0 in the recorder itself
    union {
        FrameRule rule;
        uint64_t rule_bits;
    };
} Site;

// `check` is the key mixed with the rest, so that an entry torn by two threads matches no key.
typedef struct {
    _Atomic uint64_t check, place, rule_bits;
} CachedSite;

static CachedSite sites[SITE_SETS][SITE_WAYS];
// A link_map's address, below the module's index plus one.
static _Atomic uint64_t known_modules[MODULE_SLOTS];
// Part of each site's key, since another library may come to have the same addresses.
static _Atomic uint64_t libraries_closed;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int dlclose(void *library)
{
    int (*next)(void *) = dlsym(RTLD_NEXT, "dlclose");
    int result = next(library);
    if (recorder.table && recorder.table->records_stacks) {
        for (size_t i = 0; i < MODULE_SLOTS; i++)
            atomic_store_explicit(&known_modules[i], 0, memory_order_relaxed);
        libraries_closed++;
    }
    return result;
}

static uint64_t mix(uint64_t value)
{
    return (value * 0x9e3779b97f4a7c15ULL) >> 40;
}

// Returns its index plus one, which is past the last if the table has no room.
static uint64_t intern_module(const char *path, pid_t pid)
{
    AllocTable *table = recorder.table;
    size_t length = strnlen(path, sizeof table->modules->path - 1);
    for (uint32_t i = 0; i < table->module_count && i < ALLOC_MAX_MODULES; i++) {
        const AllocModule *module = &table->modules[i];
        if (module->ready && module->pid == pid &&
            strncmp(module->path, path, sizeof module->path - 1) == 0)
            return i + 1;
    }
    uint32_t index = table->module_count++;
    if (index >= ALLOC_MAX_MODULES)
        return ALLOC_MAX_MODULES + 1;
    memcpy(table->modules[index].path, path, length);
    table->modules[index].pid = pid;
    table->modules[index].ready = true;
    return index + 1;
}

static uint64_t find_module(const struct link_map *object)
{
    _Atomic uint64_t *slot = &known_modules[mix((uintptr_t)object) % MODULE_SLOTS];
    uint64_t module = *slot ^ (uintptr_t)object;
    if (module != 0 && module << (64 - ALLOC_ADDRESS_BITS) == 0)
        return module;
    char path[PATH_MAX];
    const char *name = *object->l_name ? object->l_name : "/proc/self/exe";
    module = intern_module(realpath(name, path) ?: name, 0) << ALLOC_ADDRESS_BITS;
    *slot = module | (uintptr_t)object;
    return module;
}

static FrameRule find_rule(void *header, uintptr_t address)
{
    // Where a program's segments lie apart, each counts as a mapping of its own.
    struct dl_find_object around;
    if (!header || _dl_find_object(header, &around) != 0)
        return (FrameRule){.kind = FRAME_UNDESCRIBED};
    return frame_rule_find(&(FrameTables){header, around.dlfo_map_start, around.dlfo_map_end},
                           address);
}

__attribute__((noinline)) static Site describe(uintptr_t address)
{
    struct dl_find_object found;
    struct dl_find_object own;
    Site site = {.rule = {.kind = FRAME_UNDESCRIBED}};
    if (_dl_find_object((void *)(address - 1), &found) != 0) {
        site.place = intern_module("", getpid()) << ALLOC_ADDRESS_BITS | address;
        return site;
    }
    site.rule = find_rule(found.dlfo_eh_frame, address - 1);
    if (_dl_find_object(describe, &own) != 0 || own.dlfo_link_map != found.dlfo_link_map)
        site.place = find_module(found.dlfo_link_map) | (address - found.dlfo_link_map->l_addr);
    return site;
}

static Site find_site(uintptr_t address)
{
    uint64_t key = address ^ libraries_closed << ALLOC_ADDRESS_BITS;
    CachedSite *set = sites[mix(address) % SITE_SETS];
    for (size_t way = 0; way < SITE_WAYS; way++) {
        Site site = {.place = set[way].place, .rule_bits = set[way].rule_bits};
        if (set[way].check == (key ^ site.place ^ site.rule_bits))
            return site;
    }
    static _Atomic unsigned evictions;
    size_t way = 0;
    while (way < SITE_WAYS && set[way].check)
        way++;
    CachedSite *entry = &set[way < SITE_WAYS ? way : evictions++ % SITE_WAYS];
    Site site = describe(address);
    entry->place = site.place;
    entry->rule_bits = site.rule_bits;
    entry->check = key ^ site.place ^ site.rule_bits;
    return site;
}

#ifdef __x86_64__

typedef struct {
    uintptr_t instruction, stack, base;
} Registers;

// Unwind information can be wrong or missing, and a bad address must not crash the program.
static inline bool read_word(uintptr_t address, uintptr_t *word)
{
    static _Atomic uintptr_t readable_pages[PAGE_SLOTS];
    uintptr_t page = address / 4096;
    _Atomic uintptr_t *slot = &readable_pages[page % PAGE_SLOTS];
    if (page == 0 || address % sizeof *word != 0)
        return false;
    if (*slot != page) {
        // The kernel reads the signal set before it finds the request invalid.
        if (syscall(SYS_rt_sigprocmask, -1L, address, NULL, sizeof *word) == 0 || errno != EINVAL)
            return false;
        *slot = page;
    }
    *word = *(const uintptr_t *)address;
    return true;
}

static bool step_out(Registers *registers, FrameRule rule)
{
    if (rule.kind == FRAME_UNDESCRIBED)
        rule = (FrameRule){.kind = FRAME_FROM_BASE, .offset = 16, .saved_base = -16};
    uintptr_t frame =
        (rule.kind == FRAME_FROM_STACK ? registers->stack : registers->base) + rule.offset;
    if (rule.kind == FRAME_REALIGNED &&
        !(read_word(frame, &frame) && read_word(registers->base, &registers->base)))
        return false;
    if (rule.kind == FRAME_LAST || frame <= registers->stack ||
        (rule.saved_base && !read_word(frame + rule.saved_base, &registers->base)))
        return false;
    registers->stack = frame;
    return read_word(frame - sizeof frame, &registers->instruction) && registers->instruction &&
           registers->instruction >> ALLOC_ADDRESS_BITS == 0;
}

size_t unwind(uint64_t *places, size_t limit)
{
    Registers registers;
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
                     : "=a"(registers.instruction), "=c"(registers.stack), "=d"(registers.base));
    size_t depth = 0;
    Site site;
    do {
        site = find_site(registers.instruction);
        if (site.place)
            places[depth++] = site.place;
    } while (depth < limit && step_out(&registers, site.rule));
    return depth;
}

#else

size_t unwind(uint64_t *places, size_t limit)
{
    void *addresses[128];
    int count = backtrace(addresses, sizeof addresses / sizeof *addresses);
    size_t depth = 0;
    for (int i = 0; i < count && depth < limit; i++) {
        Site site = find_site((uintptr_t)addresses[i]);
        if (site.place)
            places[depth++] = site.place;
    }
    return depth;
}

#endif
