// Says in words why the culprit of an explanation costs more or less.
#pragma once

#include "report/explanation.h"

// `functions` are those that the explanation was made from.
void sentences_add(Explanation *explanation, const GPtrArray *functions);
