#include "linux/exec.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/options.h"
#include "base/output.h"
#include "core/memory.h"
#include "core/tally.h"
#include "file_remarks.h"
#include "linux/entropy.h"
#include "linux/loader.h"
#include "linux/process.h"
#include "linux/procfs.h"
#include "linux/reuse.h"
#include "linux/shared.h"
#include "linux/signals.h"

// The kernel's own limit is lower.
enum { MAX_WORDS = 1 << 20, SHIELDED_BYTES = 1 << 20 };

typedef struct {
    const char *words[MAX_WORDS];
    size_t count;
    char shielded[SHIELDED_BYTES];
    size_t shielded_size;
} Words;

// Keeps the variable from acting on the engine's own loader.
static const char *shield(Words *words, const char *variable)
{
    if (!text_starts_with(variable, "LD_") && !text_starts_with(variable, RECORD_VARIABLE_PREFIX))
        return variable;
    size_t prefix_size = sizeof RECORD_VARIABLE_PREFIX - 1, size = strlen(variable) + 1;
    if (prefix_size + size > SHIELDED_BYTES - words->shielded_size)
        return NULL;
    char *copy = words->shielded + words->shielded_size;
    memcpy(copy, RECORD_VARIABLE_PREFIX, prefix_size);
    memcpy(copy + prefix_size, variable, size);
    words->shielded_size += prefix_size + size;
    return copy;
}

// Appends the guest's vector and its terminator.
static long append_vector(Words *words, uint64_t vector, bool is_environment)
{
    for (; vector; vector += sizeof(uint64_t)) {
        uint64_t address;
        if (!memory_read(&address, vector, sizeof address) ||
            (address && memory_string_length(address) < 0))
            return -EFAULT;
        if (!address)
            break;
        const char *word = (const char *)address;
        word = is_environment ? shield(words, word) : word;
        if (!word || words->count + 3 > MAX_WORDS)
            return -E2BIG;
        words->words[words->count++] = word;
    }
    words->words[words->count++] = NULL;
    return 0;
}

// The path must still lead to the file once descriptors marked close-on-exec have gone.
static long name_by_descriptor(Text *path, int descriptor, const char *rest)
{
    Text relative;
    text_set(&relative, rest);
    if (!text_set_descriptor_path(path, descriptor))
        return -EBADF;
    if (KERNEL(access, path->bytes, F_OK) < 0)
        refuse("it runs a program that has no name in the file system");
    text_append(path, relative.length ? "/" : "");
    text_append(path, relative.bytes);
    return 0;
}

static long read_path(const Thread *thread, const Syscall *call, Text *path)
{
    bool relative = call->number == SYS_execveat;
    if (!memory_read_text(path, call->argument[relative]))
        return -EFAULT;
    if (procfs_is_own_executable(thread, relative ? (int)call->argument[0] : AT_FDCWD,
                                 path->bytes)) {
        *path = loader_image()->path;
        return 0;
    }
    if (relative && path->bytes[0] != '/' && (int)call->argument[0] != AT_FDCWD)
        return name_by_descriptor(path, call->argument[0], path->bytes);
    if (text_starts_with(path->bytes, "/proc/self/fd/")) {
        const char *rest = path->bytes + strlen("/proc/self/fd/");
        int descriptor = text_read_number(&rest, 10);
        return name_by_descriptor(path, descriptor, rest + (*rest == '/'));
    }
    return 0;
}

static void encode(Text *text, const Inheritance *inheritance)
{
    uint64_t words[sizeof *inheritance / sizeof(uint64_t)];
    memcpy(words, inheritance, sizeof words);
    text_set(text, "");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        text_append_number(text, words[i], 16);
        text_append(text, ",");
    }
}

long exec_syscall(Thread *thread, Syscall *call)
{
    static Words words;
    const uint64_t *vectors = call->argument + 1 + (call->number == SYS_execveat);
    Text path, inherited;
    Program program;
    long result = read_path(thread, call, &path) ?: loader_resolve(&program, path.bytes);
    if (result < 0)
        return result;

    memcpy(words.words, options.words, options.word_count * sizeof *words.words);
    const char *more[] = {OPTION_INHERIT, inherited.bytes, "--", path.bytes};
    memcpy(words.words + options.word_count, more, sizeof more);
    words.count = options.word_count + COUNT_OF(more);
    words.shielded_size = 0;
    result = append_vector(&words, vectors[0], false);
    const char **environment = words.words + words.count;
    // Signals stay blocked until the new engine has its handlers.
    result = result ?: append_vector(&words, vectors[1], true) ?: signals_block_all(thread);
    if (result < 0)
        return result;

    Inheritance inheritance = process_bequeath(thread);
    inheritance.secret = options.secret ? entropy_pass_secret() : -1;
    encode(&inherited, &inheritance);
    if (!thread->borrows_memory) {
        reuse_save();
        tally_finish();
    }
    shared_add_busy(thread->borrows_memory);
    signals_block_for_exec();
    result = KERNEL(execve, "/proc/self/exe", words.words, environment, 0, 0, FILE_REMARK_OWN);
    if (result != -E2BIG)
        refuse("the engine cannot start itself again for exec");
    shared_add_busy(-thread->borrows_memory);
    KERNEL(close, inheritance.secret);
    tally_reopen();
    signals_apply_mask(thread);
    return result;
}
