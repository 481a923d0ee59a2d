#include "linux/loader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/output.h"
#include "base/world.h"
#include "core/windows.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/mapping.h"
#include "record.h"

enum { INITIAL_STACK_BYTES = 128 << 10 };

typedef struct {
    uint64_t bias, entry, end;
    uint64_t segments; // where the program headers are
    size_t segment_count;
    bool executable_stack;
} Mapped;

static Image image;

const Image *loader_image(void)
{
    return &image;
}

const char *loader_read_headers(int descriptor, ElfHeaders *headers)
{
    Elf64_Ehdr *file = &headers->file;
    *file = (Elf64_Ehdr){0};
    KERNEL(pread64, descriptor, file, sizeof *file, 0);
    const char *fault = executable_check_header(file, MACHINE_ELF_NUMBER);
    if (fault)
        return fault;
    struct stat status = {0};
    long size = file->e_phnum * sizeof(Elf64_Phdr);
    if (KERNEL(fstat, descriptor, &status) < 0 ||
        KERNEL(pread64, descriptor, headers->segments, size, file->e_phoff) != size)
        return "it is cut short; build it again";
    return executable_check_segments(headers, status.st_size);
}

static long open_executable(const char *path)
{
    struct stat status = {0};
    long result = KERNEL(stat, path, &status) ?: KERNEL(access, path, X_OK);
    if (result < 0 || !S_ISREG(status.st_mode))
        return result ?: -EACCES;
    if ((status.st_mode & S_ISUID && status.st_uid != KERNEL(geteuid)) ||
        (status.st_mode & S_ISGID && status.st_gid != KERNEL(getegid)))
        refuse("it runs a set-user-ID or set-group-ID program");
    result = KERNEL(open, path, O_RDONLY | O_CLOEXEC);
    if (result == -EACCES)
        refuse("it runs a program that may not be read");
    return result;
}

// Sets the program's loader, if the file names one.
static long check_elf(Program *program, int descriptor)
{
    ElfHeaders headers;
    program->fault = loader_read_headers(descriptor, &headers);
    if (executable_is_foreign(&headers.file, MACHINE_ELF_NUMBER))
        refuse("it runs a program that is not for " MACHINE_NAME);
    if (program->fault)
        return -ENOEXEC;
    const Elf64_Phdr *name = executable_find_segment(&headers, PT_INTERP);
    if (name && !program->loader.length) {
        KERNEL(pread64, descriptor, program->loader.bytes, name->p_filesz, name->p_offset);
        program->loader.length = name->p_filesz;
    }
    return 0;
}

static long check_loader(Program *program)
{
    program->culprit = program->loader.bytes;
    long descriptor = open_executable(program->culprit);
    if (descriptor < 0)
        return descriptor;
    long result = check_elf(program, descriptor);
    KERNEL(close, descriptor);
    return result ? -ELIBBAD : 0;
}

static void prepend(Program *program, const char *word)
{
    memmove(program->prefix + 1, program->prefix, program->prefix_count++ * sizeof word);
    program->prefix[0] = word;
}

static bool follow_script(Program *program, char *line)
{
    ScriptLine script;
    program->fault = executable_split_line(line, &script);
    if (program->fault)
        return false;
    if (program->prefix_count == 0)
        prepend(program, program->path);
    if (script.argument)
        prepend(program, script.argument);
    prepend(program, script.interpreter);
    program->executable = script.interpreter;
    return true;
}

long loader_resolve(Program *program, const char *path)
{
    *program = (Program){.path = path, .executable = path};
    for (size_t depth = 0;; depth++) {
        program->culprit = program->executable;
        long descriptor = open_executable(program->executable);
        if (descriptor == -ENOENT && depth &&
            program->culprit[strlen(program->culprit) - 1] == '\r')
            program->fault =
                "its name ends in a carriage return; give the script Unix line endings";
        if (descriptor < 0)
            return descriptor;
        char *line = program->lines[depth];
        KERNEL(pread64, descriptor, line, EXECUTABLE_LINE_BYTES, 0);
        bool is_script = text_starts_with(line, "#!");
        long result = is_script ? 0 : check_elf(program, descriptor);
        KERNEL(close, descriptor);
        if (!is_script)
            return result || !program->loader.length ? result : check_loader(program);
        if (depth == LOADER_MAX_SCRIPTS)
            return -ELOOP;
        if (!follow_script(program, line))
            return -ENOEXEC;
    }
}

