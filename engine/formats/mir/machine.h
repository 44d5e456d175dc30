// The machine that a MIR file is for, as its RUN lines, its IR and the user's options name it.
#pragma once

#include "engine/formats/mir/mir.h"
#include "engine/formats/run_lines.h"

typedef struct MirMachine {
    LlcCommands commands;     // those for its architecture
    const char *triples;      // the target's and the IR's, with a space between
    const char *abi;          // what the IR's module flags say, or ""
    uint32_t stack_alignment; // likewise, or 0
} MirMachine;

// Makes the user's flags for llc part of the text, so that a saved trace has them too.
void mir_note_llc_flags(Module *module);
// Sets the module's target if it has none, and each document's machine.
bool mir_choose_machine(Module *module, Span ir, Error *error);
// The RUN lines that make llc, and passwalk, take the code for the same machine.
void mir_write_run_lines(Text *text, const Module *module);
