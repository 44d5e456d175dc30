// The assembly that comes of the shown run, with each line tied to the trace.
#pragma once

#include "engine/llvm/assembly/assembly.h"
#include "tui/session/scene.h"

// A zeroed one is empty.
typedef struct FinalCode {
    AssemblyLines lines;
    Snapshot *last; // of the run's last step, where the lines' entries are
    Arena arena;
} FinalCode;

// For passwalk's own passes this runs llc, and the lines get no source lines. Free it regardless.
bool final_code_make(FinalCode *code, const Scene *scene, const Progress *progress, Error *error);
void final_code_free(FinalCode *code);
// Of the line's instruction; NOWHERE if it has none in the trace.
uint32_t final_code_position(const FinalCode *code, const AssemblyLine *line);
