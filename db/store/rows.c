#include "db/store/rows.h"

#include <string.h>

// clang-format off
#define COLUMN(Type, member, name, meaning)                                                        \
    {name,                                                                                         \
     _Generic(((Described *)0)->member, uint32_t: COLUMN_NUMBER, uint64_t: COLUMN_BITS,            \
              double: COLUMN_REAL, const char *: COLUMN_STRING, Numbers: COLUMN_LIST),             \
     offsetof(Described, member), meaning},
#define BY_KEY(key) key, true
#define AS_WRITTEN(key) key, false
#define DESCRIBE(id, name, Row, keys, key, by_key, ...)                                            \
    case id: {                                                                                     \
        typedef Row Described;                                                                     \
        static const Column columns[] = {__VA_ARGS__};                                             \
        static const Table table = {#name, sizeof(Row), columns, COUNT_OF(columns), keys, key,     \
                                    by_key};                                                       \
        return &table;                                                                             \
    }
#define TABLE(id, name, Row, storage, columns) DESCRIBE(id, name, Row, 0, storage, columns)
#define VERSIONED(id, name, Row, storage, keys, columns)                                           \
    DESCRIBE(id, name, Row, keys, storage, columns COLUMN(uint32_t, life.since, "since", A_STEP)   \
             COLUMN(uint32_t, life.until, "until", A_STEP_OR_END))
// clang-format on

const Table *table_of(TableId id) {
    switch (id) {
#include "db/store/tables.h"
    default:
        abort();
    }
}

static bool same_member(ColumnType type, const void *left, const void *right) {
    switch (type) {
    case COLUMN_NUMBER:
        return !memcmp(left, right, sizeof(uint32_t));
    case COLUMN_BITS:
    case COLUMN_REAL:
        return !memcmp(left, right, sizeof(uint64_t));
    case COLUMN_STRING: {
        const char *first = *(const char *const *)left, *second = *(const char *const *)right;
        return first && second ? !strcmp(first, second) : first == second;
    }
    case COLUMN_LIST: {
        const Numbers *first = left, *second = right;
        return first->count == second->count &&
               (!first->count ||
                !memcmp(first->items, second->items, first->count * sizeof *first->items));
    }
    }
    return false;
}

bool row_same(TableId table, const void *left, const void *right) {
    for (uint32_t index = 0; index < table_of(table)->column_count - LIFETIME_COLUMNS; index++) {
        const Column *column = &table_of(table)->columns[index];
        if (!same_member(column->type, row_member(left, column), row_member(right, column)))
            return false;
    }
    return true;
}

static Numbers copy_list(const Numbers *list) {
    Numbers copy = {0};
    vector_reserve(&copy, list->count);
    vector_each (uint32_t, number, list)
        vector_push(&copy, *number);
    return copy;
}

void row_copy(TableId table, void *row, const void *original) {
    memcpy(row, original, table_of(table)->row_size);
    for (uint32_t index = 0; index < table_of(table)->column_count; index++) {
        const Column *column = &table_of(table)->columns[index];
        void *member = row_member(row, column);
        if (column->type == COLUMN_STRING && *(char **)member)
            *(char **)member = memory_string(*(char **)member);
        else if (column->type == COLUMN_LIST)
            *(Numbers *)member = copy_list(member);
    }
}

void row_free(TableId table, void *row) {
    for (uint32_t index = 0; index < table_of(table)->column_count; index++) {
        const Column *column = &table_of(table)->columns[index];
        if (column->type == COLUMN_STRING)
            free(*(char **)row_member(row, column));
        else if (column->type == COLUMN_LIST)
            free(((Numbers *)row_member(row, column))->items);
    }
    memset(row, 0, table_of(table)->row_size);
}
