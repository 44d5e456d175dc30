// Files built into the binary: target descriptions, samples and the schema. See embed.sh.
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *path; // from the top of the source tree
    const char *text; // ends with a NUL that `length` leaves out
    size_t length;
} EmbeddedFile;

// Sorted by path, and ended by an entry whose path is NULL.
extern const EmbeddedFile embedded_files[];

const EmbeddedFile *embedded_find(const char *path);
