#include "symbol/dwarf_names.h"

#include "symbol/demangle.h"
#include "symbol/keyed_array.h"

#include <dwarf.h>

// Bounds on what a damaged file can ask for with references that run in a circle.
enum { MAX_REFERENCES = 16, MAX_STEPS = 400 };

struct DwarfNames {
    GHashTable *children;       // a DIE's position in memory to a GArray of Child
    GHashTable *unit_has_types; // by its position
    unsigned steps_left;        // for the name being composed
};

typedef struct {
    uint64_t position;
    Dwarf_Die die;
} Child;

static const char *const BASE_TYPE_SPELLINGS[][2] = {
    {"short int", "short"},
    {"long int", "long"},
    {"long long int", "long long"},
    {"short unsigned int", "unsigned short"},
    {"long unsigned int", "unsigned long"},
    {"long long unsigned int", "unsigned long long"},
    {"__int128 unsigned", "unsigned __int128"},
};

static void append_scoped(DwarfNames *names, GString *out, Dwarf_Die *die);
static void append_type(DwarfNames *names, GString *out, Dwarf_Die *owner, bool is_outermost);

DwarfNames *dwarf_names_new(void)
{
    DwarfNames *names = g_new0(DwarfNames, 1);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    names->unit_has_types = g_hash_table_new(NULL, NULL);
    return names;
}

void dwarf_names_free(DwarfNames *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->children);
    g_hash_table_unref(names->unit_has_types);
    g_free(names);
}

static bool take_step(DwarfNames *names)
{
    if (names->steps_left == 0)
        return false;
    names->steps_left--;
    return true;
}

static bool follow(Dwarf_Die *die, int attribute_name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(die, attribute_name, &attribute), target) != NULL;
}

// The declaration, which is the DIE that stands in the function's own scope.
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int i = 0; i < MAX_REFERENCES; i++) {
        if (!follow(&die, DW_AT_abstract_origin, &die) && !follow(&die, DW_AT_specification, &die))
            break;
    }
    return die;
}

static GArray *children_of(DwarfNames *names, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;
    children = g_array_new(false, false, sizeof(Child));
    Child child;
    for (int end = dwarf_child(parent, &child.die); !end;
         end = dwarf_siblingof(&child.die, &child.die)) {
        child.position = (uintptr_t)child.die.addr;
        g_array_append_val(children, child);
    }
    g_hash_table_insert(names->children, parent->addr, children);
    return children;
}

static bool is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// DWARF has no link to the parent, so this descends from the unit. Blocks are not scopes. False at
// the top level. `ordinal` counts the unnamed classes up to and including `die` in its block.
static bool find_scope(DwarfNames *names, Dwarf_Die *die, Dwarf_Die *scope, unsigned *ordinal)
{
    Dwarf_Die parent;
    bool found = false;
    if (!dwarf_diecu(die, &parent, NULL, NULL))
        return false;
    for (;;) {
        GArray *children = children_of(names, &parent);
        size_t count = keyed_array_count_up_to(children, (uintptr_t)die->addr);
        if (count == 0)
            return false;
        parent = g_array_index(children, Child, count - 1).die;
        if (parent.addr == die->addr) {
            for (size_t i = 0; found && ordinal && i < count; i++) {
                Dwarf_Die *sibling = &g_array_index(children, Child, i).die;
                *ordinal += is_class(sibling) && !dwarf_hasattr(sibling, DW_AT_name);
            }
            return found;
        }
        if (dwarf_tag(&parent) != DW_TAG_lexical_block) {
            *scope = parent;
            found = true;
        }
    }
}

static char *demangled_linker_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (!name)
        name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
    bool is_mangled = name && (g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R"));
    return is_mangled ? demangle(name) : NULL;
}

static bool points_to_const(Dwarf_Die *parameter)
{
    Dwarf_Die type;
    if (!follow(parameter, DW_AT_type, &type) || dwarf_peel_type(&type, &type) != 0)
        return false;
    return follow(&type, DW_AT_type, &type) && dwarf_tag(&type) == DW_TAG_const_type;
}

static void append_parameters(DwarfNames *names, GString *out, Dwarf_Die *function)
{
    const char *separator = "", *qualifier = "";
    Dwarf_Die child;
    g_string_append_c(out, '(');
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters)
            continue;
        if (dwarf_hasattr(&child, DW_AT_artificial)) {
            qualifier = points_to_const(&child) ? " const" : qualifier;
            continue;
        }
        g_string_append(out, separator);
        separator = ", ";
        if (tag == DW_TAG_formal_parameter)
            append_type(names, out, &child, true);
        else
            g_string_append(out, "...");
    }
    g_string_append_printf(out, ")%s", qualifier);
}

static void append_base_type(GString *out, const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(BASE_TYPE_SPELLINGS); i++) {
        if (g_str_equal(name, BASE_TYPE_SPELLINGS[i][0]))
            name = BASE_TYPE_SPELLINGS[i][1];
    }
    g_string_append(out, name ? name : "?");
}

