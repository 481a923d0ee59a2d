#include "linux/reuse.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/directory.h"
#include "base/options.h"
#include "base/world.h"
#include "core/model.h"
#include "core/snapshot.h"
#include "linux/loader.h"
#include "linux/shared.h"

// For a whole run. The records must still find room.
#define MOST_BYTES (512 * MEBIBYTE)
#define LEAST_FREE_BYTES (256 * MEBIBYTE)

static bool is_on;
static uint64_t mapped;     // stands for the code that has been mapped so far
static size_t known_blocks; // when a snapshot was last read or written

static struct {
    uint64_t key;
    bool is_loaders;
    bool is_common; // another process has been in it
    bool may_load;
} stage;

static const char *stage_name(void)
{
    static Text name;
    text_set(&name, "");
    text_append_number(&name, stage.key, 16);
    text_append(&name, ".code");
    return name.bytes;
}

static void enter_stage(uint64_t key, bool is_loaders)
{
    stage.key = key;
    stage.is_loaders = is_loaders;
    stage.may_load = stage.is_common = shared_set_bit(shared->stages, sizeof shared->stages, key);
}

// After a change of user the directory is open to others, whose code must not run here.
static void load(void)
{
    long descriptor = is_on && stage.may_load ? directory_open(stage_name(), O_RDONLY) : -1;
    stage.may_load = false;
    if (descriptor < 0)
        return;
    struct stat status = {0};
    size_t before = cache_block_count();
    if (KERNEL(fstat, descriptor, &status) == 0 && status.st_uid == KERNEL(geteuid))
        stage.may_load = !snapshot_read(descriptor, status.st_size);
    if (cache_block_count() != before)
        known_blocks = cache_block_count();
    KERNEL(close, descriptor);
}

// To write past its limit on the size of files would send the guest a signal.
static bool claim_room(int descriptor, size_t size)
{
    struct rlimit limit = {0};
    struct statfs system = {0};
    KERNEL(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    KERNEL(fstatfs, descriptor, &system);
    return size <= limit.rlim_cur && system.f_bavail * system.f_bsize >= size + LEAST_FREE_BYTES &&
           __atomic_add_fetch(&shared->snapshot_bytes, size, __ATOMIC_RELAXED) <= MOST_BYTES;
}

// A process that reads the file meanwhile finds it cut short.
void reuse_save(void)
{
    bool is_due = is_on && stage.is_common && snapshot_is_larger(cache_block_count(), known_blocks);
    size_t size = is_due && shared->snapshot_bytes < MOST_BYTES ? snapshot_size() : 0;
    if (!size)
        return;
    known_blocks = cache_block_count();
    directory_remove(stage_name());
    long descriptor = directory_open(stage_name(), O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return;
    if (!claim_room(descriptor, size) || !snapshot_write(descriptor))
        directory_remove(stage_name());
    KERNEL(close, descriptor);
}

void reuse_begin(void)
{
    // A probe's state is not in a snapshot, and a run's first process has nobody before it.
    is_on = options.inherited && !probe_register_is_taken();
    if (!is_on)
        return;
    Extent loader = loader_image()->loader;
    enter_stage(loader.size ? world_mix(loader.address, loader.size) : mapped, loader.size);
    load();
}

void reuse_end(bool saves)
{
    if (saves)
        reuse_save();
    is_on = false;
}

void reuse_note_target(uint64_t address)
{
    Extent loader = loader_image()->loader;
    if (!is_on || !stage.is_loaders || address - loader.address < loader.size)
        return;
    reuse_save();
    enter_stage(mapped, false);
    load();
}

void reuse_note_code(uint64_t address, int descriptor)
{
    struct stat status = {0};
    KERNEL(fstat, descriptor, &status);
    mapped = world_mix(world_mix(mapped, address), status.st_ino);
    if (!is_on || stage.is_loaders)
        return;
    reuse_save();
    enter_stage(mapped, false);
}

void reuse_note_protection(void)
{
    load();
}
