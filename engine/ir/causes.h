// The causes that `why` follows. A step records a Decision for each register whose fate it changes,
// and each decision names the one that led to it: as a rule, the same register's last.
//
// Most need no call. A step of one of these kinds makes a decision about the register that it names
// first: STEP_DEFER, STEP_NONE_FREE, STEP_POTENTIAL_SPILL, STEP_SPILL, STEP_SPILL_CODE, STEP_SPLIT.
// The last two also make one about each register that they derive, and STEP_REFUSE_JOIN makes one
// about the first instruction that it names. Any step that assigns a register continues its chain.
#pragma once

#include "engine/ir/observer.h"

// Adds a decision to the open step. `other` is the register that its kind speaks of, or 0.
void explain_decision(Function *function, Register reg, DecisionKind kind, Register other);
// The open step declines to join the two sides of this copy.
void explain_not_joined(Function *function, const Instruction *copy);
// The numbers that settled the open step: that of its own register, and what that was held against.
void explain_compared(Function *function, double own, double rival);
// What befell the register since it was made has no bearing on what comes next.
void explain_fresh_start(Function *function, Register reg);

// Says what the table row that was just added stands for: the physical registers that it is about,
// who keeps the step's register out of them (0 for a call; none if they are free), and their
// weight.
void explain_blocked(Function *function, Numbers candidates, Numbers holders, double weight);

// Traces hold these names.
const char *decision_name(DecisionKind kind);
// DECISION_NONE if no kind has the name.
DecisionKind decision_named(const char *name);
// ROLE_INPUT if no role has the name.
Role role_named(const char *name);

// For observer_end_step(): adds the decisions that need no call.
void add_implied_decisions(Function *function);
