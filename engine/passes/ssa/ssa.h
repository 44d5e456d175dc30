// The three stages of building SSA form, after Cytron, Ferrante, Rosen, Wegman and Zadeck.
#pragma once

#include "engine/ir/function.h"

typedef struct Construction {
    Function *function;
    Numbers variables; // the registers that are assigned more than once
    Blocks *frontiers; // by block id
    Arena arena;       // for those
} Construction;

void find_frontiers(Construction *construction);
void place_phis(Construction *construction);
void rename_variables(Construction *construction);
