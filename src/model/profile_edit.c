#include "model/profile_edit.h"

#include "base/text.h"
#include "model/id_groups.h"
#include "model/profile_analysis.h"
#include "model/profile_copier.h"

static void copy_stack(ProfileCopier *copier, StackId stack, StackId target)
{
    profile_copier_add_costs(copier, stack, target);
    profile_copier_add_calls(copier, stack, target);
}

static void copy_all(Profile *into, const Profile *from, const char *root)
{
    g_autoptr(ProfileCopier) copier = profile_copier_new(into, from, root);
    for (StackId stack = 0; stack < profile_stack_count(from); stack++)
        copy_stack(copier, stack, profile_copier_stack(copier, stack));
    profile_copier_add_instructions(copier, 1, NULL);
    for (EdgeId edge = 0; edge < profile_edge_count(from); edge++)
        profile_copier_add_edge(copier, edge);
}

Profile *profile_copy(const Profile *profile)
{
    return profile_relative_to(profile, NULL);
}

void profile_merge(Profile *into, const Profile *from)
{
    copy_all(into, from, NULL);
}

Profile *profile_relative_to(const Profile *profile, const char *root)
{
    Profile *result = profile_new();
    copy_all(result, profile, root);
    return result;
}

Profile *profile_only_column(const Profile *profile, size_t column)
{
    Profile *result = profile_new();
    const Column *kept = profile_column(profile, column);
    profile_count_samples(result, profile_add_column(result, kept->name, kept->unit),
                          kept->samples);
    g_autoptr(ProfileCopier) copier = profile_copier_without_columns(result, profile);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        StackId copy = profile_copier_stack(copier, stack);
        profile_add_cost(result, copy, 0, profile_cost(profile, stack, column));
        profile_copier_add_calls(copier, stack, copy);
    }
    profile_copier_add_instructions(copier, 1, NULL);
    for (EdgeId edge = 0; edge < profile_edge_count(profile); edge++) {
        EdgeId copy = profile_copier_edge(copier, edge, profile_edge(profile, edge)->calls);
        profile_add_edge_cost(result, copy, 0, profile_edge_cost(profile, edge, column));
    }
    return result;
}

// Rounds running sums, one function after another, so that many small costs do not vanish.
static void scale_self_costs(Profile *result, ProfileCopier *copier, const Profile *profile,
                             double factor)
{
    size_t count = profile_stack_count(profile);
    g_autofree uint32_t *leaves = g_new0(uint32_t, count);
    for (StackId stack = 1; stack < count; stack++)
        leaves[stack] = profile_stack_function(profile, stack) + 1;
    g_auto(IdGroups) by_leaf =
        id_groups_make(leaves, 0, count, profile_function_count(profile) + 1);

    for (size_t column = 0; column < profile_column_count(profile); column++) {
        int64_t sum = 0, given = 0;
        for (size_t i = 0; i < count; i++) {
            sum = cost_add(sum, profile_cost(profile, by_leaf.ids[i], column));
            int64_t due = cost_round((double)sum * factor);
            if (due != given)
                profile_add_cost(result, profile_copier_stack(copier, by_leaf.ids[i]), column,
                                 cost_subtract(due, given));
            given = due;
        }
    }
}

Profile *profile_scaled(const Profile *profile, double factor)
{
    Profile *result = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(result, profile, NULL);
    scale_self_costs(result, copier, profile, factor);
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        int64_t calls = cost_round((double)profile_calls(profile, stack) * factor);
        if (calls)
            profile_add_calls(result, profile_copier_stack(copier, stack), calls);
    }
    profile_copier_add_instructions(copier, factor, NULL);
    for (EdgeId edge = 0; edge < profile_edge_count(profile); edge++) {
        int64_t calls = cost_round((double)profile_edge(profile, edge)->calls * factor);
        EdgeId copy = profile_copier_edge(copier, edge, calls);
        for (size_t column = 0; column < profile_column_count(profile); column++) {
            double cost = (double)profile_edge_cost(profile, edge, column);
            profile_add_edge_cost(result, copy, column, cost_round(cost * factor));
        }
    }
    return result;
}

// A part of a sampled profile rests on that part of its samples.
static void reduce_samples(Profile *part, const Profile *whole)
{
    for (size_t column = 0; column < profile_column_count(part); column++) {
        int64_t samples = profile_column(part, column)->samples;
        double total = (double)profile_total(whole, column);
        if (!samples || total <= 0)
            continue;
        int64_t kept = cost_round((double)samples * (double)profile_total(part, column) / total);
        profile_count_samples(part, column, CLAMP(kept, 1, samples) - samples);
    }
}

Profile *profile_under(const Profile *profile, const char *glob)
{
    g_autoptr(Profile) estimate = NULL;
    profile = profile_as_stacks(profile, &estimate);
    g_autofree bool *is_root = g_new(bool, profile_function_count(profile));
    for (FunctionId function = 0; function < profile_function_count(profile); function++)
        is_root[function] = text_matches(glob, profile_function(profile, function)->name);

    Profile *result = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(result, profile, NULL);
    g_autofree StackId *kept = g_new0(StackId, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        StackId caller = kept[profile_stack_caller(profile, stack)];
        if (!caller && !is_root[profile_stack_function(profile, stack)])
            continue;
        FrameId frame = profile_copier_frame(copier, profile_stack_frame(profile, stack));
        kept[stack] = profile_intern_stack(result, caller, frame);
        copy_stack(copier, stack, kept[stack]);
    }
    reduce_samples(result, profile);
    return result;
}

// By stack: whether it passes through a function that `pattern` selects.
static bool *find_passing(const Profile *profile, const char *pattern, GError **error)
{
    g_autofree bool *selected = profile_select_functions(profile, pattern, error);
    if (!selected)
        return NULL;
    bool *passes = g_new0(bool, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        passes[stack] = passes[profile_stack_caller(profile, stack)] ||
                        selected[profile_stack_function(profile, stack)];
    return passes;
}

Profile *profile_filtered(const Profile *profile, const char *focus, const char *ignore,
                          GError **error)
{
    g_autoptr(Profile) estimate = NULL;
    profile = profile_as_stacks(profile, &estimate);
    g_autofree bool *focused = focus ? find_passing(profile, focus, error) : NULL;
    if (focus && !focused)
        return NULL;
    g_autofree bool *ignored = ignore ? find_passing(profile, ignore, error) : NULL;
    if (ignore && !ignored)
        return NULL;

    Profile *result = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(result, profile, NULL);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++)
        if ((!focused || focused[stack]) && !(ignored && ignored[stack]) &&
            (profile_has_cost(profile, stack) || profile_calls(profile, stack)))
            copy_stack(copier, stack, profile_copier_stack(copier, stack));
    reduce_samples(result, profile);
    return result;
}

const Profile *profile_as_stacks(const Profile *profile, Profile **estimate)
{
    *estimate = profile_edge_count(profile) ? profile_with_stacks(profile) : NULL;
    return *estimate ?: profile;
}
