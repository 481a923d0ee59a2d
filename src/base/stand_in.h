// Stands in for a seccomp listener where a sandbox allows none, or has taken the only one.
//
// A second process traces the caller and its descendants, applies the filter to each of their
// system calls, and holds those that it stops until they are answered over a socket. That is
// slower, since every call stops, and what is traced cannot trace.
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

// In a child, after fork. Returns a socket that gives a `struct seccomp_notif` for each stopped
// call and for each call of ptrace, and takes one byte to let it go on; or -1. The filter may only
// load, compare, test bits and return.
int stand_in_start(const struct sock_filter *filter);
