// Has llc make assembly of code that passwalk allocated.
#pragma once

#include "engine/llvm/assembly/assembly.h"

#define NO_ASSEMBLY "assembly is made only of C, C++, Rust, LLVM IR or a whole MIR file"

// Whether the passes have left only physical registers.
bool assembly_is_ready(Function *function, Error *error);
// Adds what llc makes of the module's MIR, which must be allocated.
bool assembly_finish(Text *assembly, const Module *module, const Text *mir,
                     const Progress *progress, Error *error);
// The same for one function, as lines that have their entries but no source lines.
bool assembly_finish_function(AssemblyLines *lines, Arena *arena, const Module *module,
                              Function *function, const Progress *progress, Error *error);
