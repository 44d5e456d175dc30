// A trace turned round: for each register and instruction, the steps that concern it.
//
// It takes one reading of the steps to build, and then answers without searching them.
#pragma once

#include "db/snapshot/trace.h"

#define NO_STEP UINT32_MAX

typedef struct StepSummary {
    const char *kind, *rule;
    uint32_t chief, second; // the first two registers that it names, or 0
} StepSummary;

// Where a virtual register stands from one step on. Each differs from the one before.
typedef struct Standing {
    uint32_t since, merged_into, assigned, spill_slot;
} Standing;

typedef struct Career {
    Numbers steps;              // those that name it, rising
    VECTOR(Standing) standings; // empty unless it is virtual
    uint32_t parent;            // one that is older, or 0
    uint32_t variable;          // the one that `ssa` made it a version of, or 0
} Career;

typedef struct Chronicle {
    Trace *trace;
    StepSummary *decisions; // by step
    Career *careers;        // by register
    Numbers *mentions;      // by position: the steps that name the entry, rising
    uint32_t career_count, mention_count;
    VECTOR(const char *) kinds; // each that occurs
    NameTable word_numbers;
    VECTOR(const char *) words;
    Arena arena;
} Chronicle;

void chronicle_build(Chronicle *chronicle, Trace *trace);
void chronicle_free(Chronicle *chronicle);

bool step_is(const Chronicle *chronicle, uint32_t step, const char *kind);
// The step that made the register.
uint32_t birth_of(const Chronicle *chronicle, uint32_t reg);
// The register that it was made from, which was there before that step; or 0.
uint32_t elder_of(const Chronicle *chronicle, uint32_t reg);
// Zeroed before it is made.
Standing standing_at(const Chronicle *chronicle, uint32_t reg, uint32_t step);
// Whether that puts it in this slot, or in any part of this physical register.
bool stands_in(const Trace *trace, Standing standing, uint32_t place);
// The register that has taken its place by that step, through any number of joins.
uint32_t survivor_at(const Chronicle *chronicle, uint32_t reg, uint32_t step);
// The last step, up to this one, that changed where it stands in this respect; or NO_STEP.
typedef enum Respect { ITS_NAME, ITS_REGISTER, ITS_SLOT } Respect;
uint32_t last_change(const Chronicle *chronicle, uint32_t reg, Respect respect, uint32_t step);
// The last step of the kind that names the register first; or NO_STEP.
uint32_t last_decision(const Chronicle *chronicle, uint32_t reg, const char *kind);

// Every version of one instruction, the oldest first.
typedef VECTOR(InstructionRow) Versions;
Versions versions_of(Trace *trace, uint32_t position);
void versions_free(Versions *versions);
