// The entries lie in the order of their adding, and after them an index that is small enough to
// stay in the cache. Each of its slots is 0, or holds 1 + an entry's place below the rest of its
// hash.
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

static uint32_t *slots_of(const NameTable *table) {
    return (uint32_t *)(table->entries + table->capacity / 2);
}

static NameEntry *entry_in(const NameTable *table, uint32_t slot) {
    return &table->entries[(slot & (table->capacity - 1)) - 1];
}

// The slot that leads to the name, or the empty one where it belongs.
static inline uint32_t *locate(const NameTable *table, const char *name, size_t length,
                               uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        uint32_t *slot = &slots_of(table)[at & (table->capacity - 1)];
        if (!*slot ||
            ((*slot ^ hash) < table->capacity && entry_in(table, *slot)->length == length &&
             !memcmp(entry_in(table, *slot)->name, name, length)))
            return slot;
    }
}

static uint32_t slot_for(const NameTable *table, uint32_t hash, uint32_t place) {
    return (hash & ~(table->capacity - 1)) | (place + 1);
}

static void grow(NameTable *table) {
    table->capacity = table->capacity ? table->capacity * 4 : 64;
    table->entries =
        memory_resize(table->entries, table->capacity, sizeof(NameEntry) / 2 + sizeof(uint32_t));
    memset(slots_of(table), 0, table->capacity * sizeof(uint32_t));
    for (uint32_t place = 0; place < table->count; place++) {
        const NameEntry *entry = &table->entries[place];
        uint32_t hash = hash_of(entry->name, entry->length);
        *locate(table, entry->name, entry->length, hash) = slot_for(table, hash, place);
    }
}

uint32_t names_find(const NameTable *table, const char *name, size_t length) {
    uint32_t slot = table->count ? *locate(table, name, length, hash_of(name, length)) : 0;
    return slot ? entry_in(table, slot)->number : NAME_ABSENT;
}

// The name's entry, which is added with no number if need be.
static NameEntry *enter(NameTable *table, const char *name, size_t length) {
    if (table->count >= table->capacity / 2)
        grow(table);
    uint32_t hash = hash_of(name, length), *slot = locate(table, name, length, hash);
    if (!*slot) {
        *slot = slot_for(table, hash, table->count);
        table->entries[table->count++] =
            (NameEntry){.name = name, .length = (uint32_t)length, .number = NAME_ABSENT};
    }
    return entry_in(table, *slot);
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
