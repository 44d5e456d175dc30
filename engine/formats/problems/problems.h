// Problems without code, as exams give them. Each is a Format's `open`.
#pragma once

#include "engine/formats/module.h"

bool graph_open(Module *module, const char *path, const Progress *progress, Error *error);
bool dimacs_open(Module *module, const char *path, const Progress *progress, Error *error);
bool dot_open(Module *module, const char *path, const Progress *progress, Error *error);
bool intervals_open(Module *module, const char *path, const Progress *progress, Error *error);

// False for these.
bool module_has_code(const Module *module);
// The module may be NULL.
bool is_bare_graph(const Module *module);
