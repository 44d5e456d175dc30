// A function's LLVM IR after each pass over it, as text.
//
//   stage_index.c  finds the dumps        stages.c  has the function go from each to the next
#pragma once

#include "engine/base/vector.h"

#include <sys/types.h>

typedef enum StageKind {
    STAGE_FUNCTION,
    STAGE_LOOP,    // only a loop's blocks, which are too few to show
    STAGE_DELETED, // a dump of the whole module, which no longer has the function
} StageKind;

typedef struct IrStage {
    StageKind kind;
    const char *pass, *title; // "instcombine", "InstCombinePass"
    off_t banner, offset;
    uint32_t line, line_count;
} IrStage;

typedef struct IrFunction {
    const char *name;
    uint64_t module; // a hash of the name that the module had at its last stage
    VECTOR(IrStage) stages;
} IrFunction;

// As far as the log has been read.
typedef struct StageReader {
    IrStage stage;   // its `pass` is NULL outside a dump of IR
    uint32_t open;   // 1 + the function whose lines these are, or 0
    uint32_t latest; // likewise: the last to have had a dump, whose loops the next may show
    uint32_t banner; // its line
    uint64_t module;
    bool whole, ends; // the dump is of the module; its last function is behind
} StageReader;