static const char *type_suffix(int tag, bool is_outermost)
{
    switch (tag) {
    case DW_TAG_pointer_type:
        return "*";
    case DW_TAG_reference_type:
        return "&";
    case DW_TAG_rvalue_reference_type:
        return "&&";
    case DW_TAG_ptr_to_member_type:
        return " ::*";
    case DW_TAG_array_type:
        return " []";
    case DW_TAG_const_type:
        return is_outermost ? "" : " const";
    case DW_TAG_volatile_type:
        return is_outermost ? "" : " volatile";
    case DW_TAG_typedef:
    case DW_TAG_restrict_type:
        return "";
    default:
        return NULL;
    }
}

// The type of `owner`. A parameter's outermost qualifiers are no part of the function's type.
static void append_type(DwarfNames *names, GString *out, Dwarf_Die *owner, bool is_outermost)
{
    Dwarf_Die type, target;
    if (!take_step(names) || !follow(owner, DW_AT_type, &type)) {
        g_string_append(out, "void");
        return;
    }
    int tag = dwarf_tag(&type);
    const char *suffix = type_suffix(tag, is_outermost);
    bool has_target = suffix && follow(&type, DW_AT_type, &target);
    if (tag == DW_TAG_base_type) {
        append_base_type(out, dwarf_diename(&type));
    } else if (has_target && *suffix && dwarf_tag(&target) == DW_TAG_subroutine_type) {
        append_type(names, out, &target, false);
        g_string_append_printf(out, " (%s)", suffix);
        append_parameters(names, out, &target);
    } else if (!suffix || (tag == DW_TAG_typedef && has_target && is_class(&target) &&
                           !dwarf_diename(&target))) {
        append_scoped(names, out, &type);
    } else {
        append_type(names, out, &type, is_outermost && !*suffix);
        g_string_append(out, suffix);
    }
}

static bool is_lambda(Dwarf_Die *type)
{
    Dwarf_Die child;
    for (int end = dwarf_child(type, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const char *name = dwarf_diename(&child);
        if (name && g_str_has_prefix(name, "operator()"))
            return true;
    }
    return false;
}

// Neither main nor a function with C linkage is mangled.
static bool has_plain_name(DwarfNames *names, Dwarf_Die *declaration)
{
    Dwarf_Die scope;
    return dwarf_hasattr(declaration, DW_AT_external) &&
           (!find_scope(names, declaration, &scope, NULL) || !is_class(&scope)) &&
           !strchr(dwarf_diename(declaration) ?: "", '<');
}

static void append_scoped(DwarfNames *names, GString *out, Dwarf_Die *die)
{
    bool is_function = dwarf_tag(die) == DW_TAG_subprogram;
    g_autofree char *linker_name = is_function ? demangled_linker_name(die) : NULL;
    Dwarf_Die declaration = declaration_of(*die), scope;
    const char *name = dwarf_diename(&declaration);
    if (linker_name || (name && is_function && has_plain_name(names, &declaration))) {
        g_string_append(out, linker_name ? linker_name : name);
        return;
    }

    unsigned ordinal = 0;
    if (take_step(names) && find_scope(names, &declaration, &scope, name ? NULL : &ordinal)) {
        append_scoped(names, out, &scope);
        g_string_append(out, "::");
    }
    if (name)
        g_string_append(out, name);
    else if (dwarf_tag(die) == DW_TAG_namespace)
        g_string_append(out, "(anonymous namespace)");
    else
        g_string_append_printf(out, "{%s#%u}", is_lambda(die) ? "lambda" : "unnamed type",
                               MAX(ordinal, 1));
    if (is_function)
        append_parameters(names, out, &declaration);
}

static int language_of(Dwarf_Die *die)
{
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

// Link-time optimisation mixes languages in a unit, and units shared between files state none.
static bool is_cplusplus(Dwarf_Die *function, Dwarf_Die *declaration)
{
    int language = language_of(declaration);
    if (language < 0)
        language = language_of(function);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

// -g1 and -gline-tables-only leave out scopes and parameters along with types.
static bool has_types(DwarfNames *names, Dwarf_Die *declaration)
{
    Dwarf_Die unit;
    void *known = NULL;
    if (!dwarf_diecu(declaration, &unit, NULL, NULL) ||
        g_hash_table_lookup_extended(names->unit_has_types, unit.addr, NULL, &known))
        return known != NULL;
    GArray *children = children_of(names, &unit);
    bool found = false;
    for (size_t i = 0; i < children->len && !found; i++) {
        int tag = dwarf_tag(&g_array_index(children, Child, i).die);
        found = tag == DW_TAG_base_type || tag == DW_TAG_imported_unit;
    }
    g_hash_table_insert(names->unit_has_types, unit.addr, GINT_TO_POINTER(found));
    return found;
}

char *dwarf_names_function(DwarfNames *names, Dwarf_Die *function, bool *is_composed)
{
    *is_composed = false;
    char *linker_name = demangled_linker_name(function);
    if (linker_name)
        return linker_name;

    Dwarf_Die declaration = declaration_of(*function);
    const char *name = dwarf_diename(&declaration);
    if (!name || !is_cplusplus(function, &declaration) || !has_types(names, &declaration) ||
        (dwarf_hasattr(&declaration, DW_AT_artificial) && name[0] == '_'))
        return g_strdup(name);

    GString *out = g_string_new(NULL);
    names->steps_left = MAX_STEPS;
    append_scoped(names, out, &declaration);
    *is_composed = true;
    return g_string_free(out, false);
}
