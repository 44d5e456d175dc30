// A recorded run, opened for reading: the tables that do not change from step to step, held in
// memory, and the questions that need no snapshot.
#pragma once

#include "db/snapshot/bookmarks.h"
#include "db/store/database.h"
#include "engine/base/names.h"

// An entry's position is its place among all that ever existed. A point is 4 * position + the
// slot's kind, so points compare as numbers, and keep their meaning from step to step.
typedef uint32_t Point;

#define NOWHERE UINT32_MAX

// A register of any kind, an instruction, or both: the value that the one has at the other.
typedef struct Topic {
    uint32_t reg;      // or 0
    uint32_t position; // or NOWHERE
} Topic;

typedef struct TraceEntry {
    EntryRow row;
    bool label, numbered;
    uint32_t first_made, next_made; // chains the positions of those whose origin this is
    bool move_judged, moved;        // whether it is its origin in another place, once that is asked
} TraceEntry;

typedef enum RegisterKind { REGISTER_VIRTUAL, REGISTER_PHYSICAL, REGISTER_SLOT } RegisterKind;

#define NO_BANK UINT32_MAX

typedef struct TraceRegister {
    RegisterRow row;
    RegisterKind kind;
    uint32_t bank;
} TraceRegister;

// Registers that compete with each other.
typedef struct Bank {
    const char *name;
    uint32_t virtual_count;
    Numbers families; // those that its classes can be given, in allocation order
    bool outlined;    // its registers are not listed, so each one that the code names counts
} Bank;

typedef struct Trace {
    Database *database;
    TraceRow heading;
    char *title; // the function's name, demangled if it could be
    bool has_source;
    VECTOR(PassRow) passes;
    VECTOR(TraceEntry) entries; // by position; the last is the end label
    Numbers positions;          // by entry id
    Numbers phis;               // the positions of those that were ever a PHI
    VECTOR(TraceRegister) registers;
    NameTable register_ids;
    Numbers slots;            // the ids of the spill slots, rising
    VECTOR(ClassRow) classes; // by id, like registers and masks; zeroed where there is none
    VECTOR(MaskRow) masks;
    VECTOR(SubregisterRow) subregisters; // read through trace_subregister()
    VECTOR(OpcodeRow) opcodes;
    VECTOR(Bank) banks;
    uint32_t block_count;
    Bookmarks bookmarks;           // the user's; all else is as it was recorded
    VECTOR(BlockRow) ended_blocks; // by id: the latest version to end before the trace does, if any
} Trace;

// Takes the database over, even if it fails.
Trace *trace_open(Database *database, Error *error);
void trace_close(Trace *trace);
// Adds to its file's name, which tells it from a run of what that file held before.
void trace_mark_read_again(Trace *trace);

static inline uint32_t point_position(Point point) {
    return point >> 2;
}

static inline Point point_at(uint32_t position, uint32_t kind) {
    return position << 2 | kind;
}

static inline const char *register_name(const Trace *trace, uint32_t reg) {
    return trace->registers.items[reg].row.name;
}

static inline RegisterKind register_kind(const Trace *trace, uint32_t reg) {
    return trace->registers.items[reg].kind;
}

// Part 0 is the whole register, which has no name and every lane.
static inline SubregisterRow trace_subregister(const Trace *trace, uint32_t subregister) {
    return subregister && subregister <= trace->subregisters.count
               ? trace->subregisters.items[subregister - 1]
               : (SubregisterRow){0, "", UINT64_MAX};
}

static inline double pass_cost(const PassRow *pass) {
    return pass->copy_cost + pass->spill_cost + pass->reload_cost;
}

// 0 if there is none.
uint32_t trace_register_named(const Trace *trace, const char *name, size_t length);
// The same as a user would type it, who may leave out the % or $.
uint32_t trace_register_called(const Trace *trace, const char *name);
// The register whose segments say where this one is live: $rax for $eax, %7 for %7.
uint32_t trace_family(const Trace *trace, uint32_t reg);
// Whether they are the same register, or physical ones of one family.
bool trace_related(const Trace *trace, uint32_t reg, uint32_t other);
// The first of that name; NULL if there is none.
const PassRow *trace_pass_named(const Trace *trace, const char *name);
const PassRow *trace_pass_of(const Trace *trace, uint32_t step);
// For a pass of a log that changed nothing, the one that it is folded into; else NULL.
const PassRow *trace_pass_before_unchanged(const Trace *trace, const char *name);

// These fill a row for row_free(). It is zeroed if there is none.
void trace_step(Trace *trace, uint32_t step, StepRow *row);
// The entry's latest version that began at or before the step, ended or not.
void trace_instruction(Trace *trace, uint32_t position, uint32_t step, InstructionRow *row);

// What differs between two steps, `from` the earlier, in rising order.
void trace_changed_positions(Trace *trace, uint32_t from, uint32_t to, Numbers *positions);
void trace_changed_intervals(Trace *trace, uint32_t from, uint32_t to, Numbers *registers);
