// Changing bytes seldom leaves a program that parses. So most mutations here move whole lines, or
// put one of the input's words in place of a like one; libFuzzer makes the rest.
#include "tests/fuzz/fuzz.h"
#include "tests/unit/tampering.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>

enum { TRIES_FOR_A_LIKE_WORD = 40 };

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

typedef struct Mutant {
    uint8_t *bytes;
    size_t size, room;
    uint64_t seed;
} Mutant;

typedef struct Piece {
    size_t start, end;
} Piece;

static bool in_line(int character) {
    return character != '\n';
}

static bool in_word(int character) {
    return isalnum(character) || (character && strchr("_%$.@", character));
}

static Piece some_piece(Mutant *mutant, bool (*inside)(int)) {
    size_t at = random_below(&mutant->seed, (uint32_t)mutant->size);
    Piece piece = {at, at};
    while (piece.start && inside(mutant->bytes[piece.start - 1]))
        piece.start--;
    while (piece.end < mutant->size && inside(mutant->bytes[piece.end]))
        piece.end++;
    return piece;
}

static Piece some_line(Mutant *mutant) {
    Piece line = some_piece(mutant, in_line);
    line.end += line.end < mutant->size;
    return line;
}

static void replace(Mutant *mutant, Piece old, Piece new) {
    Text text = {0};
    const char *bytes = (const char *)mutant->bytes;
    text_add_bytes(&text, bytes, old.start);
    text_add_bytes(&text, bytes + new.start, new.end - new.start);
    text_add_bytes(&text, bytes + old.end, mutant->size - old.end);
    if (text.length && text.length <= mutant->room)
        memcpy(mutant->bytes, text.bytes, mutant->size = text.length);
    text_free(&text);
}

// Words are alike if they begin alike and follow the same mark.
static int kind_of(const Mutant *mutant, Piece word) {
    if (word.start == word.end)
        return -1;
    const uint8_t *at = mutant->bytes + word.start;
    int first = isdigit(*at) ? '0' : isupper(*at) ? 'A' : islower(*at) ? 'a' : *at;
    bool lettered = *at == '%' && word.end - word.start > 1 && isalpha(at[1]);
    return first << 9 | lettered << 8 | (word.start && at[-1] == ':' ? ':' : 0);
}

static void replace_word(Mutant *mutant) {
    Piece old = some_piece(mutant, in_word);
    for (int tried = 0; tried < TRIES_FOR_A_LIKE_WORD; tried++) {
        Piece new = some_piece(mutant, in_word);
        if (new.start != old.start && kind_of(mutant, new) == kind_of(mutant, old)) {
            replace(mutant, old, new);
            return;
        }
    }
}

size_t mutate_text(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    Mutant mutant = {bytes, size, room, seed};
    uint32_t choice = random_below(&mutant.seed, 10);
    if (choice < 3 || !size)
        return LLVMFuzzerMutate(bytes, size, room);
    Piece line = some_line(&mutant);
    if (choice == 3)
        replace(&mutant, line, (Piece){0, 0});
    else if (choice < 6)
        replace(&mutant, (Piece){line.start, line.start}, some_line(&mutant));
    else
        replace_word(&mutant);
    return MINIMUM(mutant.size, room);
}

// Changing a saved trace's bytes tries little but SQLite, so most mutations change its rows.
size_t mutate_trace(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    if (!size || !(rand_r(&seed) % 16))
        return LLVMFuzzerMutate(bytes, size, room);
    sqlite3 *handle;
    sqlite3_int64 changed = 0;
    sqlite3_open(":memory:", &handle);
    sqlite3_deserialize(handle, "main", bytes, (sqlite3_int64)size, (sqlite3_int64)room, 0);
    tamper_with_rows(handle, &seed);
    sqlite3_serialize(handle, "main", &changed, SQLITE_SERIALIZE_NOCOPY);
    sqlite3_close(handle);
    return changed > 0 ? (size_t)changed : size;
}
