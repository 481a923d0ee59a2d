// What is measured: a command, or the benchmarks of a program that names its own.
//
// A harness knows how to ask its program for some benchmarks, and how to tell afterwards which part
// of the run was which. It knows no mode. A trial only says how the measured part must be marked,
// so a new instrument works on every harness, and a new harness under every instrument.
//
// A harness that needs to learn something first, such as how many iterations fill a round, prepares
// a trial for that, keeps the answer in its state and calls the trial void. The loop then runs the
// round again. Every side has been read by then, so that all can be given the same iterations.
#pragma once

#include "trial/trial.h"

// What is known of one side's benchmarks.
typedef struct {
    GPtrArray *names; // of char *, in order: the listed ones, which can be asked for by name
    GHashTable *by_name;
    bool runs_together; // one trial may be given many of them, as starting is slow
    // It may have others, which it names only as it runs them all. Then it is never asked for its
    // list beforehand. A plain command is one such benchmark.
    bool has_unlisted;
} Catalogue;

void catalogue_init(Catalogue *catalogue);
void catalogue_clear(Catalogue *catalogue);
bool catalogue_has(const Catalogue *catalogue, const char *name);
// Passes over a name that it has already.
void catalogue_add(Catalogue *catalogue, const char *name);

// One entry of tare.yml, on all its sides.
typedef struct {
    const Spec *spec;
    size_t side_count;
    const Command *commands[MOST_SIDES]; // built and set up; NULL for a side that has failed
    Catalogue catalogues[MOST_SIDES];
    Diagnostics *diagnostics;
    void *state; // the harness's own
} Suite;

typedef struct {
    const char *name; // for `harness:` in tare.yml
    // Whether the command is one of its programs, or is known to start them. It starts nothing.
    bool (*recognises)(const Command *command);
    // Sets the state, and the catalogues' flags. Either may be NULL.
    void (*open)(Suite *suite);
    void (*close)(Suite *suite);
    // Fills in a side's catalogue, running whatever it needs to. The program's own failure is a
    // TARE_ERROR_FAILED. If this is NULL, a trial with MARK_NAMES is run instead.
    bool (*list)(Suite *suite, size_t side, GError **error);
    // Fails only for what must stop tare.
    bool (*prepare)(Suite *suite, Trial *trial, GError **error);
    // Adds the windows, also after a failure. A listed benchmark that gets none has failed.
    void (*read)(Suite *suite, Trial *trial);
    // May replace profiles by ones that speak of the user's code, treating all alike. They are
    // those of a round or, if sampled, of one benchmark. Returns whether they are void. May be
    // NULL.
    bool (*tidy_profiles)(Suite *suite, Marking marking, Profile **profiles, size_t count);
} Harness;

// Keeps what ran under a function that matches `glob`. An optimiser may inline that away, and a
// callback runs without it, so all is kept unless it holds most of every profile.
void profiles_keep_under(Profile **profiles, size_t count, const char *glob);

// A whole process, under the entry's name.
extern const Harness HARNESS_COMMAND;
// libtare programs and CodSpeed's clients, of which one wrapper may start several.
extern const Harness HARNESS_HOOKS;

// The one that tare.yml names, or that recognises a side's command, or the default for the entry.
const Harness *harness_for(const Suite *suite, GError **error);
