// An instruction's Effects, by way of Zydis, and so only through host_call_library().
#pragma once

#include "arch/effects.h"

Effects classify(const uint8_t *bytes, size_t length);
