// What lies behind each of the guest's descriptors, and the calls that make, copy and close them.
#pragma once

#include "linux/thread.h"

typedef enum {
    FILE_UNKNOWN,
    FILE_STEADY, // never blocks, and gives the same whenever it is read
    FILE_RANDOM,
    FILE_INTERNAL, // a pipe, socket pair or the like that only this process has
    FILE_OUTSIDE,
    FILE_PIPE, // outside too, and reads from it are still filled; see pipes.h
} FileKind;

FileKind descriptors_kind(int descriptor);
void descriptors_set_kind(int descriptor, FileKind kind);

// The guest is about to poll it for input.
void descriptors_note_polled(int descriptor);

// Another process may now have any of them, or have changed them.
void descriptors_forget_all(void);

// pipe, socketpair, eventfd and epoll_create.
long descriptors_create_channel(Thread *thread, Syscall *call);
// dup and its kin, and fcntl's F_DUPFD.
long descriptors_copy(Thread *thread, Syscall *call);
long descriptors_close(Thread *thread, Syscall *call);
long descriptors_close_range(Thread *thread, Syscall *call);
long descriptors_set_socket_option(Thread *thread, Syscall *call);
long descriptors_control_poller(Thread *thread, Syscall *call);
