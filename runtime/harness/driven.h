// A program that tare started: it does what protocol.h's variables ask, and reports to a file.
#pragma once

// Returns the exit status.
int tare_driven_main(void);
