// Running a whole file, and reporting on the run.
#pragma once

#include "engine/check/interpreter/interpreter.h"
#include "engine/driver/pipeline.h"
#include "engine/formats/module.h"

// Runs the passes on every function of the module, then the program. With no arguments, it takes
// those that the file suggests. `notices` may be NULL.
bool interpret_module(Module *module, const PassOptions *options, Execution *execution,
                      Text *notices, Error *error);

// "12 instructions: 2 copies, 1 spill, 1 reload", and the PHIs and saves if there were any.
void print_counts(Text *text, const Counts *counts);
