// A program to run, with all that decides how it starts.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GStrv argv;         // argv[0] is looked up in `directory` and the PATH of `environment`
    GStrv environment;  // the whole of it
    char *directory;    // NULL for tare's own
    char *stdin_path;   // relative to `directory`; NULL for /dev/null
    int64_t timeout_ms; // 0 for none
} Command;

// With tare's own environment.
Command *command_new(const char *const *argv);
Command *command_copy(const Command *command);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

// Puts NULL-terminated `words` before argv[position]; at 0 they wrap the command.
void command_insert(Command *command, size_t position, const char *const *words);
void command_setenv(Command *command, const char *name, const char *value);
// Adds to the front of a list such as PATH or LD_PRELOAD.
void command_prepend_env(Command *command, const char *name, const char *value, char separator);

// The absolute path of the file that argv[0] names, with links left as they are. A program that is
// missing or cannot be executed is a TARE_ERROR_FAILED.
char *command_find_program(const Command *command, GError **error);
// The words as one would type them.
char *command_line(const char *const *argv);
