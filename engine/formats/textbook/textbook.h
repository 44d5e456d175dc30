// The input languages of the teaching machine. Each is a Format's `open`.
#pragma once

#include "engine/formats/module.h"

bool tac_open(Module *module, const char *path, const Progress *progress, Error *error);
bool iloc_open(Module *module, const char *path, const Progress *progress, Error *error);
bool x86_open(Module *module, const char *path, const Progress *progress, Error *error);
bool bril_open(Module *module, const char *path, const Progress *progress, Error *error);
bool bril_open_json(Module *module, const char *path, const Progress *progress, Error *error);
