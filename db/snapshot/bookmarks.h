// Steps that the user has marked, named or written about. They belong to a trace.
#pragma once

#include "engine/base/vector.h"

typedef struct Bookmark {
    uint32_t step;
    char *name, *note; // either may be empty
} Bookmark;

// One to a step at most, in the order of the steps. A zeroed list is empty and ready.
typedef struct Bookmarks {
    Bookmark *items;
    uint32_t count, capacity;
    bool unsaved;
} Bookmarks;

// NULL if there is none. A bookmark lasts until the list next changes.
const Bookmark *bookmark_at(const Bookmarks *bookmarks, uint32_t step);
const Bookmark *bookmark_named(const Bookmarks *bookmarks, const char *name);
// How many lie before the step.
uint32_t bookmarks_before(const Bookmarks *bookmarks, uint32_t step);

// Adds one if the step has none. A name or a note that is NULL stays as it is.
void bookmark_set(Bookmarks *bookmarks, uint32_t step, const char *name, const char *note);
void bookmark_remove(Bookmarks *bookmarks, uint32_t step);
void bookmarks_free(Bookmarks *bookmarks);
