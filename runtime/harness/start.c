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
    if (getenv(VARIABLE_DIRECTORY))
        return tare_driven_main();
    if (!tare_registry_first())
        tare_fail("this program has no benchmark; define one with TARE_BENCHMARK");
    return tare_standalone_main(argc, argv);
}
