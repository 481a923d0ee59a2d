// The stubs through which a binary calls functions of other binaries, which have no symbols.
#pragma once

#include "symbol/elf_file.h"
#include "symbol/range_map.h"

typedef struct {
    AddressRange range;
    Elf_Scn *section;
} PltStub;

// Found or not, narrows `same` to the addresses around that give the same answer.
bool plt_find_stub(Elf *binary, uint64_t elf_address, PltStub *stub, AddressRange *same);
// The symbol that it calls, or NULL. A stub for one of the binary's own indirect functions has
// none, and sets `resolver` to that function's address.
const char *plt_stub_target(Elf *binary, const PltStub *stub, uint64_t *resolver);
