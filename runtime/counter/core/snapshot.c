#include "core/snapshot.h"

#include "core/cache.h"
#include "core/sources.h"
#include "core/watch.h"

enum { SOURCES = CACHE_PARTS, PARTS };

// The parts follow it in order.
typedef struct {
    uint64_t sizes[PARTS], digests[PARTS];
    uint64_t block_count;
    uint64_t digest; // of the above
} Header;

static uint64_t digest_of(Header *header)
{
    return host_digest((Bytes){header, offsetof(Header, digest)});
}

static Bytes present_part(size_t part)
{
    return part == SOURCES ? sources_list() : cache_part(part);
}

size_t snapshot_size(void)
{
    if (watch_has_runs() || !sources_list().size || !sources_hold(sources_list()))
        return 0;
    size_t size = sizeof(Header);
    for (size_t part = 0; part < PARTS; part++)
        size += present_part(part).size;
    return size;
}

static bool write_whole(int descriptor, Bytes bytes)
{
    return KERNEL(write, descriptor, bytes.start, bytes.size) == (long)bytes.size;
}

bool snapshot_write(int descriptor)
{
    Header header = {.block_count = cache_block_count()};
    for (size_t part = 0; part < PARTS; part++) {
        header.sizes[part] = present_part(part).size;
        header.digests[part] = host_digest(present_part(part));
    }
    header.digest = digest_of(&header);
    bool written = write_whole(descriptor, (Bytes){&header, sizeof header});
    for (size_t part = 0; part < PARTS && written; part++)
        written = write_whole(descriptor, present_part(part));
    return written;
}

static uint64_t offset_of(const Header *header, size_t part)
{
    uint64_t offset = sizeof *header;
    for (size_t earlier = 0; earlier < part; earlier++)
        offset += header->sizes[earlier];
    return offset;
}

static bool read_part(int descriptor, const Header *header, size_t part, void *room)
{
    long size = header->sizes[part];
    return room && KERNEL(pread64, descriptor, room, size, offset_of(header, part)) == size &&
           host_digest((Bytes){room, size}) == header->digests[part];
}

bool snapshot_read(int descriptor, size_t file_size)
{
    Header header = {0};
    KERNEL(pread64, descriptor, &header, sizeof header, 0);
    if (header.digest != digest_of(&header) || offset_of(&header, PARTS) != file_size ||
        !snapshot_is_larger(header.block_count, cache_block_count()))
        return true;
    Bytes sources = {sources_room(header.sizes[SOURCES]), header.sizes[SOURCES]};
    if (!read_part(descriptor, &header, SOURCES, sources.start))
        return true;
    if (!sources_hold(sources))
        return false;

    cache_flush();
    for (size_t part = 0; part < CACHE_PARTS; part++)
        if (!read_part(descriptor, &header, part, cache_room(part, header.sizes[part])))
            return true;
    sources_note_all(sources);
    cache_adopt(header.sizes);
    return true;
}
