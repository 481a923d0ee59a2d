// Says in words why the culprit of an explanation costs more or less.
#pragma once

#include "report/explanation.h"

void sentences_add(Explanation *explanation);
