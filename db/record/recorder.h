// The recorder's own state. It keeps the current version of every row in memory, compares it with
// the function wherever a step says that something changed, and writes a row once, when it ends.
#pragma once

#include "db/record/record.h"
#include "engine/analysis/intervals.h"
#include "engine/analysis/pieces.h"
#include "engine/analysis/statistics.h"
#include "engine/analysis/units.h"
#include "engine/formats/source_map.h"
#include "engine/ir/observer.h"

typedef VECTOR(SegmentRow) SegmentRows;

// The trace numbers registers of all kinds in one series, as it first meets them.
typedef struct RegisterIds {
    uint32_t count;
    Numbers virtuals, physicals, slots; // ids by the engine's numbers; 0 until met
    Numbers family_names, unit_bits;    // by unit
    Bits classes, masks;                // those met
} RegisterIds;

typedef struct RecordedEntry {
    uint32_t previous; // in the order of all entries; the end label, entry 0, closes the ring
    uint32_t first_step, origin;
    InstructionRow row;
    GapRow gap;
} RecordedEntry;

typedef struct RecordedBlock {
    BlockRow row;
    FrequencyRow frequency;
    SegmentRows segments; // of physical registers
} RecordedBlock;

typedef struct RecordedVirtual {
    VirtualRow row;
    SegmentRows segments;
} RecordedVirtual;

typedef struct Recorder {
    Database *database;
    Function *function;
    Error *error;
    uint32_t register_limit;
    uint32_t step, detail_count;
    uint32_t most_steps, most_megabytes;
    uint64_t page_size;
    const char *past_limit_in; // the pass that went past one of those, or NULL
    const char *remarks;       // those that have not found their step yet, or NULL
    KnownFigures known;
    bool stopped; // the last step says that its pass did not run to its end
    PassRow pass;
    RegisterIds ids;
    VECTOR(RecordedEntry) entries;
    VECTOR(RecordedBlock) blocks;
    VECTOR(RecordedVirtual) virtuals;
    VECTOR(AccessRow) accesses; // by entry id
    NameTable bases;            // numbers the pointers that memory operands name
    Bits opcodes;               // those met

    // Scratch space.
    Text text, brief, symbols;
    Numbers decision_steps; // by id - 1
    InstructionRow line;    // keeps the storage of its lists
    Numbers lists[2];
    MovePieces pieces;
    SegmentRows fresh;
    UnitSegments unit_segments;
    Numbers latest_of_family, first_starting_at, next_starting_there;
} Recorder;

// versions.c

// Makes `fresh` the current version, unless it says nothing new. NULL: the thing is gone.
void update_row(Recorder *recorder, TableId table, void *current, const void *fresh);
// The same for a set of segments, which becomes that in recorder->fresh.
void update_segments(Recorder *recorder, SegmentRows *current);
void update_interval(Recorder *recorder, SegmentRows *current, uint32_t id,
                     const Interval *interval);

// registers.c

void register_ids_begin(Recorder *recorder);
// A log's later dumps may name physical registers that the first did not.
void register_ids_catch_up(Recorder *recorder);
uint32_t register_id(Recorder *recorder, Register reg);
uint32_t spill_slot_id(Recorder *recorder, uint32_t slot);
// Writes the classes and masks that were met, and frees the ids.
void register_ids_finish(Recorder *recorder);

// subregisters.c

void record_subregisters(Recorder *recorder);
// Gives the register that was listed last its part.
void note_subregister(const Numbers *registers, Numbers *subregisters, uint32_t subregister);
// Adds to the row's `pieces`. The rest of it must be ready.
void record_pieces(Recorder *recorder, const Instruction *instruction, InstructionRow *row);

// memory.c

// Writes the opcodes that were met.
void record_opcodes(Recorder *recorder);
void record_access(Recorder *recorder, uint32_t entry);
void record_last_accesses(Recorder *recorder);

// remarks.c

// Adds the next remark to the step just recorded, if it is meant for such a step.
void record_remark(Recorder *recorder, const char *kind, const char *rule);
void record_last_remark(Recorder *recorder, Text *notices);

// state.c

void record_whole_function(Recorder *recorder);
void record_changes(Recorder *recorder, const Changes *changes);
void record_edges(Recorder *recorder, const Keys *edges);
void record_frequencies(Recorder *recorder);
// Ends every version at the current step, writes the order of the entries, and frees them all.
void record_last_versions(Recorder *recorder);

// heading.c

// `failure` is NULL if the passes ran to their end.
void record_heading(Recorder *recorder, const Recording *recording, const Text *notices,
                    const Error *failure);

// source.c

void record_source(Recorder *recorder, SourceMap *map);
// Only if the passes reach LLVM's last dump, to whose instructions the lines will be matched.
void record_assembly(Recorder *recorder, const Module *module, const PassOptions *options);
