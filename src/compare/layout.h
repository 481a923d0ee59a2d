// A change in a count that only the places of data in memory caused.
//
// Where a string lies in its page decides which loop strcmp takes, and what lies after a block
// decides whether realloc copies it. An edit elsewhere can move both. The profiles then show the
// user's own code running the same instructions, and all of the change inside the C library.
#pragma once

#include "model/profile.h"

// Whether the two exact profiles differ in that way, and their instructions by about `ratio`.
bool layout_explains(const Profile *base, const Profile *head, double ratio);
