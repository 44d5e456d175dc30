// What the parts of the validator share. validate.c gives their order.
#pragma once

#include "db/saved/spans.h"
#include "db/saved/validate.h"
#include "engine/base/bits.h"
#include "engine/base/names.h"

typedef struct KnownEntry {
    bool exists, label;
    uint32_t position, block, first_step, origin;
    uint32_t label_before; // the id of the nearest, which may be a block's that has gone
} KnownEntry;

// One version of a register's link to another.
typedef struct RegisterLink {
    uint32_t since, reg, parent, merged_into;
} RegisterLink;

typedef struct Validator {
    Database *database;
    const Progress *progress;
    Error *error;
    const char *table; // the one being read
    uint32_t row;      // how many of its rows came before

    uint32_t last_step, entry_count, register_count, subregister_count;
    bool observed;
    Numbers pass_ends;
    VECTOR(KnownEntry) entries; // by id
    uint32_t last_label;
    Bits ids[MEANING_COUNT]; // those that exist, for each meaning that has no rule of its own
    NameTable banks;
    Arena arena;

    Spans lives[TABLE_COUNT]; // of the things in each table with versions, but for segments
    VECTOR(RegisterLink) links;
    VECTOR(SegmentRow) segments; // with points in place of slots
} Validator;

// Fails, naming the table, unless the condition holds.
bool expect(Validator *validator, bool condition, const char *otherwise);

static inline const KnownEntry *known_entry(const Validator *validator, uint32_t id) {
    bool known = id < validator->entries.count && validator->entries.items[id].exists;
    return known ? &validator->entries.items[id] : NULL;
}

// Whether the number is one that the meaning allows.
bool is_allowed(const Validator *validator, unsigned meaning, uint32_t number);

// consistency.c: that what the rows say agrees at every step.
bool check_instruction(Validator *validator, const void *row);
bool check_block(Validator *validator, const void *row);
bool check_virtual(Validator *validator, const void *row);
bool check_segment(Validator *validator, const void *row);
bool check_access(Validator *validator, const void *row);
bool check_step(Validator *validator, const void *row);
bool check_links(Validator *validator);
bool check_ranges(Validator *validator);
