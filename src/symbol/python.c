#include "symbol/python.h"

#include "model/profile_copier.h"
#include "symbol/jit_names.h"

static bool is_python_function(const Function *function)
{
    return g_str_has_prefix(function->name, PYTHON_FUNCTION_PREFIX);
}

static bool has_names(const Profile *profile)
{
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        if (is_python_function(profile_function(profile, id)))
            return true;
    }
    return false;
}

bool python_lacks_names(const Profile *profile, ModuleSet *modules)
{
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        const Function *function = profile_function(profile, id);
        if (function->module && g_str_equal(function->name, PYTHON_INTERPRETER))
            return !has_names(profile) && module_set_has_recent_python(modules);
    }
    return false;
}

Profile *python_fold_take(Profile *profile)
{
    if (profile_edge_count(profile) || !has_names(profile))
        return profile;
    g_autoptr(Profile) whole = profile;
    Profile *folded = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(folded, whole, NULL);
    size_t count = profile_stack_count(whole);
    g_autofree StackId *places = g_new0(StackId, count);
    g_autofree bool *is_folded = g_new0(bool, count);
    profile_copier_add_costs(copier, STACK_EMPTY, STACK_EMPTY);
    for (StackId stack = 1; stack < count; stack++) {
        StackId caller = profile_stack_caller(whole, stack);
        FrameId id = profile_stack_frame(whole, stack);
        const Frame *frame = profile_frame(whole, id);
        bool is_loop =
            g_str_equal(profile_function(whole, frame->function)->name, PYTHON_INTERPRETER);
        is_folded[stack] = frame->inlined ? is_folded[caller]
                                          : is_loop && caller &&
                                                is_python_function(profile_function(
                                                    whole, profile_stack_function(whole, caller)));
        places[stack] = is_folded[stack] ? places[caller]
                                         : profile_intern_stack(folded, places[caller],
                                                                profile_copier_frame(copier, id));
        profile_copier_add_costs(copier, stack, places[stack]);
        if (!is_folded[stack])
            profile_copier_add_calls(copier, stack, places[stack]);
    }
    profile_copier_add_instructions(copier, 1, NULL);
    return folded;
}
