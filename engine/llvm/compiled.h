// C, C++ and LLVM IR: compiled to MIR by the installed clang and llc, then read as that.
#pragma once

#include "engine/formats/module.h"

bool compiled_open_c(Module *module, const char *path, const Progress *progress, Error *error);
bool compiled_open_cxx(Module *module, const char *path, const Progress *progress, Error *error);
bool compiled_open_ir(Module *module, const char *path, const Progress *progress, Error *error);
