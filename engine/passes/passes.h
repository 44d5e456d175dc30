// Each pass's row of the table in pipeline.c.
#pragma once

#include "engine/passes/pipeline.h"

extern const Pass ssa_pass, liveness_pass, phi_elimination_pass, two_address_pass, intervals_pass,
    coalesce_pass, allocate_pass, rewrite_pass, check_pass;
extern const Pass canonicalize_pass, copy_source_pass, dead_lanes_pass, rename_subregs_pass;
extern const Pass memory_ssa_pass, gvn_pass, unify_exits_pass;
