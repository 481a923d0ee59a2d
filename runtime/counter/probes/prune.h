// Bounding the tree. When it grows too large, the contexts with least cost give their counts to a
// frame for the same function directly under their nearest costly caller, at place_omitted. Each
// instruction's count and each function's calls stay exact.
#pragma once

// Settles or prunes if it is time to. Any node but the running context and its callers may go.
void prune_make_room(void);

// Settles, and prunes to what is worth reading.
void prune_for_writing(void);
