// C, C++, Rust and LLVM IR: compiled to MIR or a log by the installed tools, then read as that.
#pragma once

#include "engine/formats/module.h"

// Part of the error for a file that compiles, but only to data.
#define NO_FUNCTION "it compiles to no function"

bool compiled_open_c(Module *module, const char *path, const Progress *progress, Error *error);
bool compiled_open_cxx(Module *module, const char *path, const Progress *progress, Error *error);
bool compiled_open_rust(Module *module, const char *path, const Progress *progress, Error *error);
bool compiled_open_ir(Module *module, const char *path, const Progress *progress, Error *error);
