// The files outside the trees that builds, set-ups and runs have written, and which sides are known
// to write what each one holds. The store keeps it: a file that is made only when it is absent is
// made once, and all later comparisons find it there.
#pragma once

#include "workspace/inventory.h"

typedef enum { MADE_BY_BUILD, MADE_BY_SET_UP, MADE_BY_RUN, MAKER_COUNT } Maker;

typedef struct {
    Maker maker;
    bool is_created; // it was not there before, so it is none of the user's
} Product;

typedef Inventory Ledger;

// These never fail: a ledger that cannot be read is empty.
Ledger *ledger_read(const char *store);
void ledger_write(const Ledger *ledger, const char *store);

void ledger_add(Ledger *ledger, const char *path, Product product);
// False if it is not there, or has been written since.
bool ledger_find(const Ledger *ledger, const char *path, Product *product);

// Notes that the side with this key writes what the file now holds.
void ledger_credit(Ledger *ledger, const char *path, const char *key);
bool ledger_credits(Ledger *ledger, const char *path, const char *key);

// 0 if there is no such file. The first changes whenever it is written, and not when it is renamed.
uint64_t ledger_stamp(const char *path);
uint64_t ledger_digest(const char *path);
