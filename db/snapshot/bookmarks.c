#include "db/snapshot/bookmarks.h"

#include <string.h>

uint32_t bookmarks_before(const Bookmarks *bookmarks, uint32_t step) {
    uint32_t low = 0;
    bisect(low, bookmarks->count, bookmarks->items[low].step < step);
    return low;
}

const Bookmark *bookmark_at(const Bookmarks *bookmarks, uint32_t step) {
    uint32_t index = bookmarks_before(bookmarks, step);
    bool found = index < bookmarks->count && bookmarks->items[index].step == step;
    return found ? &bookmarks->items[index] : NULL;
}

const Bookmark *bookmark_named(const Bookmarks *bookmarks, const char *name) {
    vector_each (const Bookmark, bookmark, bookmarks)
        if (*name && !strcmp(bookmark->name, name))
            return bookmark;
    return NULL;
}

static void replace(char **kept, const char *fresh) {
    if (*kept && !fresh)
        return;
    char *copy = memory_string(fresh ? fresh : "");
    free(*kept);
    *kept = copy;
}

void bookmark_set(Bookmarks *bookmarks, uint32_t step, const char *name, const char *note) {
    uint32_t index = bookmarks_before(bookmarks, step);
    if (!bookmark_at(bookmarks, step))
        vector_insert(bookmarks, index, (Bookmark){.step = step});
    replace(&bookmarks->items[index].name, name);
    replace(&bookmarks->items[index].note, note);
    bookmarks->unsaved = true;
}

void bookmark_remove(Bookmarks *bookmarks, uint32_t step) {
    if (!bookmark_at(bookmarks, step))
        return;
    uint32_t index = bookmarks_before(bookmarks, step);
    free(bookmarks->items[index].name);
    free(bookmarks->items[index].note);
    vector_remove(bookmarks, index);
    bookmarks->unsaved = true;
}

void bookmarks_free(Bookmarks *bookmarks) {
    vector_each (Bookmark, bookmark, bookmarks) {
        free(bookmark->name);
        free(bookmark->note);
    }
    vector_free(bookmarks);
}
