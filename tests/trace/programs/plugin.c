// Brings the library in as a dependency that the rest of the process cannot see.
#include "shop.h"

int plugin_run(int a, int b)
{
    return shop_add(a, b);
}
