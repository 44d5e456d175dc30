// The words of a target description, for the files that parse one. For engine/target only.
//
// The first failure is kept, and after it every line looks finished and every value is 0. So
// parsing functions need no error paths: number 0 is always there to be looked up.
#pragma once

#include "engine/target/target.h"

typedef struct TargetWord {
    const char *start;
    size_t length;
} TargetWord;

typedef struct TargetReader {
    Target *target;
    const char *file;
    const char *at, *line_start;
    const char *word; // where the last word began: the place that a failure points to
    uint32_t line;
    bool failed;
    Error *error;

    // With a `like` line: the other description's text, and whether this one has variants of its
    // own.
    const char *model;
    bool has_variants, in_model;

    NameTable unit_names, bank_names;
    uint32_t common_opcode_count, variant_count;
    Numbers *member_orders;   // by class: its members as they were listed
    Numbers list;             // what reader_registers last read
    VECTOR(Rewrite) rewrites; // those of `rewritten`, which are still being read
    uint32_t rewritten;
} TargetReader;

void reader_fail(TargetReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
void reader_start(TargetReader *reader, const char *text);
bool reader_next_line(TargetReader *reader); // false at the end of the text

void reader_skip_line(TargetReader *reader);

// Whether the line has more to read.
bool reader_more(TargetReader *reader);
// Steps over a whole word, or over punctuation, if it is next.
bool reader_accept(TargetReader *reader, const char *expected);
void reader_expect(TargetReader *reader, const char *expected);
// Steps over "key=" if it is next.
bool reader_field(TargetReader *reader, const char *key);

TargetWord reader_word(TargetReader *reader);
const char *reader_string(TargetReader *reader); // a word, copied into the target
int64_t reader_number(TargetReader *reader, int64_t least, int64_t most);
Lanes reader_lanes(TargetReader *reader);
// The number of a name that is in the table. `kind` is for the message if it is not.
uint32_t reader_name(TargetReader *reader, const NameTable *table, const char *kind);
uint32_t reader_register(TargetReader *reader);
uint32_t reader_class(TargetReader *reader);
// A list of registers and ranges of them. Valid until the next call.
const Numbers *reader_registers(TargetReader *reader);
// Fields that may be left out. The first says whether it is there; the second then gives 0.
bool reader_register_set(TargetReader *reader, const char *key, Bits *set);
uint32_t reader_count(TargetReader *reader, const char *key, uint32_t most);

// In parse_opcodes.c. Each reads the rest of a line, after its first word.
void parse_opcodes(TargetReader *reader);
bool accept_rewrite(TargetReader *reader); // takes that word too, if it is one of the three
void finish_rewrites(TargetReader *reader);
void parse_jump(TargetReader *reader);
void parse_mark(TargetReader *reader);
// The form of a spill or a reload.
Form parse_spill_form(TargetReader *reader);
