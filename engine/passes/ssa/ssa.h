// The three stages of building SSA form, after Cytron, Ferrante, Rosen, Wegman and Zadeck.
#pragma once

#include "engine/ir/function.h"

// Which of the PHIs in a variable's iterated frontier are placed.
typedef enum SsaForm {
    SSA_PRUNED,      // those where it is live
    SSA_SEMI_PRUNED, // all, if some block reads it before assigning it
    SSA_MINIMAL,     // all
} SsaForm;

typedef struct Construction {
    Function *function;
    SsaForm form;
    Numbers variables; // the registers that are assigned more than once, counting PHIs
    Blocks *frontiers; // by block id
    Arena arena;       // for those
} Construction;

void find_frontiers(Construction *construction);
// False if the function gets more than MOST_INSTRUCTIONS of them.
bool place_phis(Construction *construction);
void rename_variables(Construction *construction);
