#include "trace/type.h"

static const Type *behind(const Type *type)
{
    return type->kind == TYPE_ALIAS ? type->target : NULL;
}

const char *type_spelling(const Type *type)
{
    while (type && !type->name)
        type = behind(type);
    return type ? type->name : NULL;
}

bool type_is_called(const Type *type, const char *name)
{
    while (type && g_strcmp0(type->name, name) != 0)
        type = behind(type);
    return type;
}

const Type *type_pointee(const Type *type)
{
    TypeKind kind = type->real->kind;
    if (kind == TYPE_FUNCTION)
        return type;
    return kind == TYPE_POINTER || kind == TYPE_ARRAY ? type->real->target : NULL;
}

bool type_is_argument_list(const Type *type)
{
    return type->real->kind == TYPE_ARRAY && type_is_called(type->real->target, ARGUMENT_LIST_TAG);
}
