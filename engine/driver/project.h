// Every file of a compilation database, as one list of functions with their figures. No code is
// kept: to read a function, open its file.
#pragma once

#include "engine/formats/module.h"
#include "engine/llvm/project/commands.h"

bool project_open(Module *module, const char *path, const Progress *progress, Error *error);

// These take NULL, or a module that is no project.

bool module_is_project(const Module *module);
// How the project compiles the file; NULL if it does not.
const CompileCommand *project_command(const Module *module, const char *path);
// False if one of its files or functions failed.
bool project_succeeded(const Module *module, Error *error);

// The path of the file that has the function.
const char *project_path_of(const Module *module, uint32_t index);
