// A program run without tare: it times its benchmarks and prints a table.
#pragma once

// Returns the exit status.
int tare_standalone_main(int argc, char **argv);