static void map_or_refuse(uint64_t start, uint64_t end, int protection, int descriptor,
                          uint64_t offset)
{
    int flags = MAP_PRIVATE | MAP_FIXED | (descriptor < 0 ? MAP_ANONYMOUS : 0);
    if (end > start && mapping_map(start, end - start, protection, flags, descriptor, offset) < 0)
        refuse_at("its executable cannot be mapped", start);
}

static void map_segment(int descriptor, const Elf64_Phdr *segment, uint64_t bias)
{
    int protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
                     (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0);
    uint64_t start = page_floor(bias + segment->p_vaddr);
    uint64_t file_end = segment->p_filesz ? bias + segment->p_vaddr + segment->p_filesz : start;
    map_or_refuse(start, file_end, protection, descriptor, page_floor(segment->p_offset));
    if (segment->p_memsz == segment->p_filesz)
        return;
    if (protection & PROT_WRITE)
        memset((void *)file_end, 0, page_ceiling(file_end) - file_end);
    map_or_refuse(page_ceiling(file_end), bias + segment->p_vaddr + segment->p_memsz, protection,
                  -1, 0);
}

static uint64_t choose_bias(const ElfHeaders *headers, uint64_t hint)
{
    uint64_t low = UINT64_MAX, high = 0, alignment = PAGE_BYTES;
    for (size_t i = 0; i < headers->file.e_phnum; i++) {
        const Elf64_Phdr *segment = &headers->segments[i];
        if (segment->p_type == PT_LOAD) {
            low = MINIMUM(low, page_floor(segment->p_vaddr));
            high = MAXIMUM(high, page_ceiling(segment->p_vaddr + segment->p_memsz));
            if (__builtin_popcountl(segment->p_align) == 1)
                alignment = MAXIMUM(alignment, segment->p_align);
        }
    }
    if (headers->file.e_type == ET_EXEC)
        return 0;
    hint += hint ? world_offset(WORLD_IMAGE, 64 * MEBIBYTE, alignment) : 0;
    uint64_t address = mapping_choose_address(hint, high - low, true);
    if (!address)
        refuse("its executable is too large to be mapped");
    return address - low;
}

static void map_file(const char *path, uint64_t hint, Mapped *mapped)
{
    ElfHeaders headers;
    long descriptor = KERNEL(open, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || loader_read_headers(descriptor, &headers))
        refuse("its executable changed as it was being started");
    uint64_t bias = choose_bias(&headers, hint), table = headers.file.e_phoff;
    *mapped = (Mapped){bias, bias + headers.file.e_entry, .segment_count = headers.file.e_phnum};
    for (size_t i = 0; i < mapped->segment_count; i++) {
        const Elf64_Phdr *segment = &headers.segments[i];
        if (segment->p_type == PT_GNU_STACK)
            mapped->executable_stack = segment->p_flags & PF_X;
        if (segment->p_type != PT_LOAD)
            continue;
        map_segment(descriptor, segment, bias);
        mapped->end = MAXIMUM(mapped->end, bias + segment->p_vaddr + segment->p_memsz);
        if (table - segment->p_offset < segment->p_filesz)
            mapped->segments = bias + segment->p_vaddr + table - segment->p_offset;
    }
    if (!image.path.length)
        text_set_descriptor_path(&image.path, descriptor);
    KERNEL(close, descriptor);
}

typedef struct {
    uint64_t *word; // of the vectors
    char *text;     // of the strings that they point to
} StackWriter;

static uint64_t put_bytes(StackWriter *writer, const void *bytes, size_t size)
{
    uint64_t address = (uint64_t)memcpy(writer->text, bytes, size);
    writer->text += size;
    return address;
}

static uint64_t put_string(StackWriter *writer, const char *string)
{
    return put_bytes(writer, string, strlen(string) + 1);
}

