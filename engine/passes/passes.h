// The passes, which engine/driver/pipeline.c puts in order.
#pragma once

#include "engine/ir/pass.h"

extern const Pass ssa_pass, memory_ssa_pass, gvn_pass, unify_exits_pass, copy_source_pass,
    dead_lanes_pass, liveness_pass, canonicalize_pass, phi_elimination_pass, two_address_pass,
    intervals_pass, coalesce_pass, rename_subregs_pass, allocate_pass, rewrite_pass, check_pass;
