// A log's lines as LLVM wrote them, without what a terminal or a build server has added.
#pragma once

#include "engine/base/text.h"

#include <stdio.h>
#include <sys/types.h>

#define BANNER "*** IR Dump "
#define OPENING "# Machine code for function "
#define SECTION "********** "
#define CLOSING "# End machine code for function "

enum { LONGEST_LINE_MB = 64, LONGEST_PREFIX = 512 };

// Zeroed but for `file`, it is ready. Free `line` afterwards.
typedef struct LineReader {
    FILE *file;
    char *line;
    size_t capacity;
    off_t offset;                // of the next line
    char prefix[LONGEST_PREFIX]; // what stood before the last banner or opening of a dump
    bool after_banner;
    bool unended;  // the last one read has no line end
    bool has_zero; // it has a zero byte, and so seems to end there
    bool too_long; // reading stopped at a line past the limit
} LineReader;

// The next line with no space or line end after it, or NULL. It lasts until the next call.
char *log_next_line(LineReader *reader);
