// Writes a file whole or not at all.
#pragma once

#include "engine/base/error.h"

#include <stdio.h>

// Need not check its writes: the stream's errors are found afterwards.
typedef bool FileWriter(void *context, FILE *file, Error *error);

// Says whether the plain file at `path` may be replaced.
typedef bool FileGuard(void *context, const char *path, Error *error);

// A full disk, a kill or a writer that fails leaves what was at `path` as it was. A symbolic link
// stays a link, and a file that is replaced keeps its permissions. `guard` may be NULL. It is
// asked before the writing and again after it, while other guarded writers to the folder wait.
bool file_write_whole(const char *path, FileGuard *guard, FileWriter *write, void *context,
                      Error *error);

// Whether both names lead to one existing file. `input` may be NULL, or "-" for standard input.
bool file_is_input(const char *path, const char *input);
