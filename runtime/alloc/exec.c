// Notes each program that is started, so that tare can tell in which the recorder never arrived.
#include "recorder.h"

#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

// Looked up beforehand, as the child of a vfork() must not take the loader's lock.
static __typeof__(execve) *next_execve;
static __typeof__(execvpe) *next_execvpe;
static __typeof__(posix_spawn) *next_spawn;
static __typeof__(posix_spawnp) *next_spawnp;

__attribute__((constructor)) static void find_originals(void)
{
    next_execve = dlsym(RTLD_NEXT, "execve");
    next_execvpe = dlsym(RTLD_NEXT, "execvpe");
    next_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    next_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

static AllocProgram *announce(const char *path)
{
    if (!next_spawnp)
        find_originals();
    recorder_start();
    AllocProgram *program = recorder_find_program(path);
    if (program)
        program->started++;
    return program;
}

static int retract_on_failure(AllocProgram *program, int result)
{
    if (program && result != 0)
        program->started--;
    return result;
}

// The C library's headers give these parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int execve(const char *path, char *const *words, char *const *environment)
{
    AllocProgram *program = announce(path);
    return retract_on_failure(program, next_execve(path, words, environment));
}

EXPORTED int execvpe(const char *name, char *const *words, char *const *environment)
{
    AllocProgram *program = announce(name);
    return retract_on_failure(program, next_execvpe(name, words, environment));
}

EXPORTED int execv(const char *path, char *const *words)
{
    return execve(path, words, environ);
}

EXPORTED int execvp(const char *name, char *const *words)
{
    return execvpe(name, words, environ);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const *words,
                         char *const *environment)
{
    AllocProgram *program = announce(path);
    return retract_on_failure(program,
                              next_spawn(pid, path, actions, attributes, words, environment));
}

EXPORTED int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const *words,
                          char *const *environment)
{
    AllocProgram *program = announce(name);
    return retract_on_failure(program,
                              next_spawnp(pid, name, actions, attributes, words, environment));
}

static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest,
                     bool ends_in_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char **words = alloca((count + 1) * sizeof *words);
    words[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        words[i] = va_arg(rest, char *);
    return exec(path, words, ends_in_environment ? va_arg(rest, char **) : environ);
}

#define LISTED_EXEC(name, exec, ends_in_environment)                                               \
    EXPORTED int name(const char *path, const char *first, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, rest, ends_in_environment);                      \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LISTED_EXEC(execl, execve, false)
LISTED_EXEC(execle, execve, true)
LISTED_EXEC(execlp, execvpe, false)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
