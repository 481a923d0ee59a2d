// Gives the sides of a duet one layout of code.
//
// A processor predicts branches by their addresses, so the places that the kernel draws for a
// program and its libraries change its speed: mostly by a percent or two, and now and then by a
// quarter. Sides that meet the same places meet the same luck, as far as their code is the same.
// The places are drawn anew for each duet, since fixed ones would make that luck a steady change.
//
// The kernel cannot be asked for a layout. So the command is stopped before its first instruction,
// made to move itself, and let go.
//
// A program on tmpfs gets new pages for its code meanwhile, as no page cache can be dropped for it
// (instrument/clock/program_pages.h).
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// False on other processors than x86-64, and for a program that gains privileges, as tracing would
// deny it those.
bool layout_is_possible(const char *program);
// In the child, just before exec. layout_set() is then due.
void layout_await(void);
// Equal numbers give equal layouts. A static program, or one that may not be traced, stays as it
// is. Returns the CPU time that this cost the child, in nanoseconds.
int64_t layout_set(pid_t pid, uint64_t number);
