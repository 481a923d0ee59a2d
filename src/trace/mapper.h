// What the readers of a mapping file's sections share.
#pragma once

#include "base/diagnostics.h"
#include "trace/description.h"

#define KEY_SEPARATORS " \t,)\n"

typedef struct {
    Api *api;
    Vocabulary vocabulary; // shared by all the files
    Names *functions;
    Names *constants; // the header's macros and enumerators
    Diagnostics *diagnostics;
    bool is_lenient; // of the file being read
    size_t miss_count;
} Mapper;

typedef bool EntryReader(Mapper *mapper, const Node *key, const Node *value, GError **error);

// Counts a name that the header lacks, and returns whether to tell of it by itself.
bool mapper_count_miss(Mapper *mapper);
void mapper_tell_miss(const Mapper *mapper, const Node *node, const char *what, const char *name,
                      const char *const *candidates);

// `text` is a name, a glob, or FIRST..LAST for those two and all that the header defines between.
bool mapper_add_constants(Mapper *mapper, GPtrArray *constants, const Node *pattern,
                          const char *text, GError **error);
bool mapper_read_description(Mapper *mapper, const Node *node, Description *description,
                             GError **error);
// Clears the error if a lenient file names a type that this version of the header lacks.
bool mapper_forgive(const Mapper *mapper, GError **error);

EntryReader mapper_read_choice, mapper_read_struct;
