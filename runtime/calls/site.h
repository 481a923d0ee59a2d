// Names the place of a call so that tare can find it in the program's files afterwards.
#pragma once

#include "objects.h"
#include "recording.h"

// What to add to an address in the object to get a record's site, or 0 if there is no more room.
uint64_t site_offset_of(const Object *object, Control *control);
