// What the passes that rewrite .tac and Bril in SSA form share.
#pragma once

#include "engine/analysis/obstacles.h"
#include "engine/ir/pass.h"

typedef struct Use {
    Instruction *instruction;
    uint32_t operand;
} Use;

// On the teaching machine an instruction has at most one result, which comes first.
static inline bool defines_variable(const Instruction *instruction) {
    return instruction->operand_count && operand_writes(instruction->operands) &&
           is_virtual(instruction->operands[0].reg);
}

static inline bool is_bril(const Function *function) {
    return !strcmp(function->syntax->name, "bril");
}

// Whether some variable is assigned more than once.
bool needs_ssa(const Function *function);
// Whether the default pipeline starts with `ssa`, so that PHIs may be coming.
bool wants_ssa(const Function *function, const PassOptions *options);
// Their obstacle.
bool not_textbook_ssa(Function *function, Text *reason);
