#include "frame.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_number(Frame *frame, uint64_t value, size_t width)
{
    uint64_t *number = &frame->numbers[frame->count];
    *number = htole64(value);
    frame->parts[frame->count++] = (struct iovec){number, width};
}

void tare_frame_begin(Frame *frame, uint32_t tag)
{
    frame->count = 0;
    tare_frame_add_u32(frame, 0); // the length, once it is known
    tare_frame_add_u32(frame, tag);
}

void tare_frame_add_u32(Frame *frame, uint32_t value)
{
    add_number(frame, value, sizeof value);
}

void tare_frame_add_u64(Frame *frame, uint64_t value)
{
    add_number(frame, value, sizeof value);
}

void tare_frame_add_double(Frame *frame, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    tare_frame_add_u64(frame, bits);
}

void tare_frame_add_text(Frame *frame, const char *text)
{
    size_t length = strlen(text);
    tare_frame_add_u64(frame, length);
    frame->parts[frame->count++] = (struct iovec){(void *)text, length};
}

bool tare_frame_write(Frame *frame, int fd)
{
    size_t length = 0;
    for (size_t i = 1; i < frame->count; i++)
        length += frame->parts[i].iov_len;
    frame->numbers[0] = htole64(length);
    ssize_t written = TEMP_FAILURE_RETRY(writev(fd, frame->parts, frame->count));
    return written == (ssize_t)(sizeof(uint32_t) + length);
}

static int open_fifo(int directory_fd, const char *name, int flags)
{
    int fd = openat(directory_fd, name, flags | O_CLOEXEC | O_NOFOLLOW);
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) != 0 || !S_ISFIFO(status.st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

// Opening to write fails unless someone is there to read.
static bool is_served(int directory_fd)
{
    int fd = open_fifo(directory_fd, PROTOCOL_REQUEST_FIFO, O_WRONLY | O_NONBLOCK);
    return fd >= 0 && close(fd) == 0;
}

bool tare_channel_open(Channel *channel, const char *directory)
{
    *channel = (Channel){-1, -1};
    int directory_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory_fd < 0)
        return false;
    if (is_served(directory_fd)) {
        // Holding a reading end too rules out SIGPIPE. Replies only come, so that their end shows
        // when the runner has gone.
        channel->request_fd = open_fifo(directory_fd, PROTOCOL_REQUEST_FIFO, O_RDWR);
        channel->reply_fd = open_fifo(directory_fd, PROTOCOL_REPLY_FIFO, O_RDONLY | O_NONBLOCK);
    }
    close(directory_fd);
    if (channel->request_fd >= 0 && channel->reply_fd >= 0)
        return true;
    tare_channel_close(channel);
    return false;
}

void tare_channel_close(Channel *channel)
{
    if (channel->request_fd >= 0)
        close(channel->request_fd);
    if (channel->reply_fd >= 0)
        close(channel->reply_fd);
    *channel = (Channel){-1, -1};
}

static bool read_exactly(int fd, void *buffer, size_t size, int timeout_ms)
{
    for (size_t have = 0; have < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, (char *)buffer + have, size - have));
        struct pollfd readable = {.fd = fd, .events = POLLIN};
        if (count > 0)
            have += count;
        else if (count == 0 || errno != EAGAIN ||
                 TEMP_FAILURE_RETRY(poll(&readable, 1, timeout_ms)) <= 0)
            return false;
    }
    return true;
}

bool tare_channel_ask(const Channel *channel, Frame *request, int timeout_ms)
{
    uint32_t length = 0;
    uint32_t reply[2] = {0};
    if (!tare_frame_write(request, channel->request_fd) ||
        !read_exactly(channel->reply_fd, &length, sizeof length, timeout_ms))
        return false;
    length = le32toh(length);
    return length >= sizeof reply[0] && length <= sizeof reply &&
           read_exactly(channel->reply_fd, reply, length, timeout_ms) &&
           le32toh(reply[0]) != TAG_REFUSE;
}

bool tare_channel_tell(const Channel *channel, Tag tag)
{
    Frame request;
    tare_frame_begin(&request, tag);
    return tare_channel_ask(channel, &request, -1);
}
