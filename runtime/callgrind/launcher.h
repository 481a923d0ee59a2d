// The directory that tare shares with its launcher of Callgrind.
//
//   tare-callgrind --callgrind-out-file=DIRECTORY/%p [VALGRIND OPTION]... PROGRAM [ARGUMENT]...
//
// A process keeps its id across exec, so Callgrind would overwrite what it had counted before.
// Valgrind starts the launcher again for each exec, and the launcher gives that image's files names
// of their own: "<time>-<pid>" for the last dump, "<time>-<pid>.<part>" for those before it, and
// "<time>-<pid>.log".
#pragma once

// A link to the real valgrind.
#define LAUNCHER_VALGRIND "valgrind"
// A file under this directory is run in place of the one with the same absolute path.
#define LAUNCHER_COPIES "copies"
// How the reason for a dump begins if the process was about to exec.
#define LAUNCHER_EXEC_TRIGGER "--dump-before=exec"
