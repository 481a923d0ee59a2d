// Finds out that a side ran code, or read data, that is not its own, as when both builds install to
// one place. Both sides would then measure the same, and any change would pass for none.
//
// uses.h says who made each file that a run used outside its tree. What another side made is
// harmless if this one makes the same: the ledger may know that, and otherwise remaking.h tries it.
// What no side made is harmless unless lineage.h finds that it came from the project's sources.
#pragma once

#include "workspace/uses.h"

// Sets `has_remade` if anything was made again, after which the runs must be watched once more.
bool foreign_code_check(const GArray *uses, const Stage *stages, size_t count, Ledger *ledger,
                        bool *has_remade, GError **error);
