// Why something failed, and where. A function that can fail takes an Error as its last argument.
#pragma once

#include "engine/base/text.h"

typedef struct Location {
    const char *file;
    uint32_t line, column; // from 1; 0 when unknown. The column counts characters.
} Location;

// Owns no memory, so it needs no cleaning up. The message and the excerpt show an invisible
// character as <U+200B>.
typedef struct Error {
    char file[1024];
    uint32_t line, column;
    char message[2048];
    char excerpt[256]; // the part of the line around the column, or empty
    uint32_t excerpt_column;
    bool usage;     // the options are at fault, not the input
    bool cancelled; // the user stopped the work
} Error;

// These return false, so that a failing function can end with `return fail(...)`.
bool fail(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_at(Error *error, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
bool fail_at_list(Error *error, Location location, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);
bool fail_usage(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_cancelled(Error *error);

// The line and column of a byte in a file's text.
Location location_in(const char *file, const char *source, size_t offset);

// Fills in the excerpt from the whole text of the error's file. An error that has only a line
// gets the column where that line's text starts.
void error_quote(Error *error, const char *source);

// "file:line:column: cause", then the excerpt and a caret on lines of their own, if there is one.
void error_print(Text *text, const Error *error);
