#include "model/profile_copier.h"

#include "base/files.h"

struct ProfileCopier {
    Profile *into;
    const Profile *from;
    char *root; // or NULL
    size_t *columns;
    uint32_t *functions, *frames; // the new id plus one, or 0 until it is copied
    StackId *stacks;              // STACK_EMPTY until it is copied
    GArray *path;                 // of StackId; scratch space
};

static size_t matching_column(Profile *into, size_t candidates, const Column *column)
{
    for (size_t i = 0; i < candidates; i++) {
        const Column *other = profile_column(into, i);
        if (g_str_equal(other->name, column->name) && g_str_equal(other->unit, column->unit))
            return i;
    }
    return profile_add_column(into, column->name, column->unit);
}

ProfileCopier *profile_copier_without_columns(Profile *into, const Profile *from)
{
    ProfileCopier *copier = g_new(ProfileCopier, 1);
    *copier = (ProfileCopier){
        .into = into,
        .from = from,
        .functions = g_new0(uint32_t, profile_function_count(from)),
        .frames = g_new0(uint32_t, profile_frame_count(from)),
        .stacks = g_new0(StackId, profile_stack_count(from)),
        .path = g_array_new(false, false, sizeof(StackId)),
    };
    if (profile_is_estimated(from))
        profile_mark_estimated(into);
    return copier;
}

ProfileCopier *profile_copier_new(Profile *into, const Profile *from, const char *root)
{
    ProfileCopier *copier = profile_copier_without_columns(into, from);
    copier->root = root ? g_canonicalize_filename(root, NULL) : NULL;
    copier->columns = g_new(size_t, profile_column_count(from));
    size_t existing = profile_column_count(into);
    for (size_t i = 0; i < profile_column_count(from); i++) {
        const Column *column = profile_column(from, i);
        copier->columns[i] = matching_column(into, existing, column);
        profile_count_samples(into, copier->columns[i], column->samples);
    }
    if (!existing && profile_column_count(from))
        profile_set_default_column(into, profile_default_column(from));
    return copier;
}

void profile_copier_free(ProfileCopier *copier)
{
    if (!copier)
        return;
    g_free(copier->root);
    g_free(copier->columns);
    g_free(copier->functions);
    g_free(copier->frames);
    g_free(copier->stacks);
    g_array_unref(copier->path);
    g_free(copier);
}

static const char *copy_path(const ProfileCopier *copier, const char *path)
{
    if (!path || !copier->root || !g_path_is_absolute(path))
        return path;
    // Compilers record paths such as /project/build/../src/a.c.
    g_autofree char *canonical = g_canonicalize_filename(path, "/");
    return profile_intern_string(copier->into, path_below(copier->root, canonical)) ?: path;
}

FunctionId profile_copier_function(ProfileCopier *copier, FunctionId function)
{
    if (!copier->functions[function]) {
        Function copy = *profile_function(copier->from, function);
        copy.module = copy_path(copier, copy.module);
        copy.file = copy_path(copier, copy.file);
        copier->functions[function] = profile_intern_function(copier->into, copy) + 1;
    }
    return copier->functions[function] - 1;
}

FrameId profile_copier_frame(ProfileCopier *copier, FrameId frame)
{
    if (!copier->frames[frame]) {
        Frame copy = *profile_frame(copier->from, frame);
        copy.function = profile_copier_function(copier, copy.function);
        copy.file = copy_path(copier, copy.file);
        copier->frames[frame] = profile_intern_frame(copier->into, copy) + 1;
    }
    return copier->frames[frame] - 1;
}

static StackId push_frame_of(ProfileCopier *copier, StackId stack, StackId caller)
{
    FrameId frame = profile_copier_frame(copier, profile_stack_frame(copier->from, stack));
    return profile_intern_stack(copier->into, caller, frame);
}

StackId profile_copier_stack(ProfileCopier *copier, StackId stack)
{
    g_array_set_size(copier->path, 0);
    for (; stack && !copier->stacks[stack]; stack = profile_stack_caller(copier->from, stack))
        g_array_append_val(copier->path, stack);
    StackId copy = copier->stacks[stack];
    for (size_t i = copier->path->len; i-- > 0;) {
        stack = g_array_index(copier->path, StackId, i);
        copy = copier->stacks[stack] = push_frame_of(copier, stack, copy);
    }
    return copy;
}

StackId profile_copier_graft(ProfileCopier *copier, StackId stack, StackId caller)
{
    g_array_set_size(copier->path, 0);
    for (; stack; stack = profile_stack_caller(copier->from, stack))
        g_array_append_val(copier->path, stack);
    for (size_t i = copier->path->len; i-- > 0;)
        caller = push_frame_of(copier, g_array_index(copier->path, StackId, i), caller);
    return caller;
}

EdgeId profile_copier_edge(ProfileCopier *copier, EdgeId edge, int64_t calls)
{
    const Edge *original = profile_edge(copier->from, edge);
    StackId site = profile_copier_stack(copier, original->site);
    FunctionId callee = profile_copier_function(copier, original->callee);
    return profile_add_edge(copier->into, (Edge){site, callee, original->reentrant, calls});
}

void profile_copier_add_costs(ProfileCopier *copier, StackId stack, StackId target)
{
    for (size_t column = 0; column < profile_column_count(copier->from); column++)
        profile_add_cost(copier->into, target, copier->columns[column],
                         profile_cost(copier->from, stack, column));
}

void profile_copier_add_calls(ProfileCopier *copier, StackId stack, StackId target)
{
    profile_add_calls(copier->into, target, profile_calls(copier->from, stack));
}

void profile_copier_add_instructions(ProfileCopier *copier, double factor, const bool *omitted)
{
    for (size_t i = 0; i < profile_instruction_count(copier->from); i++) {
        Instruction copy = *profile_instruction(copier->from, i);
        if (omitted && omitted[copy.function])
            continue;
        copy.function = profile_copier_function(copier, copy.function);
        copy.frame = profile_copier_frame(copier, copy.frame);
        if (factor != 1)
            copy.count = cost_round((double)copy.count * factor);
        profile_add_instruction(copier->into, copy);
    }
}

void profile_copier_add_edge(ProfileCopier *copier, EdgeId edge)
{
    EdgeId copy = profile_copier_edge(copier, edge, profile_edge(copier->from, edge)->calls);
    for (size_t column = 0; column < profile_column_count(copier->from); column++)
        profile_add_edge_cost(copier->into, copy, copier->columns[column],
                              profile_edge_cost(copier->from, edge, column));
}
