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
        _Static_assert(COUNT_OF(columns) <= MOST_STORED_COLUMNS, "too many columns");               \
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

// Where a string or a list is, and how many bytes it has. Other members have none.
static size_t member_bytes(const Column *column, const void *row, const void **bytes) {
    const void *member = row_member(row, column);
    if (column->type == COLUMN_LIST) {
        *bytes = ((const Numbers *)member)->items;
        return ((const Numbers *)member)->count * sizeof(uint32_t);
    }
    *bytes = column->type == COLUMN_STRING ? *(const char *const *)member : NULL;
    return *bytes ? strlen(*bytes) + 1 : 0;
}

static size_t rounded_for_list(size_t size) {
    return (size + sizeof(uint32_t) - 1) / sizeof(uint32_t) * sizeof(uint32_t);
}

// A jump reads and drops tens of thousands of rows, so each has one block for all that it owns.
void row_copy(TableId id, void *row, const void *original) {
    const Table *table = table_of(id);
    const void *bytes[MOST_STORED_COLUMNS];
    size_t sizes[MOST_STORED_COLUMNS], total = 0;
    for (uint32_t index = 0; index < table->column_count; index++) {
        sizes[index] = member_bytes(&table->columns[index], original, &bytes[index]);
        total += rounded_for_list(sizes[index]);
    }
    memmove(row, original, table->row_size);
    char *block = total ? memory_resize(NULL, total, 1) : NULL;
    for (uint32_t index = 0; index < table->column_count; index++) {
        const Column *column = &table->columns[index];
        void *copy = NULL;
        if (sizes[index]) {
            copy = memcpy(block, bytes[index], sizes[index]);
            block += rounded_for_list(sizes[index]);
        }
        uint32_t count = (uint32_t)(sizes[index] / sizeof(uint32_t));
        if (column->type == COLUMN_STRING)
            *(char **)row_member(row, column) = copy;
        else if (column->type == COLUMN_LIST)
            *(Numbers *)row_member(row, column) = (Numbers){copy, count, count};
    }
}

void row_free(TableId id, void *row) {
    const Table *table = table_of(id);
    const void *block = NULL;
    for (uint32_t index = 0; !block && index < table->column_count; index++)
        member_bytes(&table->columns[index], row, &block);
    free((void *)block);
    memset(row, 0, table->row_size);
}
