#include "engine/target/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void reader_fail(TargetReader *reader, const char *format, ...) {
    if (reader->failed)
        return;
    reader->failed = true;
    // Words are ASCII, so up to the first failure a byte is a character.
    Location location = {.file = reader->file,
                         .line = reader->line,
                         .column = (uint32_t)(reader->word - reader->line_start) + 1};
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(reader->error, location, format, arguments);
    va_end(arguments);
}

void reader_start(TargetReader *reader, const char *text) {
    reader->at = reader->line_start = reader->word = text;
    reader->line = 1;
}

bool reader_next_line(TargetReader *reader) {
    const char *end = strchr(reader->at, '\n');
    if (!end || reader->failed)
        return false;
    reader->at = reader->line_start = reader->word = end + 1;
    reader->line++;
    return true;
}

void reader_skip_line(TargetReader *reader) {
    reader->at += strcspn(reader->at, "\n");
}

static const char *skip_blanks(TargetReader *reader) {
    const char *at = reader->at;
    while (*at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    return reader->at = at;
}

bool reader_more(TargetReader *reader) {
    char next = *skip_blanks(reader);
    return !reader->failed && next && next != '\n' && next != '#';
}

// Bits for the characters from `first` to `last`, within their 64.
#define CHARACTERS(first, last) ((UINT64_C(2) << (last) % 64) - (UINT64_C(1) << (first) % 64))

// Names mix letters and digits at random, so a test for each kind would often be mispredicted.
static inline bool in_word(const char *at) {
    static const uint64_t always[4] = {CHARACTERS('/', '9'),
                                       CHARACTERS('A', 'Z') | CHARACTERS('a', 'z') |
                                           CHARACTERS('_', '_') | CHARACTERS('~', '~')};
    unsigned char next = (unsigned char)*at;
    return always[next / 64] >> next % 64 & 1 || (next == '-' && at[1] != '>') ||
           (next == '.' && at[1] != '.');
}

bool reader_accept(TargetReader *reader, const char *expected) {
    const char *end = skip_blanks(reader);
    for (; *expected; expected++, end++)
        if (*end != *expected)
            return false;
    if (reader->failed || ((end[-1] == '_' || (end[-1] >= 'a' && end[-1] <= 'z')) && in_word(end)))
        return false;
    reader->word = reader->at;
    reader->at = end;
    return true;
}

void reader_expect(TargetReader *reader, const char *expected) {
    if (reader_accept(reader, expected))
        return;
    reader->word = reader->at;
    reader_fail(reader, "expected '%s'", expected);
}

bool reader_field(TargetReader *reader, const char *key) {
    if (!reader_accept(reader, key))
        return false;
    reader_expect(reader, "=");
    return true;
}

TargetWord reader_word(TargetReader *reader) {
    const char *end = reader->word = skip_blanks(reader);
    while (in_word(end))
        end++;
    reader->at = end;
    if (reader->at == reader->word)
        reader_fail(reader, "expected a name or a number");
    return (TargetWord){.start = reader->word, .length = (size_t)(reader->at - reader->word)};
}

const char *reader_string(TargetReader *reader) {
    TargetWord word = reader_word(reader);
    return arena_string(&reader->target->arena, word.start, word.length);
}

int64_t reader_number(TargetReader *reader, int64_t least, int64_t most) {
    TargetWord word = reader_word(reader);
    int digit = *word.start - '0';
    if (word.length == 1 && digit >= MAXIMUM(least, 0) && digit <= MINIMUM(most, 9))
        return reader->failed ? 0 : digit;
    char *end;
    errno = 0;
    int64_t number = strtoll(word.start, &end, 10);
    if (end != reader->at || errno || number < least || number > most)
        reader_fail(reader, "expected a number from %" PRId64 " to %" PRId64, least, most);
    return reader->failed ? 0 : number;
}

Lanes reader_lanes(TargetReader *reader) {
    TargetWord word = reader_word(reader);
    char *end;
    errno = 0;
    Lanes lanes = strtoull(word.start, &end, 16);
    if (end != reader->at || errno || *word.start == '-' || !lanes)
        reader_fail(reader, "expected a lane mask, from 0x1 to 0xffffffffffffffff");
    return lanes;
}

uint32_t reader_name(TargetReader *reader, const NameTable *table, const char *kind) {
    TargetWord word = reader_word(reader);
    uint32_t number = names_find(table, word.start, word.length);
    if (number == NAME_ABSENT)
        reader_fail(reader, "there is no %s '%.*s'", kind, (int)word.length, word.start);
    return reader->failed ? 0 : number;
}

uint32_t reader_register(TargetReader *reader) {
    uint32_t physical = reader_name(reader, &reader->target->register_names, "register");
    if (!physical)
        reader_fail(reader, "'noreg' is not a register");
    return physical;
}

uint32_t reader_class(TargetReader *reader) {
    return reader_name(reader, &reader->target->class_names, "class");
}

// registers = range {"," range}
// range     = NAME [".." NAME]
const Numbers *reader_registers(TargetReader *reader) {
    reader->list.count = 0;
    do {
        uint32_t first = reader_register(reader);
        uint32_t last = reader_accept(reader, "..") ? reader_register(reader) : first;
        if (last < first)
            reader_fail(reader, "this range runs backwards");
        for (uint32_t physical = first; physical <= last; physical++)
            vector_push(&reader->list, physical);
        if (reader->list.count > reader->target->registers.count)
            reader_fail(reader, "this list names a register twice");
    } while (reader_accept(reader, ","));
    return &reader->list;
}

bool reader_register_set(TargetReader *reader, const char *key, Bits *set) {
    if (!reader_field(reader, key))
        return false;
    const Numbers *list = reader_registers(reader);
    vector_each (const uint32_t, physical, list)
        bits_add(set, *physical);
    return true;
}

uint32_t reader_count(TargetReader *reader, const char *key, uint32_t most) {
    return reader_field(reader, key) ? (uint32_t)reader_number(reader, 0, most) : 0;
}
