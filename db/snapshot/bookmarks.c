#include "db/snapshot/bookmarks.h"

#include <string.h>

uint32_t bookmarks_before(const Bookmarks *bookmarks, uint32_t step) {
    uint32_t low = 0;
    for (uint32_t stride = UINT32_C(1) << 30; stride; stride /= 2)
        if (low + stride <= bookmarks->count && bookmarks->items[low + stride - 1].step < step)
            low += stride;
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
    if (!bookmark_at(bookmarks, step)) {
        vector_push(bookmarks, (Bookmark){0});
        memmove(&bookmarks->items[index + 1], &bookmarks->items[index],
                (bookmarks->count - 1 - index) * sizeof(Bookmark));
        bookmarks->items[index] = (Bookmark){.step = step};
    }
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
    memmove(&bookmarks->items[index], &bookmarks->items[index + 1],
            (--bookmarks->count - index) * sizeof(Bookmark));
    bookmarks->unsaved = true;
}

void bookmarks_free(Bookmarks *bookmarks) {
    vector_each (Bookmark, bookmark, bookmarks) {
        free(bookmark->name);
        free(bookmark->note);
    }
    vector_free(bookmarks);
}
