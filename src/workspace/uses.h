// The files outside their own trees that the watched runs of a benchmark used, and who made each.
#pragma once

#include "workspace/ledger.h"
#include "workspace/stage.h"

typedef struct {
    Stage *stage;
    char *path; // of a regular file, without links
    struct statx status;
    bool is_read, is_written; // by this run
    bool is_inherited;        // as FILE_INHERITED
    bool is_tools;            // see ToolPlaces
    bool is_code;

    bool is_product; // of some side, in this invocation or an earlier one
    Product product;
    const Stage *maker;  // if it is known to be one of the benchmark's
    bool is_overwritten; // the maker's build or set-up came after this side's own
} Use;

// Of Use. Enters what the sides made in the ledger.
GArray *uses_list(Stage *stages, size_t count, Ledger *ledger);
// Sets the error that stops tare, which ends with the reason given. Returns false.
G_GNUC_PRINTF(3, 4) bool use_refuse(const Use *use, GError **error, const char *format, ...);
