// What a step can decide. Traces and exports hold the names, so a name never changes.
#pragma once

// clang-format off
#define STEP_KINDS(KIND) \
    /* Any pass */ \
    KIND(FAILURE, "failure") \
    KIND(INPUT, "input") \
    KIND(NOTHING, "nothing") \
    KIND(REFUSAL, "refusal") \
    /* Allocation */ \
    KIND(ACTUAL_SPILL, "actual-spill") \
    KIND(ADVANCE, "advance") \
    KIND(ASSIGN, "assign") \
    KIND(BUILD, "build") \
    KIND(COALESCE, "coalesce") \
    KIND(DEFER, "defer") \
    KIND(EVICT, "evict") \
    KIND(FREEZE, "freeze") \
    KIND(MOVE_STORES, "move-stores") \
    KIND(NONE_FREE, "none-free") \
    KIND(PART_COPY, "part-copy") \
    KIND(POTENTIAL_SPILL, "potential-spill") \
    KIND(QUEUE, "queue") \
    KIND(REASSIGN, "reassign") \
    KIND(REFUSE_JOIN, "refuse-join") \
    KIND(REMOVE_DEF, "remove-def") \
    KIND(REMOVE_STORE, "remove-store") \
    KIND(RESULT, "result") \
    KIND(REWRITE, "rewrite") \
    KIND(ROUND, "round") \
    KIND(SCAN, "scan") \
    KIND(SCAN_END, "scan-end") \
    KIND(SELECT, "select") \
    KIND(SHARE_SLOT, "share-slot") \
    KIND(SIMPLIFY, "simplify") \
    KIND(SPILL, "spill") \
    KIND(SPILL_CODE, "spill-code") \
    KIND(SPLIT, "split") \
    KIND(VISIT, "visit") \
    /* The other passes */ \
    KIND(ADD_PHI, "add-phi") \
    KIND(BREAK_CYCLE, "break-cycle") \
    KIND(CLEAR_FLAGS, "clear-flags") \
    KIND(CLOBBER, "clobber") \
    KIND(CLONE, "clone") \
    KIND(COMMUTE, "commute") \
    KIND(DEAD_DEF, "dead-def") \
    KIND(DEFINED_LANES, "defined-lanes") \
    KIND(DOMINATORS, "dominators") \
    KIND(DROP_INPUT, "drop-input") \
    KIND(DROP_PHI_DEF, "drop-phi-def") \
    KIND(EARLY_CLOBBER, "early-clobber") \
    KIND(EDIT, "edit") \
    KIND(ESCAPE, "escape") \
    KIND(EXITS, "exits") \
    KIND(EXTRACT_SUBREG, "extract-subreg") \
    KIND(FILL_PHI, "fill-phi") \
    KIND(FORWARD_COPY, "forward-copy") \
    KIND(FRONTIER, "frontier") \
    KIND(FRONTIERS, "frontiers") \
    KIND(GUARD, "guard") \
    KIND(INSERT_SUBREG, "insert-subreg") \
    KIND(INTERVAL, "interval") \
    KIND(JOIN, "join") \
    KIND(KEEP_EDGE, "keep-edge") \
    KIND(KEEP_PHIS, "keep-phis") \
    KIND(KEEP_REGISTER, "keep-register") \
    KIND(KEEP_SOURCE, "keep-source") \
    KIND(LANES, "lanes") \
    KIND(LEAVE_SCOPE, "leave-scope") \
    KIND(LIFT, "lift") \
    KIND(LINK, "link") \
    KIND(LIVE_AFTER, "live-after") \
    KIND(LIVE_SETS, "live-sets") \
    KIND(LOWER_EARLY, "lower-early") \
    KIND(LOWER_PHI, "lower-phi") \
    KIND(MARK_DEAD, "mark-dead") \
    KIND(MARK_UNDEF, "mark-undef") \
    KIND(MERGE, "merge") \
    KIND(MOVE, "move") \
    KIND(NEW_SOURCE, "new-source") \
    KIND(NEW_VALUE, "new-value") \
    KIND(NUMBER, "number") \
    KIND(ORDER, "order") \
    KIND(PARALLEL_MOVE, "parallel-move") \
    KIND(PHI_COPY, "phi-copy") \
    KIND(PHI_DEF, "phi-def") \
    KIND(PLACE_PHI, "place-phi") \
    KIND(REDUNDANT, "redundant") \
    KIND(REG_SEQUENCE, "reg-sequence") \
    KIND(REMATERIALISE, "rematerialise") \
    KIND(REMOVE_COPY, "remove-copy") \
    KIND(REMOVE_PHI, "remove-phi") \
    KIND(REMOVE_PHIS, "remove-phis") \
    KIND(RENAME, "rename") \
    KIND(RENAME_BLOCKS, "rename-blocks") \
    KIND(RENAME_REGISTERS, "rename-registers") \
    KIND(REPAIRED, "repaired") \
    KIND(REPOINT, "repoint") \
    KIND(RETARGET, "retarget") \
    KIND(SEARCH, "search") \
    KIND(SEPARATE, "separate") \
    KIND(SINK, "sink") \
    KIND(SKIP_COPY, "skip-copy") \
    KIND(SKIP_PHI, "skip-phi") \
    KIND(SORT_PHI, "sort-phi") \
    KIND(SPLIT_EDGE, "split-edge") \
    KIND(THREE_ADDRESS, "three-address") \
    KIND(TIE, "tie") \
    KIND(UNDEFINED_SOURCE, "undefined-source") \
    KIND(UNITS, "units") \
    KIND(USE_DEF, "use-def") \
    KIND(USED_LANES, "used-lanes") \
    KIND(VARIABLES, "variables") \
    /* The checker */ \
    KIND(CHECK_BLOCK, "check-block") \
    KIND(CHECKED, "checked") \
    KIND(FAULT, "fault") \
    /* LLVM's logs */ \
    KIND(BLOCKS, "blocks") \
    KIND(CHANGE, "change") \
    KIND(CHANGES, "changes") \
    KIND(DEBUG, "debug") \
    KIND(FLAGS, "flags") \
    KIND(INCOMPLETE, "incomplete") \
    KIND(INSERT, "insert") \
    KIND(LIVE_INS, "live-ins") \
    KIND(RECLASS, "reclass") \
    KIND(RELOAD, "reload") \
    KIND(REMOVE, "remove") \
    KIND(REMOVE_BLOCK, "remove-block") \
    KIND(RENUMBER, "renumber") \
    KIND(REPLACE, "replace") \
    KIND(STORE, "store") \
    KIND(VERDICT, "verdict")
// clang-format on

#define STEP_KIND_CONSTANT(constant, name) STEP_##constant,
typedef enum StepKind { STEP_UNKNOWN, STEP_KINDS(STEP_KIND_CONSTANT) STEP_KIND_COUNT } StepKind;

const char *step_kind_name(StepKind kind);
// STEP_UNKNOWN if no kind has the name.
StepKind step_kind_named(const char *name);
