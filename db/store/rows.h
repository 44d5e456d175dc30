// A structure for the rows of each table in tables.h, and what can be done with any row.
//
// A row owns its strings and lists, unless it was put together only to be written.
#pragma once

#include "engine/base/vector.h"

// A row with versions starts with these. A zeroed row stands for no version at all.
typedef struct Lifetime {
    uint32_t since, until;
} Lifetime;

// What a number stands for, and so which values it may have in a file.
typedef enum Meaning {
    ANY_NUMBER, // nothing is looked up by it, or its table has a check of its own
    A_STEP,
    A_STEP_OR_END,
    A_PASS,
    A_COUNT, // of entries
    AN_ENTRY,
    A_SLOT, // 4 * entry + 0, 1, 2 or 3 for B, e, r or d
    A_BLOCK,
    A_CLASS,
    A_MASK,
    A_SUBREGISTER, // or the whole
    A_QUESTION,
    A_REGISTER, // of any kind
    A_VIRTUAL,
    A_PHYSICAL,
    A_SPILL_SLOT,
    MEANING_COUNT,
    OR_NONE = 1 << 8, // 0 too; for a real, NAN, which is NULL in the table
} Meaning;

#define NUMBER(member, meaning) COLUMN(uint32_t, member, #member, meaning)
#define REAL(member, meaning) COLUMN(double, member, #member, meaning)
#define LIST(member, meaning) COLUMN(Numbers, member, #member, meaning)
#define BITS(member) COLUMN(uint64_t, member, #member, ANY_NUMBER)
#define STRING(member) COLUMN(const char *, member, #member, ANY_NUMBER)
#define REGISTER(meaning) COLUMN(uint32_t, reg, "register", meaning)

#define COLUMN(Type, member, name, meaning) Type member;
#define TABLE(id, name, Row, storage, columns)                                                     \
    typedef struct Row {                                                                           \
        columns                                                                                    \
    } Row;
#define VERSIONED(id, name, Row, storage, keys, columns)                                           \
    TABLE(id, name, Row, storage, Lifetime life; columns)
#include "db/store/tables.h"
#undef COLUMN
#undef TABLE

typedef enum TableId {
#define TABLE(id, ...) id,
#include "db/store/tables.h"
    ALL_TABLE_COUNT,
    TABLE_COUNT = TABLE_SLOT_COUNTS, // of those that are recorded
    FIRST_VERSIONED_TABLE = TABLE_INSTRUCTIONS,
} TableId;
#undef TABLE
#undef VERSIONED

// A list of sub-register indexes leaves out the zeros at its end, which stand for whole registers.
static inline uint32_t subregister_listed(const Numbers *subregisters, uint32_t index) {
    return index < subregisters->count ? subregisters->items[index] : 0;
}

typedef enum ColumnType {
    COLUMN_NUMBER,
    COLUMN_BITS,
    COLUMN_REAL,
    COLUMN_STRING,
    COLUMN_LIST, // a JSON array in the table
} ColumnType;

typedef struct Column {
    const char *name;
    ColumnType type;
    size_t offset;
    unsigned meaning;
} Column;

// In a table with versions, the columns that say which thing a row is a version of come first,
// and `since` and `until` last.
typedef struct Table {
    const char *name;
    size_t row_size;
    const Column *columns;
    uint32_t column_count, key_count;
    const char *primary_key; // NULL if there is none
    bool by_key;             // or else its rows are kept in the order of their writing
} Table;

enum { LIFETIME_COLUMNS = 2, MOST_STORED_COLUMNS = 24 };

const Table *table_of(TableId id);

static inline void *row_member(const void *row, const Column *column) {
    return (char *)row + column->offset;
}

// Whether two versions say the same, whatever their lifetimes.
bool row_same(TableId table, const void *left, const void *right);
// Makes `row`, which must own nothing, a copy with strings and lists of its own. They share one
// block, so none can be replaced, grown or freed alone. `original` may be the row itself.
void row_copy(TableId id, void *row, const void *original);
// Leaves the row zeroed.
void row_free(TableId id, void *row);
// Frees a vector whose items each begin with a row.
#define rows_free(table, rows)                                                                     \
    do {                                                                                           \
        while ((rows)->count)                                                                      \
            row_free(table, &vector_pop(rows));                                                    \
        vector_free(rows);                                                                         \
    } while (0)
