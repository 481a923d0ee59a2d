// Sharing translations between the processes of a run, so that a script or a build does not pay for
// the same programs and libraries again and again.
//
// A process goes through stages: the loader's, which is alike in all programs, and then one for
// each set of files whose code it has mapped. At the end of a stage that another process has been
// in, it leaves a snapshot under that stage's name. At the start it looks for one, and again
// whenever the loader has made something read-only. The names are only hints: core/snapshot.h
// decides.
//
// Where threads take turns depends on what was translated first, so the second thread ends all
// this.
#pragma once

#include "base/host.h"

// Once the program has been loaded.
void reuse_begin(void);
// For the rest of this process. Without `saves`, it leaves nothing, as a forked copy should not.
void reuse_end(bool saves);

// An indirect branch needs the engine to get there.
void reuse_note_target(uint64_t address);
// A file's code has been mapped there.
void reuse_note_code(uint64_t address, int descriptor);
void reuse_note_protection(void);
// Code is about to be unmapped or changed.
void reuse_save(void);
