// A trace turned round: for each register and instruction, the steps that concern it.
//
// It takes one reading of the steps to build, and then answers without searching them.
#pragma once

#include "db/snapshot/trace.h"
#include "engine/ir/causes.h"

#define NO_STEP UINT32_MAX

typedef struct StepSummary {
    StepKind kind;
    uint32_t subject; // the first register that it names, or 0
} StepSummary;

// A Decision, with the trace's ids for registers.
typedef struct RecordedDecision {
    DecisionKind kind;
    uint32_t step, reg, other, cause;
} RecordedDecision;

// Where a virtual register is from one step on. Each differs from the one before.
typedef struct LocationVersion {
    uint32_t since, merged_into, assigned, spill_slot;
} LocationVersion;

typedef struct RegisterHistory {
    Numbers steps;                     // those that name it, rising
    Numbers decisions;                 // the ids of those about it, likewise
    VECTOR(LocationVersion) locations; // empty unless it is virtual
    Numbers joined;                    // those that were ever merged straight into it
    uint32_t parent;                   // one that is older, or 0
    uint32_t variable;                 // the one that `ssa` made it a version of, or 0
} RegisterHistory;

typedef struct EntryHistory {
    Numbers steps;    // those that name it, rising
    uint32_t refusal; // the last that declined to join its two sides, or 0
} EntryHistory;

typedef struct Chronicle {
    Trace *trace;
    StepSummary *steps;
    VECTOR(RecordedDecision) decisions; // by id
    RegisterHistory *registers;         // by register
    EntryHistory *entries;              // by position
    uint32_t register_count, entry_count;
    Numbers kinds; // each StepKind that occurs
} Chronicle;

void chronicle_build(Chronicle *chronicle, Trace *trace);
void chronicle_free(Chronicle *chronicle);

bool step_is(const Chronicle *chronicle, uint32_t step, StepKind kind);
// The step that made the register.
uint32_t birth_of(const Chronicle *chronicle, uint32_t reg);
// The register that it was made from, which was there before that step; or 0.
uint32_t parent_register(const Chronicle *chronicle, uint32_t reg);
// Zeroed before it is made.
LocationVersion location_at(const Chronicle *chronicle, uint32_t reg, uint32_t step);
// Whether that puts it in this slot, or in any part of this physical register.
bool is_located_in(const Trace *trace, LocationVersion location, uint32_t place);
// The register that has taken its place by that step, through any number of joins.
uint32_t survivor_at(const Chronicle *chronicle, uint32_t reg, uint32_t step);
// Adds the registers whose place it has taken by that step.
void add_absorbed(Numbers *found, const Chronicle *chronicle, uint32_t reg, uint32_t step);
// The last step, up to this one, that changed this field of its location; or NO_STEP.
typedef enum LocationField { ITS_NAME, ITS_REGISTER, ITS_SLOT } LocationField;
uint32_t last_change(const Chronicle *chronicle, uint32_t reg, LocationField field, uint32_t step);
// The last step of the kind that names the register first; or NO_STEP.
uint32_t last_step_of_kind(const Chronicle *chronicle, uint32_t reg, StepKind kind);

// Every version of one instruction, the oldest first.
typedef VECTOR(InstructionRow) Versions;
Versions versions_of(Trace *trace, uint32_t position);
void versions_free(Versions *versions);
