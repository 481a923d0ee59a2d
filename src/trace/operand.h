// The names in a description, as the integers that the recorder is to read.
#pragma once

#include "trace/form.h"

// `text` is a number, a parameter or a member; NULL leaves the operand as none. `field` stays where
// it is, since a member's offset is stored there later.
bool operand_resolve(const Scope *scope, const char *text, bool may_be_result, Operand *field,
                     GError **error);
// Sets the step's length, scale, room and filled.
bool operands_resolve_extent(const Scope *scope, const Description *description, Step *step,
                             GError **error);
// Sets a choice's selector and mask, from "NAME", "NAME & CONSTANT" or "*".
bool operand_resolve_selector(const Scope *scope, const char *text, Form *choice, GError **error);
