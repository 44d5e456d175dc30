#include "engine/base/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct NameEntry {
    const char *name;
    uint32_t length, number;
} NameEntry;

static uint64_t mix(uint64_t hash, uint64_t bytes) {
    hash = (hash ^ bytes) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t four_bytes(const char *at) {
    uint32_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

// Takes eight bytes at a time. The last few may overlap.
static uint32_t hash_of(const char *name, size_t length) {
    uint64_t hash = length, last = 0;
    for (; length > 8; name += 8, length -= 8)
        hash = mix(hash, four_bytes(name) | four_bytes(name + 4) << 32);
    if (length >= 4)
        last = four_bytes(name) | four_bytes(name + length - 4) << 32;
    else
        while (length--)
            last = (last | (unsigned char)name[length]) << 8;
    return (uint32_t)mix(mix(hash, last), 0);
}

// The entry that holds the name, or the empty one where it belongs.
static NameEntry *locate(const NameTable *table, const char *name, size_t length) {
    for (uint32_t hash = hash_of(name, length);; hash++) {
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

// The name's entry, which is added with no number if need be.
static NameEntry *enter(NameTable *table, const char *name, size_t length) {
    if (table->count >= table->capacity / 2)
        grow(table);
    NameEntry *entry = locate(table, name, length);
    if (!entry->name) {
        *entry = (NameEntry){.name = name, .length = (uint32_t)length, .number = NAME_ABSENT};
        table->count++;
    }
    return entry;
}

void names_set(NameTable *table, const char *name, size_t length, uint32_t number) {
    NameEntry *entry = enter(table, name, length);
    entry->name = name;
    entry->number = number;
}

uint32_t names_intern(NameTable *table, const char *name, uint32_t number) {
    NameEntry *entry = enter(table, name, strlen(name));
    if (entry->number == NAME_ABSENT)
        entry->number = number;
    return entry->number;
}

void names_free(NameTable *table) {
    free(table->entries);
    *table = (NameTable){0};
}
