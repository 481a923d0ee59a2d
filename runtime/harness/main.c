// Alone in its object file, so that the linker takes it only for a program without a main().
#include <tare.h>

TARE_API int main(int argc, char **argv)
{
    return tare_main(argc, argv);
}
