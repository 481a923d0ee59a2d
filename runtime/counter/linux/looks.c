#include "linux/looks.h"

#include <fcntl.h>

#include "base/world.h"
#include "core/memory.h"
#include "file_remarks.h"
#include "linux/loader.h"
#include "linux/shared.h"

enum { BITS_FOR_A_NAME = 3 };

typedef enum { LOOK_NONE, LOOK_ASKS, LOOK_USES, LOOK_OPENS, LOOK_RENAMES, LOOK_LISTS } LookKind;

// An open's flags follow its path.
typedef struct {
    uint8_t kind;
    uint8_t path, new_path; // positions among the arguments
} Look;

// Removing a file is no look: it is gone whether it was there or not.
static const Look LOOKS[] = {
    [SYS_stat] = {LOOK_ASKS, 0},           [SYS_lstat] = {LOOK_ASKS, 0},
    [SYS_access] = {LOOK_ASKS, 0},         [SYS_readlink] = {LOOK_ASKS, 0},
    [SYS_newfstatat] = {LOOK_ASKS, 1},     [SYS_statx] = {LOOK_ASKS, 1},
    [SYS_faccessat] = {LOOK_ASKS, 1},      [SYS_faccessat2] = {LOOK_ASKS, 1},
    [SYS_readlinkat] = {LOOK_ASKS, 1},     [SYS_execve] = {LOOK_USES, 0},
    [SYS_chdir] = {LOOK_USES, 0},          [SYS_mkdir] = {LOOK_USES, 0},
    [SYS_link] = {LOOK_USES, 0},           [SYS_statfs] = {LOOK_USES, 0},
    [SYS_chmod] = {LOOK_USES, 0},          [SYS_utime] = {LOOK_USES, 0},
    [SYS_utimes] = {LOOK_USES, 0},         [SYS_getxattr] = {LOOK_USES, 0},
    [SYS_lgetxattr] = {LOOK_USES, 0},      [SYS_execveat] = {LOOK_USES, 1},
    [SYS_mkdirat] = {LOOK_USES, 1},        [SYS_linkat] = {LOOK_USES, 1},
    [SYS_fchmodat] = {LOOK_USES, 1},       [SYS_utimensat] = {LOOK_USES, 1},
    [SYS_openat2] = {LOOK_USES, 1},        [SYS_open] = {LOOK_OPENS, 0},
    [SYS_openat] = {LOOK_OPENS, 1},        [SYS_rename] = {LOOK_RENAMES, 0, 1},
    [SYS_renameat] = {LOOK_RENAMES, 1, 3}, [SYS_renameat2] = {LOOK_RENAMES, 1, 3},
    [SYS_getdents] = {LOOK_LISTS},         [SYS_getdents64] = {LOOK_LISTS},
};

// These ask about a file only to see how to replace or remove it, and do the same work either way.
static const char *const INCURIOUS[] = {
    "as",  "ld",       "ld.bfd", "ld.gold", "lld",   "rust-lld", "mold", "gcc",
    "g++", "collect2", "cc1",    "cc1plus", "clang", "rustc",    "rm",
};

static bool is_incurious;
static Text own_output; // what follows its -o, which lld opens in order to remove it

// Also as in x86_64-linux-gnu-gcc-12.
static bool is_named(const char *file, const char *name)
{
    for (const char *rest = file; *rest; rest++)
        if (text_starts_with(rest, "-linux-gnu-"))
            file = rest + strlen("-linux-gnu-");
    if (!text_starts_with(file, name))
        return false;
    file += strlen(name);
    return !*file || (file[0] == '-' && file[1] >= '0' && file[1] <= '9');
}

void looks_begin(void)
{
    for (size_t i = 0; i < COUNT_OF(INCURIOUS); i++)
        is_incurious |= is_named(text_file_name(loader_image()->path.bytes), INCURIOUS[i]);
    Extent arguments = loader_image()->arguments;
    const char *word = (const char *)arguments.address, *end = word + arguments.size;
    for (; is_incurious && word + sizeof "-o" < end; word += strlen(word) + 1)
        if (strcmp(word, "-o") == 0)
            text_set(&own_output, word + sizeof "-o");
}

static uint64_t key_of(const char *name, const char *end, size_t bit)
{
    return world_mix(host_digest((Bytes){(void *)name, end - name}), bit);
}

// A directory on the way is looked for too.
static void note_names(uint64_t address)
{
    Text path;
    if (!address || !memory_read_text(&path, address) || strcmp(path.bytes, own_output.bytes) == 0)
        return;
    for (const char *name = path.bytes, *end; *name; name = end + (*end == '/')) {
        for (end = name; *end && *end != '/';)
            end++;
        for (size_t bit = 0; bit < BITS_FOR_A_NAME; bit++)
            shared_set_bit(shared->sought, sizeof shared->sought, key_of(name, end, bit));
    }
}

static bool was_sought(uint64_t address)
{
    Text path;
    if (!memory_read_text(&path, address))
        return true;
    const char *name = text_file_name(path.bytes), *end = path.bytes + path.length;
    for (size_t bit = 0; bit < BITS_FOR_A_NAME; bit++)
        if (!shared_has_bit(shared->sought, sizeof shared->sought, key_of(name, end, bit)))
            return false;
    return true;
}

static void note_replacing(Syscall *call, uint64_t path)
{
    if (!was_sought(path))
        call->argument[FILE_REMARK_ARGUMENT] =
            shared->has_listed ? FILE_REMARK_UNSOUGHT_BY_NAME : FILE_REMARK_UNSOUGHT;
}

void looks_note(Syscall *call)
{
    Look look = (size_t)call->number < COUNT_OF(LOOKS) ? LOOKS[call->number] : (Look){LOOK_NONE};
    if (look.kind == LOOK_NONE ||
        (is_incurious && (look.kind == LOOK_ASKS || look.kind == LOOK_LISTS)))
        return;
    if (look.kind == LOOK_LISTS) {
        shared->has_listed = true;
        return;
    }
    const uint64_t *argument = call->argument;
    if (look.kind == LOOK_OPENS &&
        (argument[look.path + 1] & (O_CREAT | O_TRUNC | O_EXCL)) == (O_CREAT | O_TRUNC)) {
        note_replacing(call, argument[look.path]);
        return;
    }
    note_names(argument[look.path]);
    // With flags, renameat2 may fail on a file that is there, or keep it.
    if (look.kind == LOOK_RENAMES && call->number == SYS_renameat2 && (uint32_t)argument[4])
        note_names(argument[look.new_path]);
    else if (look.kind == LOOK_RENAMES)
        note_replacing(call, argument[look.new_path]);
}
