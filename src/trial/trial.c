#include "trial/trial.h"

#include "base/error.h"

static void window_free(void *pointer)
{
    Window *window = pointer;
    g_free(window->name);
    g_clear_error(&window->failure);
    profile_free(window->profile);
    g_clear_pointer(&window->values, g_ptr_array_unref);
    g_clear_pointer(&window->spans, g_array_unref);
    g_ptr_array_unref(window->notes);
    g_free(window);
}

void window_note(Window *window, const char *note)
{
    g_ptr_array_add(window->notes, g_strdup(note));
}

Trial *trial_new(const Spec *spec, const Command *command)
{
    Trial *trial = g_new0(Trial, 1);
    trial->spec = spec;
    trial->core = -1;
    trial->command = command_copy(command);
    trial->skip_objects = g_strdupv(spec->skip_objects);
    trial->dumps = g_array_new(false, false, sizeof(Dump));
    trial->windows = g_ptr_array_new_with_free_func(window_free);
    return trial;
}

void trial_free(Trial *trial)
{
    if (!trial)
        return;
    if (trial->instrument_data)
        trial->free_instrument_data(trial->instrument_data);
    if (trial->harness_data)
        trial->free_harness_data(trial->harness_data);
    command_free(trial->command);
    g_strfreev(trial->requests_at);
    g_strfreev(trial->skip_objects);
    g_clear_error(&trial->failure);
    g_free(trial->unmasked_tail);
    if (trial->capture)
        g_string_free(trial->capture, true);
    g_array_unref(trial->dumps);
    g_ptr_array_unref(trial->windows);
    scratch_directory_free(trial->directory);
    g_free(trial);
}

const char *trial_directory(Trial *trial, GError **error)
{
    if (!trial->directory)
        trial->directory = scratch_directory_new(error);
    return trial->directory;
}

Window *trial_add_window(Trial *trial, const char *name)
{
    Window *window = g_new0(Window, 1);
    window->name = g_strdup(name ?: trial->spec->name);
    window->iterations = 1;
    window->dump = NO_DUMP;
    window->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(trial->windows, window);
    return window;
}

void trial_fail(Trial *trial, const char *format, ...)
{
    if (trial->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *output =
        last_output_of(trial->unmasked_tail ?: "", trial->command->environment);
    fail(&trial->failure, TARE_ERROR_FAILED, "%s%s%s", cause, *output ? "\n" : "", output);
}
