// Loads a library, calls it and unloads it, over and over, as a host of plug-ins does.
#include <dlfcn.h>
#include <stdio.h>

enum { ROUNDS = 3000 };

int main(void)
{
    static const unsigned char TEXT[64];
    unsigned long sum = 0;
    for (int i = 0; i < ROUNDS; i++) {
        void *library = dlopen("libz.so.1", RTLD_NOW);
        unsigned long (*checksum)(unsigned long, const unsigned char *, unsigned) =
            library ? dlsym(library, "crc32") : NULL;
        if (!checksum)
            return 1;
        sum = checksum(sum, TEXT, sizeof TEXT);
        dlclose(library);
    }
    printf("%lu\n", sum);
    return 0;
}
