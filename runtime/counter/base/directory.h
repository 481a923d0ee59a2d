// The output directory, which the engine must reach whatever the guest has done to the process.
//
// As a rule it goes by path and keeps no descriptor, where the guest could see or close it. A guest
// that gives up root or changes its root directory would cut that path, so from then on one
// descriptor is held, under a high number.
#pragma once

#include "base/host.h"

enum { DIRECTORY_NOT_HELD = -1 };

void directory_init(const char *path);

// Returns a descriptor or a negated errno. A new file is for its owner alone.
long directory_open(const char *name, int flags);
void directory_remove(const char *name);

// The process is ending, so one of the guest's descriptors may be closed to make room.
void directory_may_evict(void);

void directory_hold(void);
// To another number, since the guest wants this one.
void directory_move(void);
int directory_held(void);
// One that an earlier program held, or DIRECTORY_NOT_HELD.
void directory_adopt(int descriptor);

// Lets any user who holds the directory add files to it, or write to this one.
void directory_share(const char *name);
