// Tells a file that was edited or has decayed from one that is as it was saved. It is no signature.
#include "db/saved/saved.h"

#include <sqlite3.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

static uint64_t mix_string(uint64_t hash, const char *string) {
    while (string && *string)
        hash = (hash ^ (unsigned char)*string++) * UINT64_C(0x100000001B3);
    return hash;
}

static uint64_t value_hash(SqlStatement *row, int index) {
    int type = sqlite3_column_type(row, index);
    if (type == SQLITE_FLOAT) {
        double real = sqlite3_column_double(row, index) + 0.0; // SQLite does not keep -0
        uint64_t bits;
        memcpy(&bits, &real, sizeof bits);
        return bits;
    }
    if (type != SQLITE_TEXT)
        return (uint64_t)sqlite3_column_int64(row, index);
    const char *text = column_string(row, index);
    return strcmp(text, "[]") ? mix_string(0, text) : 0;
}

uint64_t row_checksum(SqlStatement *row, const char *table) {
    uint64_t sum = mix_string(1, table);
    for (int index = 0, count = sqlite3_column_count(row); index < count; index++) {
        uint64_t hash = value_hash(row, index);
        if (hash)
            sum += mix(mix_string(1, sqlite3_column_name(row, index)), hash);
    }
    return mix(sum, 1);
}
