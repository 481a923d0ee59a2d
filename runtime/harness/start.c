#include "driven.h"
#include "protocol.h"
#include "registry.h"
#include "standalone.h"

#include <stdlib.h>
#include <tare.h>

int tare_main(int argc, char **argv)
{
    if (!tare_registry_is_complete())
        tare_fail("memory ran out while benchmarks were declared");
    if (!tare_registry_first())
        tare_fail("this program has no benchmark; define one with TARE_BENCHMARK");
    return getenv(VARIABLE_DIRECTORY) ? tare_driven_main() : tare_standalone_main(argc, argv);
}
