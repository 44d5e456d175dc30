// PHI elimination: first decide which edges to split, then turn each PHI into copies.
#pragma once

#include "engine/ir/function.h"

void split_phi_edges(Function *function);
