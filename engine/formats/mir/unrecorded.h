// What llc knows of a function as it compiles it, but does not write in MIR.
#pragma once

#include "engine/formats/module.h"

// Fails, with the cause and the remedy, if llc would make a wrong program of the function's MIR.
bool mir_records_enough(const Module *module, uint32_t index, const Function *function,
                        Error *error);
