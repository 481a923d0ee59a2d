// tare-filecheck, which takes FileCheck's place in a test suite. It is a program of its own so that
// it loads only the libraries that checking needs.
#include "check/frontend.h"

int main(G_GNUC_UNUSED int argc, char **argv)
{
    return check_frontend_run("tare-filecheck", TYPOS_WARN, argv + 1);
}
