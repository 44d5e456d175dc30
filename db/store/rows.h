// A structure for the rows of each table in schema.sql. A member has its column's name.
//
// A row owns its strings and lists, unless it was put together only to be written.
#pragma once

#include "engine/base/vector.h"

typedef struct TraceRow {
    const char *function, *file, *target, *options, *introduction, *notices, *failure;
    uint32_t last_step;
    uint32_t observed; // 1 if the steps are changes seen in a log, not decisions
} TraceRow;

typedef struct PassRow {
    uint32_t id;
    const char *name, *summary;
    uint32_t first_step, last_step;
    uint32_t instructions, phis, copies;
    double copy_cost;
    // In an open trace these are NAN, and NULL in the table, until a pass that makes them has run.
    double spills, reloads, rematerialised, spill_cost, reload_cost;
    const char
        *unchanged; // in a log, the passes after it that changed nothing, with spaces between
} PassRow;

typedef struct StepRow {
    uint32_t step, pass;
    const char *kind, *rule, *text;
    Numbers registers, entries;
} StepRow;

typedef struct DetailRow {
    uint32_t step, position;
    const char *kind, *text;
} DetailRow;

typedef struct QuestionRow {
    uint32_t step;
    const char *form, *text; // the form is "one", "set" or "whether"
    Numbers registers, entries;
} QuestionRow;

typedef struct AnswerRow {
    uint32_t step, position;
    const char *verdict, *text, *reason; // the verdict is "chosen", "right" or "wrong"
} AnswerRow;

typedef struct EntryRow {
    uint32_t position, id;
    const char *kind; // "label", "instruction", "bundled", "debug" or "end"
    uint32_t block, first_step, origin, line;
} EntryRow;

typedef struct RegisterRow {
    uint32_t id;
    const char *name, *kind, *bank; // the kind is "virtual", "physical" or "slot"
    Numbers families, units;        // where a physical one is stored, and a mask for each family
} RegisterRow;

typedef struct ClassRow {
    uint32_t id;
    const char *name, *bank;
    Numbers allocatable, subregisters;
} ClassRow;

typedef struct SubregisterRow {
    uint32_t id;
    const char *name;
    uint64_t lanes;
} SubregisterRow;

typedef struct MaskRow {
    uint32_t id;
    const char *name;
    Numbers clobbered;
} MaskRow;

typedef struct OpcodeRow {
    const char *name, *memory; // "none", "use", "def" or "unknown"
} OpcodeRow;

typedef struct SourceRow {
    uint32_t id;
    const char *file;
    uint32_t line;
    const char *text;
} SourceRow;

typedef struct LocationRow {
    uint32_t entry, source, caller;
} LocationRow;

typedef struct VariableRow {
    uint32_t reg; // the column "register"
    const char *name;
} VariableRow;

typedef struct SymbolRow {
    const char *name, *demangled;
} SymbolRow;

// A row with versions starts with these. A zeroed row stands for no version at all.
typedef struct Lifetime {
    uint32_t since, until;
} Lifetime;

typedef struct InstructionRow {
    Lifetime life;
    uint32_t entry;
    const char *opcode, *text, *brief, *role;
    uint32_t subject, mask;
    Numbers writes, reads;
    Numbers incoming; // a PHI's sources, each followed by its block
    Numbers written_subregisters,
        read_subregisters; // in step with `writes` and `reads`; see part_listed()
    Numbers pieces; // of a move, in threes: a part of the result, a source, and a part of that
} InstructionRow;

// A list of parts leaves out the zeros at its end, which stand for whole registers.
static inline uint32_t subregister_listed(const Numbers *subregisters, uint32_t index) {
    return index < subregisters->count ? subregisters->items[index] : 0;
}

typedef struct BlockRow {
    Lifetime life;
    uint32_t block;
    const char *name;
    uint32_t label;
    Numbers successors, live_ins;
} BlockRow;

typedef struct FrequencyRow {
    Lifetime life;
    uint32_t block, loop_depth;
    double frequency;
} FrequencyRow;

typedef struct VirtualRow {
    Lifetime life;
    uint32_t reg; // the column "register"
    uint32_t class, parent, merged_into, assigned, spill_slot;
    double weight;
    const char *worklist, *stage;
    uint64_t priority;
} VirtualRow;

typedef struct SegmentRow {
    Lifetime life;
    uint32_t reg; // the column "register"
    uint32_t start_slot, end_slot, def_slot, units;
    uint64_t lanes; // 0 in a main range
} SegmentRow;

// A state of memory goes by the entry that makes it; 0 is the state on entry.
typedef struct AccessRow {
    Lifetime life;
    uint32_t entry;
    const char *kind; // "use", "def", "phi" or "placeholder"
    uint32_t number;
    uint32_t state;               // that a use or a def reads; its own entry until that is found
    Numbers states, predecessors; // a phi's inputs
} AccessRow;

typedef enum TableId {
    TABLE_TRACE,
    TABLE_PASSES,
    TABLE_STEPS,
    TABLE_DETAILS,
    TABLE_QUESTIONS,
    TABLE_ANSWERS,
    TABLE_ENTRIES,
    TABLE_REGISTERS,
    TABLE_CLASSES,
    TABLE_SUBREGISTERS,
    TABLE_MASKS,
    TABLE_OPCODES,
    TABLE_SOURCES,
    TABLE_LOCATIONS,
    TABLE_VARIABLES,
    TABLE_SYMBOLS,
    TABLE_INSTRUCTIONS,
    TABLE_BLOCKS,
    TABLE_FREQUENCIES,
    TABLE_VIRTUALS,
    TABLE_SEGMENTS,
    TABLE_ACCESSES,
    TABLE_COUNT,
    FIRST_VERSIONED_TABLE = TABLE_INSTRUCTIONS,
} TableId;

typedef enum ColumnType {
    COLUMN_NUMBER,
    COLUMN_BITS,
    COLUMN_REAL,
    COLUMN_STRING,
    COLUMN_LIST,
} ColumnType;

typedef struct Column {
    const char *name;
    ColumnType type;
    size_t offset;
} Column;

// In a table with versions, the columns that say which thing a row is a version of come first,
// and `since` and `until` last.
typedef struct Table {
    const char *name;
    size_t row_size;
    const Column *columns;
    uint32_t column_count, key_count;
} Table;

enum { LIFETIME_COLUMNS = 2 };

extern const Table tables[TABLE_COUNT];

static inline void *row_member(const void *row, const Column *column) {
    return (char *)row + column->offset;
}

// Whether two versions say the same, whatever their lifetimes.
bool row_same(TableId table, const void *left, const void *right);
// Makes `row`, which must own nothing, a copy with strings and lists of its own.
void row_copy(TableId table, void *row, const void *original);
// Leaves the row zeroed.
void row_free(TableId table, void *row);