static void put_auxiliary_vector(StackWriter *writer, const Program *program, const Mapped *mapped,
                                 uint64_t interpreter_bias)
{
    char random[16];
    entropy_take(random, sizeof random);
    uint64_t path = put_string(writer, program->path), platform = put_string(writer, ABI_PLATFORM);
    // There is no vDSO, so the guest asks for the time by system call.
    const uint64_t entries[][2] = {{AT_HWCAP, cpu_hardware_capabilities()},
                                   {AT_PAGESZ, PAGE_BYTES},
                                   {AT_CLKTCK, CLOCK_TICKS_PER_SECOND},
                                   {AT_PHDR, mapped->segments},
                                   {AT_PHENT, sizeof(Elf64_Phdr)},
                                   {AT_PHNUM, mapped->segment_count},
                                   {AT_BASE, interpreter_bias},
                                   {AT_FLAGS, 0},
                                   {AT_ENTRY, mapped->entry},
                                   {AT_UID, KERNEL(getuid)},
                                   {AT_EUID, KERNEL(geteuid)},
                                   {AT_GID, KERNEL(getgid)},
                                   {AT_EGID, KERNEL(getegid)},
                                   {AT_SECURE, 0},
                                   {AT_RANDOM, put_bytes(writer, random, sizeof random)},
                                   {AT_HWCAP2, 0},
                                   {AT_EXECFN, path},
                                   {AT_PLATFORM, platform},
                                   {AT_NULL, 0}};
    image.auxiliary_vector =
        (Extent){(uint64_t)memcpy(writer->word, entries, sizeof entries), sizeof entries};
}

static size_t measure(const char *const *strings, size_t limit, size_t *bytes)
{
    size_t count = 0;
    for (; count < limit && strings[count]; count++)
        *bytes += strlen(strings[count]) + 1;
    return count;
}

// The vectors and the strings each start at a fixed place in a page, so that a longer string moves
// no other's alignment but those after it, and the guest's frames not at all.
static uint64_t build_stack(const Program *program, char **arguments, char **environment,
                            const Mapped *mapped, uint64_t interpreter_bias)
{
    arguments += program->prefix_count && arguments[0];
    size_t text_bytes = strlen(program->path) + PAGE_BYTES;
    size_t count = measure(program->prefix, program->prefix_count, &text_bytes) +
                   measure((const char **)arguments, SIZE_MAX, &text_bytes);
    size_t words = count + measure((const char **)environment, SIZE_MAX, &text_bytes) + 64;
    uint64_t text =
        LAYOUT_STACK_END - page_ceiling(text_bytes) - world_offset(WORLD_STRINGS, PAGE_BYTES, 1);
    uint64_t sp =
        page_floor(text - words * sizeof(uint64_t)) - world_offset(WORLD_STACK, 4 * PAGE_BYTES, 16);
    mapping_create_stack(LAYOUT_STACK_END - page_floor(sp) + INITIAL_STACK_BYTES,
                         mapped->executable_stack);

    StackWriter writer = {(uint64_t *)sp, (char *)text};
    *writer.word++ = count;
    for (size_t i = 0; i < program->prefix_count; i++)
        *writer.word++ = put_string(&writer, program->prefix[i]);
    for (; *arguments; arguments++)
        *writer.word++ = put_string(&writer, *arguments);
    image.arguments = (Extent){text, (uint64_t)writer.text - text};
    writer.word++;
    uint64_t variables = (uint64_t)writer.text;
    for (; *environment; environment++) {
        bool shielded = text_starts_with(*environment, RECORD_VARIABLE_PREFIX);
        *writer.word++ =
            put_string(&writer, *environment + (shielded ? strlen(RECORD_VARIABLE_PREFIX) : 0));
    }
    image.environment = (Extent){variables, (uint64_t)writer.text - variables};
    writer.word++;
    put_auxiliary_vector(&writer, program, mapped, interpreter_bias);
    return sp;
}

Start loader_load(const Program *program, char **arguments, char **environment)
{
    Mapped executable, interpreter = {0};
    map_file(program->executable, LAYOUT_PROGRAM, &executable);
    windows_relocate(executable.bias);
    if (program->loader.length)
        map_file(program->loader.bytes, 0, &interpreter);
    image.loader = (Extent){interpreter.bias, interpreter.end - interpreter.bias};
    KERNEL(prctl, PR_SET_NAME, text_file_name(program->path));
    return (Start){interpreter.entry ?: executable.entry,
                   build_stack(program, arguments, environment, &executable, interpreter.bias)};
}
