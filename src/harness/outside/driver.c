#include "harness/outside/driver.h"

#include "base/error.h"
#include "harness/outside/pace.h"
#include "harness/outside/stopwatch.h"
#include "harness/outside/words.h"

struct Listing {
    Catalogue *catalogue;
    GPtrArray *programs; // of Program
    GHashTable *members; // by name
    ScratchDirectory *directory;
};

typedef struct {
    const Dialect *dialect;
    Listing listings[MOST_SIDES];
    GHashTable *paces; // a name, to a Pace for each purpose
} Driver;

static void program_free(void *pointer)
{
    Program *program = pointer;
    if (program->data)
        program->free_data(program->data);
    command_free(program->command);
    g_free(program->path);
    g_free(program->label);
    g_free(program);
}

static void member_free(void *pointer)
{
    Member *member = pointer;
    g_free(member->name);
    g_free(member->id);
    g_free(member->failure);
    g_free(member);
}

static void batch_free(void *pointer)
{
    Batch *batch = pointer;
    stopwatch_free(batch->stopwatch);
    g_free(batch->orders);
    g_free(batch);
}

Program *listing_add_program(Listing *listing, const Dialect *dialect, const Command *command)
{
    Program *program = g_new0(Program, 1);
    program->dialect = dialect;
    program->command = command_copy(command);
    program->path = words_find_executable(command);
    g_ptr_array_add(listing->programs, program);
    return program;
}

const char *listing_directory(Listing *listing, GError **error)
{
    if (!listing->directory)
        listing->directory = scratch_directory_new(error);
    return listing->directory;
}

static char *unique_name(const Listing *listing, const Program *program, const char *name)
{
    const Member *namesake = g_hash_table_lookup(listing->members, name);
    g_autofree char *stem = namesake && namesake->program != program && program->label
                                ? g_strconcat(program->label, "/", name, NULL)
                                : g_strdup(name);
    char *unique = g_strdup(stem);
    for (unsigned number = 2; g_hash_table_contains(listing->members, unique); number++) {
        g_free(unique);
        unique = g_strdup_printf("%s #%u", stem, number);
    }
    return unique;
}

Member *listing_add(Listing *listing, const Program *program, const char *name, const char *id)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    Member *member = g_new0(Member, 1);
    *member = (Member){program, unique_name(listing, program, valid), g_strdup(id)};
    g_hash_table_insert(listing->members, member->name, member);
    catalogue_add(listing->catalogue, member->name);
    return member;
}

Window *order_add_window(Batch *batch, Order *order)
{
    if (!order->window)
        order->window = trial_add_window(batch->trial, order->member->name);
    return order->window;
}

void order_fail(Batch *batch, Order *order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Window *window = order_add_window(batch, order);
    if (!window->failure)
        fail(&window->failure, TARE_ERROR_FAILED, "%s", cause);
}

void driver_open(Suite *suite, const Dialect *dialect)
{
    Driver *driver = g_new0(Driver, 1);
    driver->dialect = dialect;
    driver->paces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t side = 0; side < suite->side_count; side++) {
        driver->listings[side] =
            (Listing){&suite->catalogues[side], g_ptr_array_new_with_free_func(program_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, member_free)};
        suite->catalogues[side].runs_together = dialect->runs_together;
    }
    suite->state = driver;
}

void driver_close(Suite *suite)
{
    Driver *driver = suite->state;
    for (size_t side = 0; side < suite->side_count; side++) {
        g_hash_table_unref(driver->listings[side].members);
        g_ptr_array_unref(driver->listings[side].programs);
        scratch_directory_free(driver->listings[side].directory);
    }
    g_hash_table_unref(driver->paces);
    g_free(driver);
}

bool driver_list(Suite *suite, size_t side, GError **error)
{
    Driver *driver = suite->state;
    Listing *listing = &driver->listings[side];
    g_autoptr(Command) command = words_unwrap(suite->commands[side]);
    if (!driver->dialect->find_programs)
        listing_add_program(listing, driver->dialect, command);
    else if (!driver->dialect->find_programs(command, listing, error))
        return false;
    for (size_t i = 0; i < listing->programs->len; i++) {
        Program *program = listing->programs->pdata[i];
        if (!program->dialect->list(program, listing, error)) {
            g_prefix_error(error, "cannot list its %s benchmarks: ", program->dialect->title);
            return false;
        }
    }
    // A base may be older than the benchmarks.
    return listing->catalogue->names->len > 0 || side + 1 < suite->side_count ||
           fail(error, TARE_ERROR_FAILED, "has no benchmark; check that its arguments select any");
}

static Pace *find_pace(Driver *driver, const Trial *trial, const char *name)
{
    Pace *paces = g_hash_table_lookup(driver->paces, name);
    if (!paces) {
        paces = g_new0(Pace, PURPOSE_COUNT);
        g_hash_table_insert(driver->paces, g_strdup(name), paces);
    }
    return &paces[purpose_of(trial)];
}

bool driver_prepare(Suite *suite, Trial *trial, GError **error)
{
    Driver *driver = suite->state;
    Batch *batch = g_new0(Batch, 1);
    batch->trial = trial;
    batch->orders = g_new0(Order, g_strv_length((GStrv)trial->benchmarks));
    trial->harness_data = batch;
    trial->free_harness_data = batch_free;
    for (const char *const *name = trial->benchmarks; *name; name++) {
        Order *order = &batch->orders[batch->count];
        order->member = g_hash_table_lookup(driver->listings[trial->side].members, *name);
        if (!order->member || order->member->failure)
            continue;
        pace_order(find_pace(driver, trial, *name), order);
        batch->program = order->member->program;
        batch->count++;
    }
    // That keeps it from starting.
    if (batch->count == 0) {
        trial_fail(trial, "it cannot be run");
        return true;
    }

    if (driver->dialect->runs_together) {
        batch->common_directory = listing_directory(&driver->listings[0], error);
        if (!batch->common_directory)
            return false;
    }
    command_free(trial->command);
    trial->command = command_copy(batch->program->command);
    trial->has_windows = trial->marking != MARK_NOTHING;
    return batch->program->dialect->prepare(batch, error);
}

static void add_known_failures(const Listing *listing, Batch *batch)
{
    for (const char *const *name = batch->trial->benchmarks; *name; name++) {
        Member *member = g_hash_table_lookup(listing->members, *name);
        if (member && member->failure)
            order_fail(batch, &(Order){member}, "%s", member->failure);
    }
}

void driver_read(Suite *suite, Trial *trial)
{
    Batch *batch = trial->harness_data;
    if (batch->count > 0)
        batch->program->dialect->read(batch);
    add_known_failures(&((Driver *)suite->state)->listings[trial->side], batch);
    for (Order *order = batch->orders; order < batch->orders + batch->count; order++) {
        if (!order->window && !trial->failure)
            order_fail(batch, order, "%s listed it, but gave no result for it that tare can read",
                       batch->program->dialect->title);
        if (order->window && !order->window->failure)
            trial->is_void |=
                pace_learn(find_pace(suite->state, trial, order->member->name), order, trial);
    }
}
