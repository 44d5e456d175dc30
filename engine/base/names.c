#include "engine/base/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct NameEntry {
    const char *name;
    uint32_t length, number;
} NameEntry;

// The entry that holds the name, or the empty one where it belongs. The hash is FNV-1a.
static NameEntry *locate(const NameTable *table, const char *name, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t index = 0; index < length; index++)
        hash = (hash ^ (unsigned char)name[index]) * 16777619U;
    for (hash ^= hash >> 15;; hash++) {
        NameEntry *entry = &table->entries[hash & (table->capacity - 1)];
        if (!entry->name || (entry->length == length && !memcmp(entry->name, name, length)))
            return entry;
    }
}

static void grow(NameTable *table) {
    NameTable old = *table;
    table->capacity = old.capacity ? old.capacity * 4 : 64;
    // A fresh page that is read before it is written would be faulted in twice.
    table->entries = memset(memory_resize(NULL, table->capacity, sizeof(NameEntry)), 0,
                            table->capacity * sizeof(NameEntry));
    for (uint32_t index = 0; index < old.capacity; index++)
        if (old.entries[index].name)
            *locate(table, old.entries[index].name, old.entries[index].length) = old.entries[index];
    free(old.entries);
}

uint32_t names_find(const NameTable *table, const char *name, size_t length) {
    if (!table->count)
        return NAME_ABSENT;
    const NameEntry *entry = locate(table, name, length);
    return entry->name ? entry->number : NAME_ABSENT;
}

void names_set(NameTable *table, const char *name, size_t length, uint32_t number) {
    if (table->count >= table->capacity / 2)
        grow(table);
    NameEntry *entry = locate(table, name, length);
    table->count += !entry->name;
    *entry = (NameEntry){.name = name, .length = (uint32_t)length, .number = number};
}

uint32_t names_intern(NameTable *table, const char *name, uint32_t number) {
    size_t length = strlen(name);
    uint32_t known = names_find(table, name, length);
    if (known == NAME_ABSENT)
        names_set(table, name, length, known = number);
    return known;
}

void names_free(NameTable *table) {
    free(table->entries);
    *table = (NameTable){0};
}
