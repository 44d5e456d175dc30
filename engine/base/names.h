// A map from names to numbers. A zeroed table is empty and ready.
#pragma once

#include "engine/base/memory.h"

#define NAME_ABSENT UINT32_MAX

typedef struct NameTable {
    struct NameEntry *entries;
    uint32_t count, capacity;
} NameTable;

uint32_t names_find(const NameTable *table, const char *name, size_t length);

// Adds or replaces. The table keeps the pointer, so the name must outlive it.
void names_set(NameTable *table, const char *name, size_t length, uint32_t number);
// The name's number; if it has none, it is given this one.
uint32_t names_intern(NameTable *table, const char *name, uint32_t number);
void names_free(NameTable *table);
