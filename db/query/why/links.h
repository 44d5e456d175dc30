// The parts that the answers to `why` are made of. Each adds links, from `depth` on.
#pragma once

#include "db/query/why/chain.h"

// Why a virtual register ends where it does.
void link_location(Chain *chain, uint32_t depth, uint32_t reg);
// The same in brief: the one step that placed it. Returns that step, or NO_STEP.
uint32_t link_placement(Chain *chain, uint32_t depth, uint32_t reg);
// The recorded causes of what the step decided about the register, the nearest first.
void link_causes(Chain *chain, uint32_t depth, uint32_t reg, uint32_t step);
// Why each virtual register that ends in a physical one or a slot does. Returns how many do.
uint32_t link_holders(Chain *chain, uint32_t place);
// Gives each link that places a register the first calls across which that is live.
void add_calls_crossed(Chain *chain);
// The holders of what an instruction of a prologue or epilogue saves or restores; else nothing.
void link_callee_saved(Chain *chain, const Versions *versions);
// Its spill code, and then the causes of that.
void link_spill(Chain *chain, uint32_t depth, uint32_t reg);

// Every version of an instruction, the oldest first, in all the places that passes move it to. It
// has moved where a row's `entry` is not that of the row before.
Versions versions_through_moves(Trace *trace, uint32_t position);
Topic topic_of_version(const Chain *chain, const InstructionRow *row);
// For the first version in a new place: "moved", or "moved with its block".
const char *move_words(const Chain *chain, const InstructionRow *row);

// The spills or reloads of different slots that LLVM merged into this one; usually none.
Versions merged_accesses(Trace *trace, const InstructionRow *row);

// Where an instruction came from; `name` is what to call it.
void link_making(Chain *chain, uint32_t depth, uint32_t position, const char *name);
// For a line of LLVM IR that defines a named value: its title and history. False for any other.
bool link_named_value(Chain *chain, uint32_t position);
// Also fills in the title and the outcome.
void link_instruction(Chain *chain, const Snapshot *snapshot, uint32_t position);
// Those of its last version, up to the step, to have any; each once. The caller frees them.
Numbers last_virtual_operands(const Chronicle *chronicle, uint32_t position, uint32_t step);
// The virtual register that stood where the instruction now has this physical one, or 0.
uint32_t virtual_behind(const Chronicle *chronicle, uint32_t position, uint32_t physical);
// Whether the step's table has a call keep its register out of some.
bool calls_blocked(const Chain *chain, uint32_t step);
