// One check from start to finish, with any options. check.h offers the same with the defaults.
#pragma once

#include "check/check.h"
#include "check/messages.h"
#include "check/options.h"

// A file to read ("-" is standard input), or bytes that stand for one.
typedef struct {
    const char *path;
    GBytes *contents; // NULL to read `path`
} CheckText;

// Without an `input`, only the check file is judged.
CheckOutcome checker_run(const CheckOptions *options, const Messages *messages,
                         CheckText check_file, const CheckText *input);
