// The predictor of indirect jumps and calls. Returns are taken to be predicted.
//
// A branch that has had one target expects that one. The others expect what last followed the same
// path of targets. Each path has a record of its own, which points to that of the next, so that
// translated code needs no hash and no collision makes the result depend on addresses.
#pragma once

#include "core/model.h"

void indirect_init(void);
void indirect_emit(const Block *block, const Instruction *branch);
void indirect_forget(void);
