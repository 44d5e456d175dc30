// Reading a whole file, and making its text plain.
#pragma once

#include "engine/base/error.h"

enum { LARGEST_FILE = 1 << 30 };

// A path of "-" reads standard input.
bool file_read(const char *path, Text *text, Error *error);

// Drops a byte-order mark, makes every line end with one \n, and turns the tabs that indent a
// line into spaces. Fails on what is not text.
bool text_normalise(Text *text, const char *file, Error *error);
