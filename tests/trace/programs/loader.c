// Loads each library that it is given in turn, calls the named function in it, and unloads it.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*function)(int, int) = library ? dlsym(library, argv[1]) : NULL;
        if (!function)
            return 1;
        printf("%d\n", function(i, 40));
        dlclose(library);
    }
    return 0;
}
