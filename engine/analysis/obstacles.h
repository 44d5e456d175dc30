// Questions that passes ask of a function, to tell whether they are wanted and can run.
#pragma once

#include "engine/ir/function.h"

bool has_phis(const Function *function);
// Whether two-address lowering has anything to do here.
bool needs_lowering(const Instruction *instruction);
bool has_virtual_registers(const Function *function);
// Adds the indexes of the virtual registers that have several defs. False if none has even one.
bool find_redefined(const Function *function, Bits *redefined);

// Each says what is missing from the description, and returns true, if something is.
// `need` finishes the sentence "without it passwalk cannot tell ...".
bool lacks_description(const Function *function, const char *need, Text *reason);
bool lacks_opcode(const Function *function, const Instruction *instruction, const char *need,
                  Text *reason);
// The same for its opcode, registers, classes, parts and mask.
bool lacks_names(const Function *function, const Instruction *instruction, const char *need,
                 Text *reason);

// The obstacle of the passes that must come before allocate.
bool allocated_already(Function *function, Text *reason);
// The obstacle of the passes that need ties gone, and every name described.
bool not_ready_for_allocation(Function *function, Text *reason);
