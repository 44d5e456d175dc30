// Writing a file whole or not at all.
#pragma once

#include "engine/base/error.h"

#include <stdio.h>

typedef bool FileWriter(void *context, FILE *file, Error *error);

// Refuses to replace `input`, which may be NULL.
bool write_whole_file(const char *path, const char *input, FileWriter *write, void *context,
                      Error *error);
