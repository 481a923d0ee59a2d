// Programs that time themselves and print the result, in Go's benchmark format or Bencher's JSON.
//
// Under the counting engine a nanosecond is an instruction, so the time that such a program prints
// for one iteration is its instructions for one iteration. Nothing marks that part of the run, so
// there is no profile of it.
#pragma once

#include "format/results/results.h"
#include "trial/trial.h"

// Has the trial keep what the program prints.
void printed_prepare(Trial *trial);
// Adds a window for each benchmark that it printed, and returns whether there were any.
bool printed_read(Trial *trial);
// Gives a window the figures that a harness reported, or a failure if the trial needs others.
void printed_fill(const Trial *trial, Window *window, const Benchmark *reported);
